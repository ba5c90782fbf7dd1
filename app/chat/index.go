package chat

import (
	"context"
	"slices"
	"strings"

	"github.com/pocketbase/dbx"
	"github.com/pocketbase/pocketbase/core"
	"github.com/pocketbase/pocketbase/tools/types"

	"github.com/chatkeep/chatkeep/app/search"
)

const reindexBatch = 500

// describing are the fields of a session that a search looks in.
var describing = []string{"title", "summary", "externalUser"}

func description(session *core.Record) string {
	var texts []string
	for _, field := range describing {
		if text := session.GetString(field); text != "" {
			texts = append(texts, text)
		}
	}
	return strings.Join(texts, " · ")
}

// save stores the session, and brings the search index up to date with the edit.
func (e *Edit) save() error {
	was, isNew := e.Session.Original(), e.Session.IsNew()
	changed := func(field string) bool { return e.Session.GetString(field) != was.GetString(field) }
	begun := was.GetInt("messageCount") == 0 && changed("messageCount")
	handedOver, redescribed := Holder(e.Session) != Holder(was) && !isNew, slices.ContainsFunc(describing, changed)
	if err := e.app.Save(e.Session); err != nil {
		return err
	}
	if handedOver {
		_, err := e.app.DB().Update(Tasks, dbx.Params{"owner": e.Session.GetString("owner")}, dbx.HashExp{"session": e.Session.Id}).Execute()
		if err != nil {
			return err
		}
		return e.reindex()
	}
	if redescribed || begun {
		if err := e.describe(description(was) != ""); err != nil {
			return err
		}
	}
	return e.addToIndex()
}

// index notes a message for save to put in the search index.
func (e *Edit) index(message *core.Record) {
	e.indexText(message.Id, message.GetString("role"), message.GetString("content"), message.GetDateTime("sentAt"))
}

func (e *Edit) indexText(message, role, text string, at types.DateTime) {
	entry := search.Entry{Session: e.Session.Id, Message: message, At: at.Time(), Text: text}
	if !isBackstage(role) {
		entry.Owner = Holder(e.Session)
	}
	e.unindexed = append(e.unindexed, entry)
}

func (e *Edit) unindex(message string) error {
	e.unindexed = slices.DeleteFunc(e.unindexed, func(entry search.Entry) bool { return entry.Message == message })
	return search.Remove(e.app.DB(), e.Session.Id, message)
}

// describe replaces the chat's own entry. It is dated before the first message,
// so that a search meets the chat's messages first.
func (e *Edit) describe(hasEntry bool) error {
	if hasEntry {
		if err := e.unindex(""); err != nil {
			return err
		}
	}
	var start types.DateTime
	err := e.app.DB().NewQuery(`
		SELECT strftime('%Y-%m-%d %H:%M:%fZ', coalesce(min(sentAt), {:otherwise}), '-1 second')
		FROM messages WHERE session = {:id} AND parent = ''`).
		Bind(dbx.Params{"id": e.Session.Id, "otherwise": e.Session.GetString("lastActivity")}).Row(&start)
	e.indexText("", "", description(e.Session), start)
	return err
}

// reindex replaces all of the chat's entries.
func (e *Edit) reindex() error {
	if err := search.RemoveChat(e.app.DB(), e.Session.Id); err != nil {
		return err
	}
	e.unindexed = nil
	if err := e.describe(false); err != nil {
		return err
	}
	var ids []string
	if err := e.app.DB().Select("id").From(Messages).Where(dbx.HashExp{"session": e.Session.Id}).OrderBy("rowid").Column(&ids); err != nil {
		return err
	}
	for batch := range slices.Chunk(ids, reindexBatch) {
		var messages []struct {
			ID      string         `db:"id"`
			Role    string         `db:"role"`
			Content string         `db:"content"`
			SentAt  types.DateTime `db:"sentAt"`
		}
		if err := e.app.DB().Select().From(Messages).Where(dbx.In("id", anys(batch)...)).OrderBy("rowid").All(&messages); err != nil {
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
	var ids []string
	err := s.app.DB().NewQuery(`
		SELECT DISTINCT session FROM search_entries WHERE session NOT IN (SELECT id FROM sessions)`).Column(&ids)
	for i := 0; i < len(ids) && err == nil; i++ {
		err = s.Transact(func(tx *Store) error { return search.RemoveChat(tx.app.DB(), ids[i]) })
	}
	if ids = nil; err == nil {
		err = s.app.DB().Select("id").From(Sessions).OrderBy("lastActivity").Column(&ids)
	}
	for i := 0; i < len(ids) && err == nil; i++ {
		err = ignoreNotFound(s.Transact(func(tx *Store) error {
			session, err := tx.find(Sessions, ids[i])
			if err != nil {
				return err
			}
			return (&Edit{Store: tx, Session: session}).reindex()
		}))
	}
	if err == nil {
		err = s.tidyLongTexts(context.Background())
	}
	if err != nil {
		return 0, err
	}
	return len(ids), search.Compact(s.app.DB())
}
