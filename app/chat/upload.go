package chat

import (
	"errors"
	"fmt"

	"github.com/pocketbase/dbx"
	"github.com/pocketbase/pocketbase/tools/filesystem"

	"github.com/chatkeep/chatkeep/app/disk"
	"github.com/chatkeep/chatkeep/app/records"
)

// Upload writes the files of a new message, which must have its id, to storage. That happens
// ahead of the message's transaction, since nobody else could write for as long as it takes.
// Call discardUnused after the transaction: it deletes the files unless the message was saved.
func (s *Store) Upload(message *Message, files []*filesystem.File) (discardUnused func(), err error) {
	if len(files) == 0 {
		return func() {}, nil
	}
	var names []string
	for _, file := range files {
		names = append(names, file.Name)
	}
	message.SetFiles(names)
	discardUnused = func() {
		if err := s.discardUnused(message); err != nil {
			s.app.Logger().Warn("The files of a message that was not saved are left over", "error", err)
		}
	}
	if err := s.writeFiles(message, files); err != nil {
		discardUnused()
		return nil, fmt.Errorf("store the attached files: %w", err)
	}
	return discardUnused, nil
}

func (s *Store) writeFiles(message *Message, files []*filesystem.File) error {
	storage, err := s.app.NewFilesystem()
	if err != nil {
		return err
	}
	defer storage.Close()
	for _, file := range files {
		if err := storage.UploadFile(file, message.fileKey(file.Name)); err != nil {
			return err
		}
	}
	if !s.opts.SyncFiles {
		return nil
	}
	return disk.SyncUploads(s.app, message.Record, files)
}

// discardUnused asks the database, since a transaction can fail after the message's own insert.
// Stored names end in random letters, so another message with this id has none of these files.
func (s *Store) discardUnused(message *Message) error {
	used, err := records.Exists(s.app, `SELECT 1 FROM messages WHERE id = {:id} AND files ->> 0 = {:first}`,
		dbx.Params{"id": message.Id, "first": message.Files()[0]})
	if err != nil || used {
		return err
	}
	storage, err := s.app.NewFilesystem()
	if err != nil {
		return err
	}
	defer storage.Close()
	for _, name := range message.Files() {
		err := storage.Delete(message.fileKey(name))
		if err != nil && !errors.Is(err, filesystem.ErrNotFound) {
			return err
		}
	}
	return nil
}

func (m *Message) fileKey(name string) string { return m.BaseFilesPath() + "/" + name }
