package chat

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/pocketbase/dbx"
	"github.com/pocketbase/pocketbase/tools/types"

	"github.com/chatkeep/chatkeep/app/access"
	"github.com/chatkeep/chatkeep/app/problem"
	"github.com/chatkeep/chatkeep/app/records"
)

// A delete that can be undone is only a date in the chat's row, until that date has come.
// So it depends on no tab staying open, and survives a restart.

// DeleteDelay is how long a delete can be undone.
const DeleteDelay = 15 * time.Second

// scheduleDelete sets or clears a chat's deleteAt.
func (s *Store) scheduleDelete(actor access.Actor, id string, deleted bool) (session *Session, err error) {
	err = s.Edit(id, func(e *Edit) error {
		session = e.Session
		if !actor.CanRead(session.Access()) {
			return problem.ErrNotFound
		}
		if err := actor.CheckRemove(session.Access()); err != nil {
			return err
		}
		session.SetDeleteAt(types.DateTime{})
		if deleted {
			session.SetDeleteAt(types.NowDateTime().Add(DeleteDelay))
			time.AfterFunc(DeleteDelay, s.wakePurge)
		}
		return nil
	})
	return session, err
}

// deleteDue deletes the chats whose deleteAt has come.
func (s *Store) deleteDue(ctx context.Context) error {
	now := dbx.Params{"now": types.NowDateTime()}
	due := dbx.NewExp("deleteAt != '' AND deleteAt <= {:now}", now) // as in the partial index
	// Nearly always there is none, which needs no turn at the writer.
	if _, err := records.First[Session](s.app, due); err != nil {
		return problem.IgnoreNotFound(err)
	}
	return s.repeat(ctx, func(tx *Store) (bool, error) {
		sessions, err := records.Some[Session](tx.app, due, changesAtOnce)
		if err != nil {
			return false, err
		}
		for _, session := range sessions {
			if err := tx.deleteUnlessUsed(session); err != nil {
				return false, fmt.Errorf("finish the delete of chat %s: %w", session.Id, err)
			}
		}
		return len(sessions) == changesAtOnce, nil
	})
}

// deleteUnlessUsed keeps a chat in which someone has written since its delete was asked for.
func (s *Store) deleteUnlessUsed(session *Session) error {
	err := s.CheckUnused(session.Id, session.DeleteAt().Add(-DeleteDelay))
	if errors.Is(err, ErrUsedSince) {
		return s.Edit(session.Id, func(e *Edit) error {
			e.Session.SetDeleteAt(types.DateTime{})
			return nil
		})
	}
	if err != nil {
		return err
	}
	return s.DeleteSession(session)
}
