package ingest

import (
	"errors"

	"github.com/pocketbase/dbx"
	"github.com/pocketbase/pocketbase/core"

	"github.com/chatkeep/chatkeep/app/access"
	"github.com/chatkeep/chatkeep/app/agent"
	"github.com/chatkeep/chatkeep/app/chat"
	"github.com/chatkeep/chatkeep/app/problem"
	"github.com/chatkeep/chatkeep/app/records"
)

// tombstone keeps an event from becoming a message, by a sync or a late signal.
// It goes by the agent's slug, and so outlasts the agent.
type tombstone struct {
	EventID string `db:"eventId"`
	// WholeChat is set when the event was deleted along with its chat.
	WholeChat bool `db:"wholeChat"`
}

// AddChatTombstones keeps a reported chat that is being deleted from coming back. Its
// transcript stays where it is, and what is said there later starts a new chat.
func (s *Service) AddChatTombstones(tx core.App, session *chat.Session) error {
	n, err := nameOfChat(tx, session)
	if err != nil || n == nil {
		return err
	}
	_, err = tx.DB().NewQuery(`
		REPLACE INTO tombstones
		SELECT {:thread}, eventId, TRUE FROM messages WHERE session = {:session} AND eventId != ''`).
		Bind(dbx.Params{"thread": n.thread(), "session": session.Id}).Execute()
	return problem.Wrap(err, "note the deleted chat's events")
}

// AddMessageTombstone does the same for a message that a superuser has deleted on its own.
func (s *Service) AddMessageTombstone(app core.App, message *chat.Message) error {
	db := s.db.in(app)
	session, err := db.chats.Session(access.Server, message.Session())
	if errors.Is(err, problem.ErrNotFound) {
		return nil
	}
	if err != nil {
		return err
	}
	n, err := nameOfChat(app, session)
	if err != nil || n == nil {
		return err
	}
	return addTombstones(db, *n, []string{message.EventID()}, false)
}

// nameOfChat is nil for a chat that no transcript can bring back.
func nameOfChat(app core.App, session *chat.Session) (*name, error) {
	if !session.Reported() || session.Agent() == "" {
		return nil, nil
	}
	reporter, err := records.ByID[agent.Agent](app, session.Agent())
	if err != nil {
		return nil, err
	}
	n, _ := nameOf(reporter.Slug(), session.SessionKey())
	return &n, nil
}

func addTombstones(db database, n name, events []string, wholeChat bool) error {
	if len(events) == 0 {
		return nil
	}
	_, err := db.app.DB().NewQuery(`
		REPLACE INTO tombstones SELECT {:thread}, value, {:wholeChat} FROM json_each({:events})`).
		Bind(dbx.Params{"thread": n.thread(), "events": records.JSONList(events), "wholeChat": wholeChat}).Execute()
	return err
}

// addFileTombstone marks a file's last event as that of a deleted chat, which covers all before it.
func addFileTombstone(db database, n name, t *transcript) error {
	var last string
	for e, err := range t.distinctEvents() {
		if err != nil {
			return err
		}
		last = e.id
	}
	return addTombstones(db, n, []string{last}, true)
}

func hasDeletedChat(db database, n name) (bool, error) {
	return records.Exists(db.app, `SELECT 1 FROM tombstones WHERE thread = ? AND wholeChat`, n.thread())
}

func findTombstones(db database, n name, events []event) (map[string]tombstone, error) {
	var rows []tombstone
	err := db.app.DB().NewQuery(`
		SELECT eventId, wholeChat FROM tombstones
		WHERE thread = {:thread} AND eventId IN (SELECT value FROM json_each({:events}))`).
		Bind(dbx.Params{"thread": n.thread(), "events": records.JSONList(idsOf(events))}).All(&rows)
	found := make(map[string]tombstone, len(rows))
	for _, row := range rows {
		found[row.EventID] = row
	}
	return found, err
}
