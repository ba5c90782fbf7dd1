package export

import (
	"archive/zip"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"path"
	"slices"
	"time"

	"github.com/pocketbase/pocketbase/tools/filesystem"

	"github.com/chatkeep/chatkeep/app/access"
	"github.com/chatkeep/chatkeep/app/chat"
	"github.com/chatkeep/chatkeep/app/problem"
)

// ArchiveName is what the zip of someone's chats is called.
func ArchiveName() string { return "chatkeep-" + time.Now().Format(time.DateOnly) + ".zip" }

// Archive writes a zip of all the user's own chats, documents, prompts and agents, and counts the chats.
// After an error the zip has no directory, so no program takes it for a whole one.
func (x *Exporter) Archive(ctx context.Context, w io.Writer, user access.Actor) (written int, err error) {
	var ids []string
	err = x.app.DB().Select("id").From(chat.Sessions).Where(user.OwnChats()).OrderBy("rowid").Column(&ids)
	if err != nil {
		return 0, fmt.Errorf("list the user's chats: %w", err)
	}
	storage, err := x.app.NewFilesystem()
	if err != nil {
		return 0, fmt.Errorf("open the file storage: %w", err)
	}
	defer storage.Close()

	a := archive{zip.NewWriter(w), storage}
	for _, id := range ids {
		if ctx.Err() != nil {
			return written, ctx.Err()
		}
		c, err := x.Open(user, id, View{})
		if errors.Is(err, problem.ErrNotFound) { // deleted since it was listed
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
	if err := x.addFolders(a, user); err != nil {
		return written, err
	}
	if err := x.addLibrary(ctx, a, user); err != nil {
		return written, fmt.Errorf("export the documents: %w", err)
	}
	if err := x.addSaved(a, user); err != nil {
		return written, fmt.Errorf("export the prompts and own agents: %w", err)
	}
	return written, problem.Wrap(a.Close(), "finish the zip")
}

type archive struct {
	*zip.Writer
	storage *filesystem.System
}

func (a archive) addChat(c *Chat) error {
	folder := path.Join("chats", c.fileStem(c.session)+"-"+c.session.ID)
	// Files go first, so that the JSON links only to those that are there.
	if err := a.addFiles(c, folder); err != nil {
		return err
	}
	for _, format := range []Format{JSON, Markdown} {
		w, err := a.createEntry(folder+"/chat."+format.Extension, c.session.LastActivity)
		if err != nil {
			return err
		}
		if err := c.Write(w, format); err != nil {
			return err
		}
	}
	return nil
}

func (a archive) addFiles(c *Chat, folder string) error {
	ids := make([]string, len(c.outline.Nodes))
	for i, node := range c.outline.Nodes {
		ids[i] = node.ID
	}
	calls, err := c.callsByReply(ids)
	if err != nil {
		return err
	}
	mayHaveFiles := slices.DeleteFunc(slices.Clone(c.outline.Nodes), func(n chat.Node) bool {
		return !n.HasFiles && calls[n.ID] == nil
	})
	c.zipped = map[string]string{}
	return c.eachMessage(mayHaveFiles, io.Discard, func(m *Message) error {
		for _, call := range m.ToolCalls {
			if err := a.addFilesOf(c, folder, call.id, call.Files, m.SentAt); err != nil {
				return err
			}
		}
		return a.addFilesOf(c, folder, m.ID, m.Files, m.SentAt)
	})
}

// addFilesOf adds the files of the message or tool call that has the id.
func (a archive) addFilesOf(c *Chat, folder, id string, files []File, modified time.Time) error {
	names := folderNames{}
	for _, file := range files {
		if file.Path != "" { // a continued reply shares its calls with the one before
			continue
		}
		name := path.Join("files", id, names.add(file.Name))
		err := a.addFile(file.key, folder+"/"+name, modified)
		if errors.Is(err, filesystem.ErrNotFound) { // one lost file must not fail the whole export
			continue
		}
		if err != nil {
			return err
		}
		c.zipped[file.key] = name
	}
	return nil
}

func (a archive) addFile(key, name string, modified time.Time) error {
	stored, err := a.storage.GetReader(key)
	if err != nil {
		return err
	}
	defer stored.Close()
	w, err := a.createEntry(name, modified)
	if err != nil {
		return err
	}
	_, err = io.Copy(w, stored)
	return err
}

// addList adds one of the JSON files that say what the zip holds besides chats.
func (a archive) addList(name string, list any) error {
	w, err := a.createEntry(name, time.Now())
	if err == nil {
		err = json.NewEncoder(w).Encode(list)
	}
	return problem.Wrap(err, "write %s", name)
}

func (a archive) createEntry(name string, modified time.Time) (io.Writer, error) {
	return a.CreateHeader(&zip.FileHeader{Name: name, Method: zip.Deflate, Modified: modified})
}
