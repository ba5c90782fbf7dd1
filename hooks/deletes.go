package hooks

import (
	"context"
	"database/sql"
	"errors"

	"github.com/pocketbase/dbx"
	"github.com/pocketbase/pocketbase/core"
	"github.com/pocketbase/pocketbase/tools/hook"

	"github.com/chatkeep/chatkeep/app"
	"github.com/chatkeep/chatkeep/app/account"
	"github.com/chatkeep/chatkeep/app/channel"
	"github.com/chatkeep/chatkeep/app/chat"
)

// bindDeletes hooks the records rather than the requests, so that users, the sweeper,
// the admin UI and cascades all take the same way out.
func bindDeletes(a *app.App) {
	a.OnRecordDeleteRequest(chat.Sessions).BindFunc(func(e *core.RecordRequestEvent) error {
		if err := chat.ActorOf(e.Auth).MayRemove(e.Record); err != nil {
			return apiError(err)
		}
		return e.Next()
	})

	a.OnRecordDeleteExecute(chat.Sessions).BindFunc(
		thenInTransaction(a, func(tx *chat.Store, session *core.Record) error { return tx.Bury(session.Id) }))
	a.OnRecordDeleteExecute(chat.Messages, chat.Tasks).BindFunc(func(e *core.RecordEvent) error {
		return inTransaction(e, func() error { return a.Chats.In(e.App).CutOut(e.Record, e.Next) })
	})

	bindBatchedDeletes(a)
	bindUserDeletes(a)

	finish := func() { a.Go(func(ctx context.Context) { finishDeletes(ctx, a) }) }
	a.Cron().MustAdd("finishDeletes", "* * * * *", finish)
	a.OnServe().BindFunc(func(e *core.ServeEvent) error {
		finish()
		return e.Next()
	})
}

// finishDeletes completes the deletes that a crash or a failure has cut short.
func finishDeletes(ctx context.Context, a *app.App) {
	if err := a.Chats.FinishDeletes(ctx); err != nil && ctx.Err() == nil {
		a.Logger().Error("A delete is not yet finished", "error", err)
	}
}

// bindBatchedDeletes deals with the chats of a workspace or an agent in batches,
// which leaves little to PocketBase's cascade.
func bindBatchedDeletes(a *app.App) {
	a.OnRecordDelete(chat.Workspaces, chat.Agents).BindFunc(func(e *core.RecordEvent) error {
		chats := a.Chats.In(e.App)
		if err := chats.AddPendingDelete(e.Record); err != nil {
			return err
		}
		err := e.Next()
		if err != nil && e.Context.Err() == nil {
			// A delete that was refused must not happen later. Should this fail too, it is refused again.
			_ = chats.RemovePendingDelete(e.Record.Collection().Name, e.Record.Id)
		}
		return err
	})
	a.OnRecordDeleteExecute(chat.Workspaces, chat.Agents).BindFunc(
		thenInTransaction(a, func(tx *chat.Store, record *core.Record) error {
			return tx.RemovePendingDelete(record.Collection().Name, record.Id)
		}))
	a.OnRecordDelete(chat.Workspaces).BindFunc(before(a, (*chat.Store).VacateWorkspace))
	a.OnRecordDelete(chat.Agents).BindFunc(before(a, func(chats *chat.Store, agent *core.Record) error {
		return chats.VacateAgent(agent.Id)
	}))
	// Again inside the transaction, or two requests could delete the last two workspaces.
	a.OnRecordDeleteExecute(chat.Workspaces).BindFunc(func(e *core.RecordEvent) error {
		return inTransaction(e, func() error { return before(a, (*chat.Store).VacateWorkspace)(e) })
	})
}

// bindUserDeletes ends all of a user's access in one short transaction, and then deletes what they owned.
func bindUserDeletes(a *app.App) {
	a.OnRecordDeleteExecute(chat.Users).Bind(&hook.Handler[*core.RecordEvent]{
		Priority: 98, // just ahead of PocketBase's cascade, which has to wait
		Func: func(e *core.RecordEvent) error {
			if chat.IsUserCascade(e.Context) {
				return e.Next()
			}
			remove := func(tx *chat.Store) error { return removeUser(tx, e.Record.Id) }
			return apiError(a.Chats.In(e.App).Transact(remove))
		},
	})
	a.OnRecordAfterDeleteSuccess(chat.Users).Bind(&hook.Handler[*core.RecordEvent]{
		Priority: 1000, // after the hooks that end the user's streams
		Func: func(e *core.RecordEvent) error {
			// The user is gone whatever happens here, and a failure is tried again within a minute.
			err := a.Await(func(ctx context.Context) error { return a.Chats.FinishUserDelete(ctx, e.Record.Id) })
			if err != nil {
				a.Logger().Warn("A deleted user's chats are not yet deleted", "error", err)
			}
			return e.Next()
		},
	})
	a.OnRecordCreate(chat.Users).BindFunc(thenInTransaction(a, func(tx *chat.Store, user *core.Record) error {
		pending, err := tx.IsPendingDelete(chat.Users, user.Id)
		if pending {
			return apiError(chat.Invalid("id", "a user with this id is still being deleted; try again in a moment"))
		}
		return err
	}))
}

func removeUser(tx *chat.Store, id string) error {
	// Read again, since the user may have become the last owner after the request began.
	user, err := tx.App().FindRecordById(chat.Users, id)
	if errors.Is(err, sql.ErrNoRows) {
		return nil
	}
	if err != nil {
		return err
	}
	if err := account.CheckOwnerRemains(tx.App(), user); err != nil {
		return err
	}
	// A bot admits a linked person without looking the user up.
	if _, err := tx.App().DB().Delete(channel.People, dbx.HashExp{"user": id}).Execute(); err != nil {
		return err
	}
	return tx.BeginUserDelete(user)
}
