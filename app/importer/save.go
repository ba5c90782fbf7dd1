package importer

import (
	"context"
	"crypto/sha256"
	"database/sql"
	"encoding/base32"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/pocketbase/dbx"
	validation "github.com/pocketbase/ozzo-validation/v4"
	"github.com/pocketbase/pocketbase/tools/types"

	"github.com/chatkeep/chatkeep/app/chat"
	"github.com/chatkeep/chatkeep/app/importer/format"
)

// A transaction takes only so much, because it holds up the end of every reply.
const (
	batchMessages = 50
	batchBytes    = 256 << 10
)

// maxTextBytes is what a message's text fields can hold.
const maxTextBytes = 16 << 20

// save adds what the user does not have of a chat.
func (r *run) save(ctx context.Context, c format.Chat) error {
	if slices.ContainsFunc(c.Messages, func(m format.Message) bool { return max(len(m.Content), len(m.Reasoning)) > maxTextBytes }) {
		return skip{fmt.Errorf("one of its messages has more than %d MB of text", maxTextBytes>>20)}
	}
	if here, err := r.hasOriginal(c); here || err != nil {
		r.report.Unchanged++
		return err
	}
	session, err := r.findSession(r.chats, c)
	if err != nil {
		return err
	}
	outcome := &r.report.Imported
	fresh := c.Messages
	if session != "" {
		if fresh, err = lacking(r.chats, session, fresh, importedID); err != nil {
			return err
		}
		completed, err := r.completeAll(ctx, c, session)
		if err != nil {
			return err
		}
		if outcome = &r.report.Updated; len(fresh) == 0 && !completed {
			outcome = &r.report.Unchanged
		}
	}

	for len(fresh) > 0 || session == "" {
		size := batchSize(fresh)
		if session, err = r.saveBatch(c, session, fresh[:size]); err != nil {
			return err
		}
		fresh = fresh[size:]
		if time.Sleep(r.Pause); ctx.Err() != nil {
			return ctx.Err()
		}
	}
	*outcome++
	return r.noteWorkspace(session)
}

// noteWorkspace lets the report lead to the chats.
func (r *run) noteWorkspace(sessionID string) error {
	if r.report.Workspace != "" {
		return nil
	}
	session, err := r.chats.Session(chat.Server, sessionID)
	if err == nil {
		r.report.Workspace = session.GetString("workspace")
	}
	if errors.Is(err, chat.ErrNotFound) {
		return nil
	}
	return err
}

func batchSize(messages []format.Message) int {
	var bytes int64
	for i, m := range messages {
		if i == batchMessages || bytes >= batchBytes {
			return i
		}
		bytes += int64(len(m.Content) + len(m.Reasoning))
		for _, file := range m.Files {
			bytes += min(file.Size, batchBytes)
		}
	}
	return len(messages)
}

// saveBatch adds messages to a chat's session, which it starts if there is none.
func (r *run) saveBatch(c format.Chat, session string, batch []format.Message) (string, error) {
	attachments, err := r.loadAttachments(c, batch)
	if err != nil {
		return "", err
	}
	err = r.chats.Transact(func(tx *chat.Store) (err error) {
		// Another process may be importing the same file, so what is new is settled only in here.
		if session == "" {
			if session, err = r.findOrStartSession(tx, c); err != nil {
				return err
			}
		}
		if batch, err = lacking(tx, session, batch, importedID); err != nil {
			return err
		}
		return tx.Edit(session, func(e *chat.Edit) error { return r.add(e, c, batch, attachments) })
	})
	if err != nil {
		return "", saveError(c, err)
	}
	r.report.Messages += len(batch)
	for _, m := range batch {
		r.report.Files += len(attachments[m.Key].kept)
		r.report.MissingFiles += len(attachments[m.Key].missing)
	}
	return session, nil
}

// saveError tells a fault of one chat from one that ends the import.
func saveError(c format.Chat, err error) error {
	if errors.Is(err, chat.ErrNotFound) {
		return skip{errors.New("it was deleted during the import")}
	}
	if invalid, ok := errors.AsType[validation.Errors](err); ok {
		return skip{fmt.Errorf("it has values that cannot be stored (%w)", invalid)}
	}
	return fmt.Errorf("save the chat %.100q: %w", c.Title, err)
}

// add moves the head to the export's when that arrives, unless the user has taken
// the chat further here.
func (r *run) add(e *chat.Edit, c format.Chat, batch []format.Message, attachments map[string]attachments) error {
	head := e.Session.GetString("head")
	for _, m := range batch {
		if err := r.addMessage(e, m, attachments[m.Key]); err != nil {
			return err
		}
	}
	if slices.ContainsFunc(batch, func(m format.Message) bool { return m.Key == c.Head }) && !r.wasContinued(e, head) {
		head = importedID(e.Session.Id, c.Head)
	}
	if head != "" {
		e.Session.Set("head", head)
	}
	date(e.Session, c)
	return nil
}

// wasContinued reports whether the head is a reply that was asked for here. Such a one has a task.
func (r *run) wasContinued(e *chat.Edit, head string) bool {
	_, err := e.Task(r.User, head)
	return err == nil
}

// importedID is the id of an imported message. It follows from the message's key,
// which is how a second import knows it, and from the session's random id, so that
// a file cannot aim it at another chat.
func importedID(session, key string) string {
	sum := sha256.Sum256([]byte(session + key))
	return strings.ToLower(base32.StdEncoding.EncodeToString(sum[:])[:15])
}

// lacking returns those messages that the session does not have under their ids.
func lacking(chats *chat.Store, session string, messages []format.Message, idOf func(session, key string) string) ([]format.Message, error) {
	ids := make(types.JSONArray[string], len(messages))
	for i, m := range messages {
		ids[i] = idOf(session, m.Key)
	}
	var absent []int
	err := chats.App().DB().NewQuery(`
		SELECT key FROM json_each({:ids}) wanted
		WHERE (SELECT session FROM messages WHERE id = wanted.value) IS NOT {:session}
		ORDER BY key`).Bind(dbx.Params{"ids": ids, "session": session}).Column(&absent)
	lacked := make([]format.Message, len(absent))
	for i, at := range absent {
		lacked[i] = messages[at]
	}
	return lacked, err
}

// hasOriginal reports whether a Chatkeep export came from this very history, and
// holds nothing more. If it does hold more, it becomes a copy: a file must not put
// words into a chat that took place here.
func (r *run) hasOriginal(c format.Chat) (bool, error) {
	if c.Native == nil {
		return false, nil
	}
	session, err := r.chats.Session(r.User, c.Native.ID)
	if errors.Is(err, chat.ErrNotFound) || (err == nil && !r.User.Owns(session)) {
		return false, nil
	}
	if err != nil {
		return false, err
	}
	lacked, err := lacking(r.chats, session.Id, c.Messages, func(_, key string) string { return key })
	return len(lacked) == 0, err
}

// findSession returns the id of the user's session for a chat, or "".
func (r *run) findSession(chats *chat.Store, c format.Chat) (id string, err error) {
	err = chats.App().DB().NewQuery(`SELECT id FROM sessions WHERE channel = 'import' AND owner = {:owner} AND sessionKey = {:key}`).
		Bind(dbx.Params{"owner": r.User.ID, "key": sessionKey(c)}).Row(&id)
	if errors.Is(err, sql.ErrNoRows) {
		return "", nil
	}
	return id, err
}

func sessionKey(c format.Chat) string { return clip(c.Key, 1000) }
