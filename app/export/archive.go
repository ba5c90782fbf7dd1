package export

import (
	"archive/zip"
	"context"
	"errors"
	"fmt"
	"io"
	"path"
	"time"

	"github.com/pocketbase/pocketbase/tools/filesystem"

	"github.com/chatkeep/chatkeep/app/chat"
)

// ArchiveName is what the zip of someone's chats is called.
func ArchiveName() string { return "chatkeep-" + time.Now().Format(time.DateOnly) + ".zip" }

// Archive writes a zip of all the user's own chats, and returns how many those were.
// After an error the zip has no directory, so no program takes it for a whole one.
func (x *Exporter) Archive(ctx context.Context, w io.Writer, user chat.Actor) (written int, err error) {
	var ids []string
	err = x.chats.App().DB().Select("id").From(chat.Sessions).Where(user.OwnChats()).OrderBy("rowid").Column(&ids)
	if err != nil {
		return 0, err
	}
	storage, err := x.chats.App().NewFilesystem()
	if err != nil {
		return 0, err
	}
	defer storage.Close()

	a := archive{zip.NewWriter(w), storage}
	for _, id := range ids {
		if ctx.Err() != nil {
			return written, ctx.Err()
		}
		c, err := x.Open(user, id, View{})
		if errors.Is(err, chat.ErrNotFound) { // deleted since it was listed
			continue
		}
		if err == nil {
			err = a.addChat(c)
		}
		if err != nil {
			return written, fmt.Errorf("export the chat %s: %w", id, err)
		}
		written++
	}
	return written, a.Close()
}

type archive struct {
	*zip.Writer
	storage *filesystem.System
}

func (a archive) addChat(c *Chat) error {
	folder, modified := path.Join("chats", c.stem(c.session)+"-"+c.session.ID), c.session.LastActivity
	// Files go first, so that the JSON promises only those that are there.
	if err := a.addFiles(c, folder); err != nil {
		return err
	}
	for _, format := range []Format{JSON, Markdown} {
		w, err := a.CreateHeader(&zip.FileHeader{Name: folder + "/chat." + format.Extension, Method: zip.Deflate, Modified: modified})
		if err == nil {
			err = c.Write(w, format)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (a archive) addFiles(c *Chat, folder string) error {
	var withFiles []chat.Node
	for _, node := range c.outline.Nodes {
		if node.HasFiles {
			withFiles = append(withFiles, node)
		}
	}
	c.zipped = map[string]string{}
	return c.each(withFiles, io.Discard, func(m *Message) error {
		names := folderNames{}
		for _, file := range m.Files {
			name := path.Join("files", m.ID, names.add(file.Name))
			err := a.addFile(file.key, &zip.FileHeader{Name: folder + "/" + name, Method: zip.Deflate, Modified: m.SentAt})
			if errors.Is(err, filesystem.ErrNotFound) { // one lost file must not lock all else in
				continue
			}
			if err != nil {
				return err
			}
			c.zipped[file.key] = name
		}
		return nil
	})
}

func (a archive) addFile(key string, header *zip.FileHeader) error {
	stored, err := a.storage.GetReader(key)
	if err != nil {
		return err
	}
	defer stored.Close()
	w, err := a.CreateHeader(header)
	if err == nil {
		_, err = io.Copy(w, stored)
	}
	return err
}
