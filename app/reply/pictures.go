package reply

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/pocketbase/pocketbase/tools/filesystem"

	"github.com/chatkeep/chatkeep/app/access"
	"github.com/chatkeep/chatkeep/app/chat"
	"github.com/chatkeep/chatkeep/app/model"
)

// addPictures keeps those of a call's pictures that a message has room for.
func (t *task) addPictures(pictures []model.Picture) {
	for _, picture := range pictures {
		if len(picture.Data) > chat.MaxFileBytes || len(t.opening.pictures)+len(t.pictures) == chat.MaxFiles {
			t.notePictureLimit()
			continue
		}
		t.pictures = append(t.pictures, picture)
	}
}

func (t *task) notePictureLimit() {
	const detail = "Some of the model's pictures were not kept: a reply holds %d of up to %d MB."
	t.note(outputOmitted, fmt.Sprintf(detail, chat.MaxFiles, chat.MaxFileBytes>>20))
}

// pictureFiles are the attachments of the task's message.
func (t *task) pictureFiles() (files []*filesystem.File) {
	inherited, err := t.inheritedPictures()
	if err != nil {
		t.note(outputOmitted, "The pictures of the reply that this one continues could not be copied.")
	}
	pictures := slices.Concat(inherited, t.opening.pictures, t.pictures)
	if surplus := len(pictures) - chat.MaxFiles; surplus > 0 { // the continued reply still has the first
		t.notePictureLimit()
		pictures = pictures[surplus:]
	}
	for i, picture := range pictures {
		name := fmt.Sprintf("picture-%d.%s", i+1, strings.TrimPrefix(picture.MediaType, "image/"))
		file, err := filesystem.NewFileFromBytes(picture.Data, name)
		if err == nil { // else it is empty
			files = append(files, file)
		}
	}
	return files
}

func (t *task) inheritedPictures() (pictures []model.Picture, err error) {
	if t.record.Continues() == "" {
		return nil, nil
	}
	chats := t.runner.chats
	continued, err := chats.Message(access.Server, t.record.Continues())
	if err != nil {
		return nil, err
	}
	attachments, err := chats.Attachments(continued)
	if err != nil {
		return nil, err
	}
	for _, attachment := range attachments {
		if attachment.Kind != chat.ImageFile {
			continue
		}
		data, err := readAttachment(chats, attachment)
		if err != nil {
			return pictures, err
		}
		pictures = append(pictures, model.Picture{MediaType: attachment.MediaType, Data: data})
	}
	return pictures, nil
}

func readAttachment(chats *chat.Store, attachment chat.Attachment) ([]byte, error) {
	file, err := chats.OpenAttachment(attachment.Key)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return io.ReadAll(file)
}
