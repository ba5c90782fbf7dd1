package chat

import (
	"errors"
	"fmt"
	"path/filepath"

	"github.com/gofrs/flock"
	"github.com/pocketbase/dbx"
	"github.com/pocketbase/pocketbase/core"
	"github.com/pocketbase/pocketbase/tools/filesystem"
	"github.com/pocketbase/pocketbase/tools/types"

	"github.com/chatkeep/chatkeep/app/disk"
	"github.com/chatkeep/chatkeep/app/problem"
	"github.com/chatkeep/chatkeep/app/records"
)

// UploadLockFile is in the data folder. Each upload, in whichever process, shares
// its lock for as long as it has a row in the table uploads.
const UploadLockFile = "uploads.lock"

// upload is a row of uploads, which lets the files be found after a crash.
type upload struct {
	Message string                  `db:"message"`
	Files   types.JSONArray[string] `db:"files"`
}

func (u upload) columns() dbx.Params { return dbx.Params{"message": u.Message, "files": u.Files} }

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
	pending := upload{message.Id, names}

	lock := s.uploadLock()
	if err := lock.RLock(); err != nil {
		return nil, fmt.Errorf("take the lock for uploads: %w", err)
	}
	err = s.Transact(func(tx *Store) error {
		_, err := tx.app.DB().Insert("uploads", pending.columns()).Execute()
		return err
	})
	if err != nil {
		return nil, errors.Join(fmt.Errorf("note the upload: %w", err), lock.Close())
	}
	discardUnused = func() {
		if err := errors.Join(s.endUpload(pending), lock.Close()); err != nil {
			s.app.Logger().Warn("The end of an upload is left to the next purge", "error", err)
		}
	}
	if err := s.writeFiles(message.Record, files); err != nil {
		discardUnused()
		return nil, fmt.Errorf("store the attached files: %w", err)
	}
	return discardUnused, nil
}

func (s *Store) uploadLock() *flock.Flock {
	return flock.New(filepath.Join(s.app.DataDir(), UploadLockFile))
}

func (s *Store) writeFiles(record *core.Record, files []*filesystem.File) error {
	storage, err := s.app.NewFilesystem()
	if err != nil {
		return err
	}
	defer storage.Close()
	for _, file := range files {
		if err := storage.UploadFile(file, record.BaseFilesPath()+"/"+file.Name); err != nil {
			return err
		}
	}
	if !s.opts.SyncFiles {
		return nil
	}
	return disk.SyncUploads(s.app, record, files)
}

// endUpload asks the database, since a transaction can fail after the message's own insert.
// Stored names end in random letters, so another message with this id has none of these files.
func (s *Store) endUpload(u upload) error {
	used, err := records.Exists(s.app,
		`SELECT 1 FROM messages, json_each(files) WHERE messages.id = ? AND value IN (
			SELECT value FROM json_each(?))`, u.Message, u.Files)
	if err != nil {
		return err
	}
	if !used {
		// The names serve as prefixes, which also match a file that was half written.
		if err := s.deleteFiles(u.Message, u.Files...); err != nil {
			return err
		}
	}
	return s.Transact(func(tx *Store) error {
		_, err := tx.app.DB().Delete("uploads", dbx.HashExp(u.columns())).Execute()
		return err
	})
}

// purgeUploads ends the uploads whose process has died.
func (s *Store) purgeUploads() error {
	abandoned, err := s.abandonedUploads()
	for _, u := range abandoned {
		err = errors.Join(err, s.endUpload(u))
	}
	return problem.Wrap(err, "delete the files of unsaved messages")
}

// abandonedUploads lists none while any upload is under way, since it could not tell them apart.
func (s *Store) abandonedUploads() (abandoned []upload, err error) {
	found, err := records.Exists(s.app, `SELECT 1 FROM uploads`)
	if err != nil || !found {
		return nil, err
	}
	lock := s.uploadLock()
	defer lock.Close()
	idle, err := lock.TryLock()
	if err != nil || !idle {
		return nil, err
	}
	err = s.app.DB().Select("message", "files").From("uploads").All(&abandoned)
	return abandoned, err
}

func (m *Message) fileKey(name string) string { return m.BaseFilesPath() + "/" + name }
