package chat

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/pocketbase/dbx"
	"github.com/pocketbase/pocketbase/core"

	"github.com/chatkeep/chatkeep/app/records"
	"github.com/chatkeep/chatkeep/app/search"
)

const (
	// purgeBatch and bulkBytes bound how long a purge holds the database's only writer.
	purgeBatch = 200
	bulkBytes  = 512 << 10
	// purgeRetry also picks up single messages, and chats that another process has deleted.
	purgeRetry = 10 * time.Second
	// With this many deleted messages, or this much text in them, it is quicker to
	// merge the search index than to take out their words one by one.
	bulkMessages = 2000
	bulkText     = 1 << 20
)

// Purge removes what is left of deleted chats, until ctx ends. A chat stays on
// the list until nothing is left, so the work resumes after a crash.
func (s *Store) Purge(ctx context.Context) {
	s = s.For("purge")
	for {
		err := errors.Join(s.purgeAll(ctx), s.purgeFiles(), s.purgeUploads(), s.tidyLongTexts(ctx))
		if err != nil && ctx.Err() == nil {
			s.app.Logger().Error("Deleted chats are not yet purged", "error", err)
		}
		select {
		case <-s.deleted:
		case <-time.After(purgeRetry):
		case <-ctx.Done():
			return
		}
	}
}

func (s *Store) wakePurge() {
	select {
	case s.deleted <- struct{}{}:
	default:
	}
}

func (s *Store) purgeAll(ctx context.Context) error {
	var sessions []string
	if err := s.app.DB().Select("session").From("purges").OrderBy("rowid").Column(&sessions); err != nil {
		return err
	}
	bulk, err := s.isBulkPurge()
	if err != nil {
		return err
	}
	var failures []error
	for _, session := range sessions {
		var err error
		for done := false; !done && err == nil; {
			if ctx.Err() != nil {
				return ctx.Err()
			}
			done, err = s.purgeSome(session, bulk)
		}
		if err != nil {
			failures = append(failures, fmt.Errorf("chat %s: %w", session, err))
		}
	}
	return errors.Join(failures...)
}

func (s *Store) isBulkPurge() (bulk bool, err error) {
	err = s.app.DB().NewQuery(`
		SELECT count(*) = {:messages} OR total(size) >= {:text} FROM (
			SELECT octet_length(content) AS size FROM purges CROSS JOIN messages USING (session) LIMIT {:messages})`).
		Bind(dbx.Params{"messages": bulkMessages, "text": bulkText}).Row(&bulk)
	return bulk, err
}

// purgeSome removes one batch of a deleted chat, and reports whether that was all.
func (s *Store) purgeSome(session string, bulk bool) (done bool, err error) {
	var batch []struct {
		ID    string `db:"id"`
		Files string `db:"files"`
		Size  int    `db:"size"`
	}
	err = s.app.DB().Select("id", "files", "octet_length(content) AS size").From(Messages).
		Where(dbx.HashExp{"session": session}).Limit(purgeBatch).All(&batch)
	if err != nil {
		return false, err
	}
	sizeLimit := search.MaxInstantBytes
	if bulk {
		sizeLimit = bulkBytes
	}
	var ids []string
	size := 0
	for _, message := range batch {
		size += message.Size
		if size > sizeLimit && len(ids) > 0 {
			break
		}
		ids = append(ids, message.ID)
		// Files go first: once the row is gone, nothing would lead to them.
		if message.Files != "[]" {
			if err := s.deleteFiles(message.ID, allFiles); err != nil {
				return false, err
			}
		}
	}

	done = len(ids) == len(batch) && len(batch) < purgeBatch
	return done, s.Transact(func(tx *Store) error {
		if bulk {
			if err := search.BeginBulk(tx.app.DB()); err != nil {
				return err
			}
		}
		// A finished task has its message's id.
		statements := []string{
			`DELETE FROM feedback WHERE message IN (SELECT value FROM json_each({:ids}))`,
			`DELETE FROM tasks WHERE id IN (SELECT value FROM json_each({:ids}))`,
			`DELETE FROM messages WHERE id IN (SELECT value FROM json_each({:ids}))`,
		}
		if done {
			statements = append(statements,
				`DELETE FROM tasks WHERE session = {:session}`, // those that ended without a message
				`DELETE FROM purges WHERE session = {:session}`)
		}
		params := dbx.Params{"ids": records.JSONList(ids), "session": session}
		for _, statement := range statements {
			if _, err := tx.app.DB().NewQuery(statement).Bind(params).Execute(); err != nil {
				return err
			}
		}
		if done {
			return search.RemoveChat(tx.app.DB(), session)
		}
		return search.Remove(tx.app.DB(), session, ids...)
	})
}

// purgeFiles deletes the files of messages that were deleted on their own.
// PocketBase does so too, but a crash or an error makes it forget.
func (s *Store) purgeFiles() error {
	var messages []string
	if err := s.app.DB().Select("message").From("file_purges").Column(&messages); err != nil {
		return err
	}
	for _, id := range messages {
		reused, err := records.Exists(s.app, `SELECT 1 FROM messages WHERE id = {:id}`, dbx.Params{"id": id})
		if err == nil && !reused {
			err = s.deleteFiles(id, allFiles)
		}
		if err == nil {
			_, err = s.app.DB().Delete("file_purges", dbx.HashExp{"message": id}).Execute()
		}
		if err != nil {
			return fmt.Errorf("message %s: %w", id, err)
		}
	}
	return nil
}

// allFiles is the prefix of every name.
const allFiles = ""

// deleteFiles deletes those of a message's files whose names begin with one of the prefixes.
func (s *Store) deleteFiles(messageID string, prefixes ...string) error {
	message, err := s.NewMessage()
	if err != nil {
		return err
	}
	message.Id = messageID
	storage, err := s.app.NewFilesystem()
	if err != nil {
		return err
	}
	defer storage.Close()
	var failures []error
	for _, prefix := range prefixes {
		failures = append(failures, storage.DeletePrefix(message.fileKey(prefix))...)
	}
	// This fails, as it should, if the folder has other files or they are on S3.
	_ = os.Remove(filepath.Join(s.app.DataDir(), core.LocalStorageDirName, message.BaseFilesPath()))
	return errors.Join(failures...)
}
