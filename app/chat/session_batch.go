package chat

import (
	"errors"
	"slices"

	"github.com/chatkeep/chatkeep/app/access"
	"github.com/chatkeep/chatkeep/app/problem"
	"github.com/chatkeep/chatkeep/app/records"
)

const (
	// MaxChanges is how many chats one request may change.
	MaxChanges = 500
	// changesAtOnce bounds how long a batch holds the database's only writer.
	changesAtOnce = 25
)

// Change is what is to become of one chat in a batch. A nil field stays as it is.
type Change struct {
	ID        string  `json:"id"`
	Workspace *string `json:"workspace,omitempty"`
	Folder    *string `json:"folder,omitempty"`
	Archived  *bool   `json:"archived,omitempty"`
	Quick     *bool   `json:"quick,omitempty"`
	// Deleted has the chat deleted after DeleteDelay, or with false takes that back.
	Deleted *bool `json:"deleted,omitempty"`
}

// Refusal says why a chat was left as it was.
type Refusal struct {
	ID     string `json:"id"`
	Reason string `json:"reason"`
}

// BatchResult accounts for every change of a batch.
type BatchResult struct {
	Items   []*Session `json:"items"`
	Refused []Refusal  `json:"refused"`
}

// ChangeSessions makes those of the changes that the actor may make. One that is refused does
// not stop the others, since a list on a screen may hold a chat that is gone by now.
func (s *Store) ChangeSessions(actor access.Actor, changes []Change) (*BatchResult, error) {
	if len(changes) == 0 || len(changes) > MaxChanges {
		return nil, problem.Invalid("changes", "change between 1 and %d chats at a time", MaxChanges)
	}
	result := &BatchResult{Items: []*Session{}, Refused: []Refusal{}}
	for some := range slices.Chunk(changes, changesAtOnce) {
		err := s.For(actor.ID).Transact(func(tx *Store) error {
			for _, change := range some {
				session, err := tx.changeSession(actor, change)
				if reason := reasonOf(err); reason != "" {
					result.Refused = append(result.Refused, Refusal{change.ID, reason})
					continue
				}
				if err != nil {
					return err
				}
				tx.ShowExpiry(session)
				result.Items = append(result.Items, session)
			}
			return nil
		})
		if err != nil {
			return nil, err
		}
	}
	return result, nil
}

// changeSession writes nothing before it refuses, so its transaction can go on.
func (s *Store) changeSession(actor access.Actor, change Change) (*Session, error) {
	fields := records.Fields{}
	setGiven(fields, "workspace", change.Workspace)
	setGiven(fields, "folder", change.Folder)
	setGiven(fields, "archived", change.Archived)
	setGiven(fields, "quick", change.Quick)
	switch {
	case (len(fields) == 0) == (change.Deleted == nil):
		return nil, problem.Invalid("changes", "give either deleted, or some of workspace, folder, archived and quick")
	case change.Deleted != nil:
		return s.scheduleDelete(actor, change.ID, *change.Deleted)
	default:
		return s.UpdateSession(actor, change.ID, fields)
	}
}

func setGiven[T any](fields records.Fields, name string, value *T) {
	if value != nil {
		fields[name] = *value
	}
}

// reasonOf is empty unless the error is the caller's to mend.
func reasonOf(err error) string {
	if invalid, ok := errors.AsType[*problem.InvalidError](err); ok {
		return invalid.Reason
	}
	if forbidden, ok := errors.AsType[problem.ForbiddenError](err); ok {
		return forbidden.Error()
	}
	if errors.Is(err, problem.ErrNotFound) {
		return noSuchChat
	}
	return ""
}
