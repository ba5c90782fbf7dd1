package app

import (
	"context"

	"github.com/pocketbase/pocketbase/core"

	"github.com/chatkeep/chatkeep/app/access"
	"github.com/chatkeep/chatkeep/app/bots"
	"github.com/chatkeep/chatkeep/app/problem"
	"github.com/chatkeep/chatkeep/app/records"
)

// BeginUserDelete ends all of a user's access in one short transaction, or joins the
// one that pb is. What the user owned is deleted afterwards.
func (a *App) BeginUserDelete(pb core.App, id string) error {
	return pb.RunInTransaction(func(tx core.App) error {
		// The user is read again, since another request may have deleted them meanwhile.
		user, err := records.ByID[access.User](tx, id)
		if err != nil {
			return problem.IgnoreNotFound(err)
		}
		// A bot admits a linked person without looking the user up.
		if err := bots.DeleteLinkedPeople(tx, id); err != nil {
			return err
		}
		return access.KeepingAnOwner(tx, func() error { return a.Chats.In(tx).BeginUserDelete(user) })
	})
}

// FinishDeletes completes the deletes that a crash or a failure has cut short.
func (a *App) FinishDeletes(ctx context.Context) {
	if err := a.Chats.FinishDeletes(ctx); err != nil && ctx.Err() == nil {
		a.Logger().Error("A delete is not yet finished", "error", err)
	}
}
