package reply

import (
	"errors"
	"fmt"
	"iter"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/pocketbase/pocketbase/core"

	"github.com/chatkeep/chatkeep/app/chat"
	"github.com/chatkeep/chatkeep/app/model"
)

const (
	tokensPerImage   = 1000
	tokensPerMessage = 4

	// noReply keeps the speakers alternating, as many chat templates demand.
	noReply = "[no reply]"
)

// turn is a user message and whatever answered it.
type turn struct {
	id               string
	question, answer string
	images           []chat.Attachment
	// textFiles have yet to be read into the question.
	textFiles []chat.Attachment
	// failure is the message's only answer, if that failed before its first word.
	failure *core.Record
	leftOut []omission
}

// size is what turns take of a request.
type size struct{ tokens, textBytes, imageBytes int }

func (s size) plus(more size) size {
	return size{s.tokens + more.tokens, s.textBytes + more.textBytes, s.imageBytes + more.imageBytes}
}

// turnsBefore yields a branch's turns, newest first.
func turnsBefore(chats *chat.Store, session, from string) iter.Seq2[*turn, error] {
	return func(yield func(*turn, error) bool) {
		var answers []*core.Record // newest first
		for node, err := range chats.BranchInSmallSteps(session, from) {
			if err != nil {
				yield(nil, err)
				return
			}
			switch node.GetString("role") {
			case chat.RoleAssistant:
				answers = append(answers, node)
			case chat.RoleUser:
				if !yield(newTurn(chats, node, answers)) {
					return
				}
				answers = nil
			}
		}
	}
}

func newTurn(chats *chat.Store, prompt *core.Record, answers []*core.Record) (*turn, error) {
	t := &turn{id: prompt.Id, question: prompt.GetString("content")}
	var parts []string
	for _, answer := range slices.Backward(answers) {
		if text := answer.GetString("content"); strings.TrimSpace(text) != "" {
			parts = append(parts, text)
		}
	}
	t.answer = strings.Join(parts, "\n\n")
	if len(answers) == 1 && answers[0].GetString("status") == chat.Failed && t.answer == "" {
		t.failure = answers[0]
	}

	files, err := chats.Attachments(prompt)
	for _, file := range files {
		switch file.Kind {
		case chat.ImageFile:
			t.images = append(t.images, file)
		case chat.TextFile:
			t.textFiles = append(t.textFiles, file)
		case chat.MissingFile:
			t.leaveOut(filesMissing, file)
		case chat.OtherFile:
			t.leaveOut(filesUnsupported, file)
		}
	}
	return t, err
}

func (t *turn) readTextFiles(chats *chat.Store) error {
	parts := []string{t.question}
	for _, file := range t.textFiles {
		text, err := chats.AttachmentText(file)
		switch {
		case errors.Is(err, chat.ErrNotText):
			t.leaveOut(filesUnsupported, file)
		case err != nil:
			return err
		default:
			parts = append(parts, fmt.Sprintf("\n\n<file name=%q>\n", file.Name), text, "\n</file>")
		}
	}
	t.question, t.textFiles = strings.Join(parts, ""), nil
	return nil
}

func (t *turn) leaveOut(reason string, file chat.Attachment) {
	i := slices.IndexFunc(t.leftOut, func(o omission) bool { return o.Reason == reason })
	if i < 0 {
		i = len(t.leftOut)
		t.leftOut = append(t.leftOut, omission{Reason: reason, Message: t.id})
	}
	t.leftOut[i].Files = append(t.leftOut[i].Files, fmt.Sprintf("%.100s", file.Name))
}

// dropImages reports whether there were any.
func (t *turn) dropImages() bool {
	images := t.images
	t.images = nil
	for _, image := range images {
		t.leaveOut(imagesRefused, image)
	}
	return len(images) > 0
}

// size counts a text file that is still unread by its bytes alone.
func (t *turn) size() size {
	s := sizeOf(t.question).plus(sizeOf(t.answer))
	for _, file := range t.textFiles {
		s.textBytes += file.Size
	}
	for _, image := range t.images {
		s = s.plus(size{tokens: tokensPerImage, imageBytes: image.Size})
	}
	return s
}

func (t *turn) userMessage() model.Message {
	message := model.Message{Role: model.User, Text: t.question}
	for _, image := range t.images {
		message.Images = append(message.Images, model.Image{MediaType: image.MediaType, Key: image.Key, Size: image.Size})
	}
	files := 0
	for _, omitted := range t.leftOut {
		files += len(omitted.Files)
	}
	if files > 0 {
		message.Text += fmt.Sprintf("\n\n[files left out: %d]", files)
	}
	return message
}

// sizeOf measures a message's text. Its tokens err on the high side for prose, since some
// servers truncate silently: 3.5 ASCII characters a token, and one for any other character.
func sizeOf(text string) size {
	if text == "" {
		return size{}
	}
	ascii, escapes := 0, 0
	for i := range len(text) {
		if text[i] < utf8.RuneSelf {
			ascii++
		}
		if text[i] < ' ' && text[i] != '\n' && text[i] != '\r' && text[i] != '\t' {
			escapes += len(`u0000`) // in JSON
		}
	}
	others := utf8.RuneCountInString(text) - ascii
	return size{tokens: tokensPerMessage + ascii*2/7 + others, textBytes: len(text) + escapes}
}
