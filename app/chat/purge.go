package chat

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/pocketbase/dbx"
	"github.com/pocketbase/pocketbase/core"

	"github.com/chatkeep/chatkeep/app/problem"
	"github.com/chatkeep/chatkeep/app/records"
	"github.com/chatkeep/chatkeep/app/search"
	"github.com/chatkeep/chatkeep/app/wait"
)

const (
	// These bound how long a purge holds the database's only writer.
	purgeChats = 50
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
		err := errors.Join(
			s.deleteDue(ctx), s.purgeAll(ctx),
			s.purgeFiles(), s.purgeCallFiles(), s.purgeUploads(), s.tidyLongTexts(ctx),
		)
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

func (s *Store) wakePurge() { wait.Signal(s.deleted) }

func (s *Store) purgeAll(ctx context.Context) error {
	var sessions []string
	err := s.app.DB().NewQuery(`
		SELECT session FROM purges WHERE session NOT IN (SELECT id FROM sessions) ORDER BY rowid`).Column(&sessions)
	if err != nil {
		return err
	}
	bulk, err := s.isBulkPurge()
	if err != nil {
		return err
	}
	// Chats share transactions, since one each would take minutes for a user with thousands.
	var failures []error
	for group := range slices.Chunk(sessions, purgeChats) {
		if s.purgeGroup(ctx, group, bulk) == nil {
			continue
		}
		// One chat's fault must not keep the others.
		for _, session := range group {
			err := s.purgeGroup(ctx, []string{session}, bulk)
			if ctx.Err() != nil {
				return ctx.Err()
			}
			failures = append(failures, problem.Wrap(err, "chat %s", session))
		}
	}
	return errors.Join(failures...)
}

func (s *Store) purgeGroup(ctx context.Context, sessions []string, bulk bool) error {
	for {
		if err := ctx.Err(); err != nil {
			return err
		}
		messages, done, err := s.nextToPurge(sessions, bulk)
		if err != nil {
			return err
		}
		err = s.Transact(func(tx *Store) error {
			if err := tx.purgeMessages(messages, bulk); err != nil || !done {
				return err
			}
			return tx.finishPurge(sessions)
		})
		if err != nil || done {
			return err
		}
	}
}

func (s *Store) isBulkPurge() (bulk bool, err error) {
	err = s.app.DB().NewQuery(`
		SELECT count(*) = {:messages} OR total(size) >= {:text} FROM (
			SELECT octet_length(content) AS size FROM purges CROSS JOIN messages USING (session) LIMIT {:messages})`).
		Bind(dbx.Params{"messages": bulkMessages, "text": bulkText}).Row(&bulk)
	return bulk, err
}

// nextToPurge returns the ids of one batch of the chats' messages, by chat, and whether that is all
// of them. It deletes their files: once the rows are gone, nothing would lead to those.
func (s *Store) nextToPurge(sessions []string, bulk bool) (messages map[string][]string, all bool, err error) {
	var batch []struct {
		ID, Session, Files string
		Size               int
	}
	err = s.app.DB().Select("id", "session", "files", "octet_length(content) AS size").From(Messages).
		Where(records.In("session", sessions)).Limit(purgeBatch).All(&batch)
	if err != nil {
		return nil, false, err
	}
	room := search.MaxInstantBytes
	if bulk {
		room = bulkBytes
	}
	messages = map[string][]string{}
	for i, message := range batch {
		room -= message.Size
		if room < 0 && i > 0 {
			return messages, false, nil
		}
		messages[message.Session] = append(messages[message.Session], message.ID)
		if message.Files != "[]" {
			if err := s.deleteFiles(message.ID, allFiles); err != nil {
				return nil, false, err
			}
		}
	}
	return messages, len(batch) < purgeBatch, nil
}

func (s *Store) purgeMessages(bySession map[string][]string, bulk bool) error {
	if bulk {
		if err := search.BeginBulk(s.app.DB()); err != nil {
			return err
		}
	}
	var ids []string
	for session, messages := range bySession {
		if err := search.Remove(s.app.DB(), session, messages...); err != nil {
			return err
		}
		ids = append(ids, messages...)
	}
	if err := s.deleteRows(FeedbackCollection, "message", ids); err != nil {
		return err
	}
	if err := s.deleteRows(Tasks, "id", ids); err != nil { // a finished task has its message's id
		return err
	}
	if err := s.deleteRuns("task", ids); err != nil {
		return err
	}
	return s.deleteRows(Messages, "id", ids)
}

// finishPurge removes what is left of chats that have no more messages.
func (s *Store) finishPurge(sessions []string) error {
	for _, session := range sessions {
		if err := search.RemoveChat(s.app.DB(), session); err != nil {
			return err
		}
	}
	if err := s.deleteRows(Tasks, "session", sessions); err != nil { // those that ended without a message
		return err
	}
	if err := s.deleteRuns("session", sessions); err != nil {
		return err
	}
	return s.deleteRows("purges", "session", sessions)
}

func (s *Store) deleteRows(table, column string, values []string) error {
	_, err := s.app.DB().Delete(table, among(column, values)).Execute()
	return problem.Wrap(err, "delete from %s", table)
}

// among is records.In for any number of values, as one statement that need not be compiled anew.
func among(column string, values []string) dbx.Expression {
	params := dbx.Params{"values": records.JSONList(values)}
	return dbx.NewExp(column+" IN (SELECT value FROM json_each({:values}))", params)
}

// purgeFiles deletes the files of messages that were deleted on their own.
// PocketBase does so too, but a crash or an error makes it forget.
func (s *Store) purgeFiles() error {
	var messages []string
	if err := s.app.DB().Select("message").From("file_purges").Column(&messages); err != nil {
		return err
	}
	for _, id := range messages {
		reused, err := records.Exists(s.app, `SELECT 1 FROM messages WHERE id = ?`, id)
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
	return s.deleteFilesOf(message.Record, prefixes...)
}

func (s *Store) deleteFilesOf(record *core.Record, prefixes ...string) error {
	storage, err := s.app.NewFilesystem()
	if err != nil {
		return err
	}
	defer storage.Close()
	var failures []error
	for _, prefix := range prefixes {
		failures = append(failures, storage.DeletePrefix(record.BaseFilesPath()+"/"+prefix)...)
	}
	// This fails, as it should, if the folder has other files or they are on S3.
	_ = os.Remove(filepath.Join(s.app.DataDir(), core.LocalStorageDirName, record.BaseFilesPath()))
	return errors.Join(failures...)
}
