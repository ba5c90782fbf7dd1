package chat

import (
	"context"

	"github.com/pocketbase/pocketbase/core"

	"github.com/chatkeep/chatkeep/app/access"
	"github.com/chatkeep/chatkeep/app/problem"
	"github.com/chatkeep/chatkeep/app/records"
)

// The lookups in this file answer problem.ErrNotFound for what the actor may not read.

// Session returns a chat that the actor may read.
func (s *Store) Session(actor access.Actor, id string) (*Session, error) {
	session, err := s.storedSession(actor, id)
	if err != nil {
		return nil, err
	}
	s.ShowExpiry(session)
	session.RedactFor(actor)
	return session, nil
}

// storedSession is Session as it is stored, for a caller that will not show it.
func (s *Store) storedSession(actor access.Actor, id string) (*Session, error) {
	session, err := records.ByID[Session](s.app, id)
	if err == nil && !actor.CanRead(session.Access()) {
		return nil, problem.ErrNotFound
	}
	return session, err
}

// Message returns a message that the actor may read.
func (s *Store) Message(actor access.Actor, id string) (*Message, error) {
	message, err := records.ByID[Message](s.app, id)
	if err != nil {
		return nil, err
	}
	if !actor.CanSeeRole(message.Role()) {
		return nil, problem.ErrNotFound
	}
	if _, err := s.readable(actor, message.Session()); err != nil {
		return nil, err
	}
	return message, nil
}

// Task returns a task that the actor may read.
func (s *Store) Task(actor access.Actor, id string) (*Task, error) {
	task, err := records.ByID[Task](s.app, id)
	if err != nil {
		return nil, err
	}
	if _, err := s.readable(actor, task.Session()); err != nil {
		return nil, err
	}
	return task, nil
}

// CheckReadTask is Task for a caller that needs no more than the error.
func (s *Store) CheckReadTask(actor access.Actor, id string) error {
	session, err := s.FindSessionID(Tasks, id)
	if err == nil {
		_, err = s.readable(actor, session)
	}
	return err
}

// HasEnded reports whether a task has ended or is gone. It checks no access.
func (s *Store) HasEnded(id string) (bool, error) {
	found, err := records.Exists(s.app, `SELECT 1 FROM tasks WHERE id = ? AND `+unfinished, id)
	return !found, problem.Wrap(err, "look for task %s", id)
}

// CheckCancel says why the actor may not stop a task.
func (s *Store) CheckCancel(actor access.Actor, id string) error {
	task, err := records.ByID[Task](s.app, id)
	if err != nil {
		return err
	}
	chat, err := s.readable(actor, task.Session())
	if err != nil {
		return err
	}
	return actor.CheckRemove(chat)
}

// messageWithRole is Message for one that must have the given role.
func (s *Store) messageWithRole(role string, actor access.Actor, id string) (*Message, error) {
	message, err := s.Message(actor, id)
	if err == nil && message.Role() != role {
		return nil, problem.ErrNotFound
	}
	return message, err
}

func (s *Store) readable(actor access.Actor, sessionID string) (access.Chat, error) {
	chat, err := s.Access(context.Background(), sessionID)
	if err == nil && !actor.CanRead(chat) {
		return access.Chat{}, problem.ErrNotFound
	}
	return chat, err
}

// Access is Session.Access for a fraction of the cost of reading the record. Given the
// context of an event from an Edit, it costs nothing.
func (s *Store) Access(ctx context.Context, sessionID string) (chat access.Chat, err error) {
	if session, ok := ctx.Value(sessionKey{}).(*Session); ok && session.Id == sessionID {
		return session.Access(), nil
	}
	err = records.SQL(s.app).QueryRow(`
		SELECT owner, channel, forAdmins, reported, `+isGroup+`, key != '' AND externalUser != ''
		FROM sessions WHERE id = ?`, sessionID).
		Scan(&chat.Owner, &chat.Channel, &chat.ForAdmins, &chat.Reported, &chat.Group, &chat.ByVisitor)
	return chat, problem.WrapRow(err, "read whose chat %s is", sessionID)
}

// SessionIDOf returns the id of the chat that a record of access.ChatCollections is, or is part of.
func SessionIDOf(record *core.Record) string {
	return record.GetString(sessionField(record.Collection().Name))
}

// FindSessionID is SessionIDOf for a record that has not been read. It checks no access.
func (s *Store) FindSessionID(collection, id string) (session string, err error) {
	query := "SELECT " + sessionField(collection) + " FROM `" + collection + "` WHERE id = ?"
	err = records.SQL(s.app).QueryRow(query, id).Scan(&session)
	return session, problem.WrapRow(err, "find the chat of %s in %s", id, collection)
}

func sessionField(collection string) string {
	if collection == Sessions {
		return "id"
	}
	return "session"
}
