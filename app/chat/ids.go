package chat

import (
	"errors"
	"fmt"

	"github.com/pocketbase/pocketbase/core"

	"github.com/chatkeep/chatkeep/app/access"
	"github.com/chatkeep/chatkeep/app/problem"
	"github.com/chatkeep/chatkeep/app/records"
)

// Clients may choose ids, which makes a create safe to repeat.

var errIDTaken = problem.Invalid("id", "this id is taken")

// freeID checks the id that a new message or task was given, or makes one if that is empty.
// The two share their ids: a task whose id a message had taken could never end.
func (s *Store) freeID(id string) (string, error) {
	if id == "" {
		return core.GenerateDefaultRandomId(), nil
	}
	if !records.IDPattern.MatchString(id) {
		return "", problem.Invalid("id", "an id is 15 characters of a-z and 0-9")
	}
	taken, err := records.Exists(s.app,
		`SELECT 1 FROM messages WHERE id = ?1 UNION ALL SELECT 1 FROM tasks WHERE id = ?1`, id)
	if err != nil {
		return "", fmt.Errorf("look for the id %s: %w", id, err)
	}
	if taken {
		return "", errIDTaken
	}
	return id, nil
}

// asSender is the actor without an admin's rights. An admin can read other people's
// messages, but did not send them, and so cannot be repeating them.
func asSender(actor access.Actor) access.Actor {
	if actor != access.Server {
		actor.Role = access.Member
	}
	return actor
}

// sentBefore returns the actor's own message with this id, or nil. After a failure it
// returns nil too, and freeID then refuses an id that is taken.
func (s *Store) sentBefore(actor access.Actor, id string) *Message {
	if id == "" {
		return nil
	}
	message, _ := s.messageWithRole(RoleUser, asSender(actor), id)
	return message
}

// startedBefore is sentBefore for a task, which must also have been asked for in the same way.
func (s *Store) startedBefore(actor access.Actor, r TaskRequest) *Task {
	if r.ID == "" {
		return nil
	}
	task, _ := s.Task(asSender(actor), r.ID)
	if task == nil || task.Continues() != r.Continues || (r.Continues == "" && task.Prompt() != r.Prompt) {
		return nil
	}
	return task
}

// createdBefore returns the actor's own session with this id, or nil if the id is free.
func (s *Store) createdBefore(actor access.Actor, id string) (*Session, error) {
	if id == "" {
		return nil, nil
	}
	session, err := records.ByID[Session](s.app, id)
	switch {
	case err == nil && actor.Owns(session.Access()):
		return session, nil
	case err == nil:
		return nil, errIDTaken
	case !errors.Is(err, problem.ErrNotFound):
		return nil, err
	}
	// A new chat under this id would inherit what is left of the deleted one.
	unpurged, err := records.Exists(s.app, `SELECT 1 FROM purges WHERE session = ?`, id)
	if unpurged {
		return nil, errIDTaken
	}
	return nil, problem.Wrap(err, "look for the id %s", id)
}
