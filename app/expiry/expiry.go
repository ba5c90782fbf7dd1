// Package expiry deletes chats that have been idle for too long: quick ones, and any under retention.
package expiry

import (
	"context"
	"fmt"
	"time"

	"github.com/pocketbase/dbx"
	"github.com/pocketbase/pocketbase/core"

	"github.com/chatkeep/chatkeep/app/access"
	"github.com/chatkeep/chatkeep/app/chat"
	"github.com/chatkeep/chatkeep/app/problem"
)

// Sweep deletes the quick chats whose time was up at now, oldest first. A chat
// that cannot be deleted is logged, and the rest go on.
func Sweep(ctx context.Context, app core.App, chats *chat.Store, now time.Time) error {
	candidates, err := chats.IdleQuickChats(now)
	if err != nil {
		return fmt.Errorf("list quick chats: %w", err)
	}
	for _, session := range candidates {
		if ctx.Err() != nil {
			return ctx.Err()
		}
		if !isDue(chats, session, now) {
			continue
		}
		err := expire(chats, session.Id, now)
		if problem.IgnoreNotFound(err) != nil {
			app.Logger().Error("A quick chat could not be deleted", "session", session.Id, "error", err)
		}
	}
	return nil
}

// expire checks the whole condition again, since the chat may have been used
// after it was listed. A task that is merely queued does not keep it.
func expire(chats *chat.Store, id string, now time.Time) error {
	return chats.Transact(func(tx *chat.Store) error {
		session, err := tx.Session(access.Server, id)
		if err != nil || !isDue(tx, session, now) {
			return err
		}
		running, err := tx.UnfinishedTasks(dbx.HashExp{"session": id, "status": []any{chat.Running, chat.Waiting}})
		if err != nil || len(running) > 0 {
			return err
		}
		return tx.DeleteSession(session)
	})
}

func isDue(chats *chat.Store, session *chat.Session, now time.Time) bool {
	deadline := chats.ExpiresAt(session)
	return !deadline.IsZero() && deadline.Time().Before(now)
}
