package ingest

import (
	"fmt"

	"github.com/pocketbase/dbx"

	"github.com/chatkeep/chatkeep/app/agent"
	"github.com/chatkeep/chatkeep/app/chat"
	"github.com/chatkeep/chatkeep/app/records"
)

// isReported is worded as the index on reported chats is.
const isReported = "reported = TRUE AND sessionKey != ''"

// thread is all that one person has said to one agent on one channel: a live chat
// and its archives. An event belongs to one of them.
type thread struct {
	// own is the id of the chat that was asked for. Like live, it is empty until that chat exists.
	own, live string
	archives  []string // oldest first
}

func findThread(db database, n name) (t thread, err error) {
	var rows []struct {
		ID  string `db:"id"`
		Key string `db:"sessionKey"`
	}
	err = db.app.DB().NewQuery(`
		SELECT id, sessionKey FROM sessions INDEXED BY idx_sessions_reported
		WHERE ` + isReported + ` AND externalUser = {:user} AND channel = {:channel}
			AND agent = (SELECT id FROM agents WHERE slug = {:agent})
		ORDER BY sessionKey`).
		Bind(dbx.Params{"user": n.user, "channel": n.channel, "agent": n.agent}).All(&rows)
	for _, row := range rows {
		// Only the suffixes are compared, since a key may spell the channel either way.
		suffix := archiveSuffix.FindString(row.Key)
		if n.liveKey+suffix == n.key {
			t.own = row.ID
		}
		if suffix == "" {
			t.live = row.ID
		} else {
			t.archives = append(t.archives, row.ID)
		}
	}
	return t, err
}

// startChat creates the chat of that name, and its agent if that is new too.
func startChat(tx database, n name) (id string, err error) {
	agentID, err := agent.FindOrAddReporter(tx.app, n.agent)
	if err != nil {
		return "", fmt.Errorf("find or add the agent %q: %w", n.agent, err)
	}
	owner, err := ownerOf(tx, n)
	if err != nil {
		return "", err
	}
	session, err := tx.chats.CreateSession(func(session *chat.Session) {
		session.SetReported(true)
		session.SetAgent(agentID)
		session.SetChannel(n.channel)
		session.SetSessionKey(n.key)
		session.SetExternalUser(n.user)
		session.SetArchived(n.archived())
		session.SetOwner(owner)
		session.SetForAdmins(n.forAdmins())
	})
	if err != nil {
		return "", err
	}
	return session.Id, nil
}

// stored is the message that an event has become.
type stored struct {
	ID          string `db:"id"`
	Session     string `db:"session"`
	EventID     string `db:"eventId"`
	Provisional bool   `db:"provisional"`
}

// findStored maps those events to their messages that one of the sessions holds.
func findStored(db database, events []event, sessions ...string) (map[string]stored, error) {
	var rows []stored
	err := db.app.DB().NewQuery(`
		SELECT id, session, eventId, provisional FROM messages INDEXED BY idx_messages_event
		WHERE session IN (SELECT value FROM json_each({:sessions}))
			AND eventId IN (SELECT value FROM json_each({:events})) AND eventId != ''`).
		Bind(dbx.Params{
			"sessions": records.JSONList(sessions), "events": records.JSONList(idsOf(events)),
		}).All(&rows)
	found := make(map[string]stored, len(rows))
	for _, row := range rows {
		found[row.EventID] = row
	}
	return found, err
}

// insert stores an event as a new message, after the given one.
func insert(edit *chat.Edit, e event, after string, provisional bool) (id string, err error) {
	message, err := edit.NewMessage()
	if err != nil {
		return "", err
	}
	e.fill(message, edit.Session.Agent(), provisional)
	err = edit.Insert(message, after)
	return message.Id, err
}
