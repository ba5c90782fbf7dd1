package expiry

import (
	"context"
	"time"

	"github.com/pocketbase/dbx"
	"github.com/pocketbase/pocketbase/core"

	"github.com/chatkeep/chatkeep/app/access"
	"github.com/chatkeep/chatkeep/app/chat"
	"github.com/chatkeep/chatkeep/app/problem"
)

// Retention is one sweep of the chats that have been idle for longer than CHATKEEP_RETENTION.
type Retention struct {
	App   core.App
	Chats *chat.Store
	Now   time.Time
	// SkipNotice also takes the chats that are still in their notice.
	SkipNotice bool
}

// Sweep deletes the chats, each in a transaction of its own that takes turns with users' writes.
// A chat that cannot be deleted is logged, and the rest go on.
func (r Retention) Sweep(ctx context.Context) error {
	ids, err := r.Chats.PastRetention(r.Now, !r.SkipNotice)
	if err != nil {
		return err
	}
	count := 0
	for _, id := range ids {
		if ctx.Err() != nil {
			break
		}
		deleted, err := r.deleteIfDue(id)
		if problem.IgnoreNotFound(err) != nil {
			r.App.Logger().Error("A chat past its retention could not be deleted", "session", id, "error", err)
		} else if deleted {
			count++
		}
	}
	if count > 0 {
		r.App.Logger().Info("Chats past their retention were deleted", "chats", count)
	}
	return ctx.Err()
}

// deleteIfDue checks the deadline again, since the chat may have been used after it was listed.
// A queued task keeps it too, because a regenerated reply counts as activity only once it has ended.
func (r Retention) deleteIfDue(id string) (deleted bool, err error) {
	err = r.Chats.For("retention").Transact(func(tx *chat.Store) error {
		session, err := tx.Session(access.Server, id)
		if err != nil {
			return err
		}
		deadline := tx.RetentionDeadline(session)
		if r.SkipNotice {
			deadline = tx.RetentionEnd(session)
		}
		if !deadline.Time().Before(r.Now) {
			return nil
		}
		unfinished, err := tx.UnfinishedTasks(dbx.HashExp{"session": id})
		if err != nil || len(unfinished) > 0 {
			return err
		}
		deleted = true
		return tx.DeleteSession(session)
	})
	return deleted, err
}
