package chat

import (
	"github.com/chatkeep/chatkeep/app/problem"
	"github.com/chatkeep/chatkeep/app/records"
)

// The reads in this file cost a fraction of a record's time and memory. They check no access.

// isGroup is Session.IsGroup in SQL.
const isGroup = `channel IN ('telegram', 'slack') AND externalUser = ''`

// Brief is what a reply has to know of its chat.
type Brief struct {
	ID, Owner, Workspace string
	IsGroup, Untitled    bool
}

// Brief returns that of a chat, or problem.ErrNotFound.
func (s *Store) Brief(session string) (b Brief, err error) {
	const query = `SELECT id, owner, workspace, ` + isGroup + `, untitled FROM sessions WHERE id = ?`
	err = records.SQL(s.app).QueryRow(query, session).Scan(&b.ID, &b.Owner, &b.Workspace, &b.IsGroup, &b.Untitled)
	return b, problem.WrapRow(err, "read the chat %s", session)
}

// MessageText returns a message's content, or problem.ErrNotFound.
func (s *Store) MessageText(id string) (text string, err error) {
	err = records.SQL(s.app).QueryRow(`SELECT content FROM messages WHERE id = ?`, id).Scan(&text)
	return text, problem.WrapRow(err, "read the message %s", id)
}
