package chat

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/pocketbase/dbx"
	"github.com/pocketbase/pocketbase/tools/types"

	"github.com/chatkeep/chatkeep/app/access"
	"github.com/chatkeep/chatkeep/app/problem"
	"github.com/chatkeep/chatkeep/app/records"
	"github.com/chatkeep/chatkeep/app/search"
)

const reindexBatch = 500

// Description is the text of a chat's own entry in the search index.
func (s *Session) Description() string {
	texts := []string{s.Title(), s.Summary(), s.ExternalUser()}
	return strings.Join(slices.DeleteFunc(texts, func(text string) bool { return text == "" }), " · ")
}

// save stores the session, and brings the search index up to date with the edit.
func (e *Edit) save() error {
	was := e.stored()
	begun := was.MessageCount() == 0 && e.Session.MessageCount() != 0
	handedOver := !e.Session.IsNew() && e.Session.Access().OwnerKey() != was.Access().OwnerKey()
	if err := records.Write(e.app, e.Session.Record); err != nil {
		return fmt.Errorf("save the chat: %w", err)
	}

	if handedOver {
		inChat := dbx.HashExp{"session": e.Session.Id}
		if _, err := e.app.DB().Update(Tasks, dbx.Params{"owner": e.Session.Owner()}, inChat).Execute(); err != nil {
			return fmt.Errorf("hand over the chat's tasks: %w", err)
		}
		return e.reindex()
	}
	description := e.Session.Description()
	// A chat's first words are found in its first message, and the model is about to replace them.
	isRedundant := e.isTitledByText && e.Session.Untitled() && description == e.Session.Title()
	if !isRedundant && (begun || e.hasLostPrompt || description != was.Description()) {
		if err := e.describe(); err != nil {
			return err
		}
	}
	return e.addToIndex()
}

// index notes a message for save to put in the search index.
func (e *Edit) index(message *Message) {
	e.indexText(message.Id, message.Role(), message.Content(), message.SentAt())
}

func (e *Edit) indexText(message, role, text string, at types.DateTime) {
	entry := search.Entry{Session: e.Session.Id, Message: message, At: at.Time(), Text: text}
	// A chat's own entry holds its summary, which a visitor may not see.
	chat := e.Session.Access()
	isForAdmins := access.IsAdminOnly(role) || (message == "" && chat.ByVisitor)
	if !isForAdmins {
		entry.Owner = chat.OwnerKey()
	}
	e.unindexed = append(e.unindexed, entry)
}

func (e *Edit) unindex(message string) error {
	e.unindexed = slices.DeleteFunc(e.unindexed, func(noted search.Entry) bool { return noted.Message == message })
	return search.Remove(e.app.DB(), e.Session.Id, message)
}

// describe replaces the chat's own entry. It is dated before the first message,
// so that a search meets the chat's messages first.
func (e *Edit) describe() error {
	var start types.DateTime
	var hasEntry bool
	err := records.SQL(e.app).QueryRow(`
		SELECT strftime('%Y-%m-%d %H:%M:%fZ', coalesce(min(sentAt), ?1), '-1 second'),
			EXISTS (SELECT 1 FROM search_entries WHERE session = ?2 AND message = '')
		FROM messages WHERE session = ?2 AND parent = ''`, e.Session.LastActivity(), e.Session.Id).Scan(&start, &hasEntry)
	if err == nil && hasEntry {
		err = e.unindex("")
	}
	e.indexText("", "", e.Session.Description(), start)
	return err
}

// reindex replaces all of the chat's entries.
func (e *Edit) reindex() error {
	if err := search.RemoveChat(e.app.DB(), e.Session.Id); err != nil {
		return err
	}
	e.unindexed = nil
	if err := e.describe(); err != nil {
		return err
	}
	var ids []string
	err := e.app.DB().Select("id").From(Messages).Where(dbx.HashExp{"session": e.Session.Id}).
		OrderBy("rowid").Column(&ids)
	if err != nil {
		return err
	}
	for batch := range slices.Chunk(ids, reindexBatch) {
		var messages []struct {
			ID      string         `db:"id"`
			Role    string         `db:"role"`
			Content string         `db:"content"`
			SentAt  types.DateTime `db:"sentAt"`
		}
		err := e.app.DB().Select().From(Messages).Where(records.In("id", batch)).OrderBy("rowid").All(&messages)
		if err != nil {
			return err
		}
		for _, m := range messages {
			e.indexText(m.ID, m.Role, m.Content, m.SentAt)
		}
		if err := e.addToIndex(); err != nil {
			return err
		}
	}
	return e.addToIndex()
}

// Reindex builds the search index afresh, a chat at a time, and returns their
// number. It is needed only after text was changed behind the server's back.
func (s *Store) Reindex() (int, error) {
	var deleted, chats []string
	err := errors.Join(
		s.app.DB().NewQuery(`
			SELECT DISTINCT session FROM search_entries
			WHERE session NOT IN (SELECT id FROM sessions)`).Column(&deleted),
		s.app.DB().Select("id").From(Sessions).OrderBy("lastActivity").Column(&chats),
	)
	if err != nil {
		return 0, fmt.Errorf("list the chats: %w", err)
	}
	for _, id := range slices.Concat(deleted, chats) {
		if err := s.Transact(func(tx *Store) error { return tx.reindexChat(id) }); err != nil {
			return 0, fmt.Errorf("index chat %s: %w", id, err)
		}
	}
	if err := s.tidyLongTexts(context.Background()); err != nil {
		return 0, err
	}
	return len(chats), problem.Wrap(search.Compact(s.app.DB()), "merge the index")
}

func (s *Store) reindexChat(id string) error {
	session, err := records.ByID[Session](s.app, id)
	if errors.Is(err, problem.ErrNotFound) {
		return search.RemoveChat(s.app.DB(), id)
	}
	if err != nil {
		return err
	}
	return (&Edit{Store: s, Session: session}).reindex()
}
