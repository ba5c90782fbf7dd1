package hooks

import (
	"context"
	"errors"
	"net/http"

	"github.com/pocketbase/pocketbase/core"
	"github.com/pocketbase/pocketbase/tools/hook"
	"github.com/pocketbase/pocketbase/tools/router"

	"github.com/chatkeep/chatkeep/app"
	"github.com/chatkeep/chatkeep/app/access"
	"github.com/chatkeep/chatkeep/app/agent"
	"github.com/chatkeep/chatkeep/app/chat"
	"github.com/chatkeep/chatkeep/app/problem"
	"github.com/chatkeep/chatkeep/hooks/httpx"
)

// Deletes are hooked on the records rather than on the requests, so that users, the sweep of
// quick chats, the admin UI and cascades all go through the same steps.

func bindChatDeletes(a *app.App) {
	a.OnRecordDeleteRequest(chat.Sessions).BindFunc(checkRequest(func(e *core.RecordRequestEvent) error {
		return access.ActorOf(e.Auth).CheckRemove(chat.AsSession(e.Record).Access())
	}))
	a.OnRecordDeleteRequest(chat.Sessions).BindFunc(checkRequest(noteDeleteCondition))
	a.OnRecordDeleteExecute(chat.Sessions).BindFunc(inTransaction(beforeWrite(func(tx core.App, r *core.Record) error {
		return checkDeleteCondition(a.Chats.In(tx), r)
	})))
	a.OnRecordDeleteExecute(chat.Sessions).BindFunc(afterWrite(func(tx core.App, session *core.Record) error {
		return a.Chats.In(tx).MarkDeleted(session.Id)
	}))
	a.OnRecordDeleteExecute(chat.Messages, chat.Tasks).BindFunc(inTransaction(func(e *core.RecordEvent) error {
		return a.Chats.In(e.App).RemoveNode(e.Record, e.Next)
	}))
}

// unlessUsedAfter lets a delete that has waited in an outbox lapse if the chat was used meanwhile.
const unlessUsedAfter = "unlessUsedAfter"

// noteDeleteCondition leaves the check to the delete's own transaction. One that began
// here would also hold the writer while PocketBase prepares the subscribers' events.
func noteDeleteCondition(e *core.RecordRequestEvent) error {
	query := httpx.ParamsOf(e.RequestEvent)
	e.Record.SetRaw(unlessUsedAfter, query.Date(unlessUsedAfter))
	return query.Err()
}

func checkDeleteCondition(chats *chat.Store, session *core.Record) error {
	after := session.GetDateTime(unlessUsedAfter)
	if after.IsZero() {
		return nil
	}
	err := chats.CheckUnused(session.Id, after)
	if errors.Is(err, chat.ErrUsedSince) {
		return router.NewApiError(http.StatusConflict, err.Error(), nil)
	}
	return err
}

// bindBatchedDeletes deals with the chats of a workspace, a folder or an agent in batches,
// which leaves little to PocketBase's cascade.
func bindBatchedDeletes(a *app.App) {
	batched := []string{chat.Workspaces, chat.Folders, agent.Agents}
	a.OnRecordDelete(batched...).BindFunc(func(e *core.RecordEvent) error {
		chats := a.Chats.In(e.App)
		if err := chats.AddPendingDelete(e.Record); err != nil {
			return err
		}
		err := e.Next()
		if err != nil && e.Context.Err() == nil {
			// A delete that was refused must not happen later. Should this fail too, it is refused again.
			if err := chats.RemovePendingDelete(e.Record.Collection().Name, e.Record.Id); err != nil {
				a.Logger().Warn("A refused delete is still listed as pending", "error", err)
			}
		}
		return err
	})

	a.OnRecordDeleteExecute(batched...).BindFunc(afterWrite(func(tx core.App, r *core.Record) error {
		return a.Chats.In(tx).RemovePendingDelete(r.Collection().Name, r.Id)
	}))
	a.OnRecordDelete(agent.Agents).BindFunc(beforeWrite(func(tx core.App, deleted *core.Record) error {
		return a.Chats.In(tx).DetachAgent(deleted.Id)
	}))

	emptyWorkspace := beforeWrite(func(tx core.App, workspace *core.Record) error {
		return a.Chats.In(tx).EmptyWorkspace(chat.AsWorkspace(workspace))
	})
	a.OnRecordDelete(chat.Workspaces).BindFunc(emptyWorkspace)
	// It runs again inside the transaction, or two requests could delete the last two workspaces.
	a.OnRecordDeleteExecute(chat.Workspaces).BindFunc(inTransaction(emptyWorkspace))
}

// bindUserDeletes ends all of a user's access in one short transaction, and then deletes what they owned.
func bindUserDeletes(a *app.App) {
	a.OnRecordDeleteExecute(access.Users).Bind(&hook.Handler[*core.RecordEvent]{
		Priority: 98, // just ahead of PocketBase's cascade, which has to wait
		Func: func(e *core.RecordEvent) error {
			if chat.IsUserCascade(e.Context) {
				return e.Next()
			}
			return httpx.APIError(a.BeginUserDelete(e.App, e.Record.Id))
		},
	})
	a.OnRecordAfterDeleteSuccess(access.Users).Bind(&hook.Handler[*core.RecordEvent]{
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

	a.OnRecordCreate(access.Users).BindFunc(afterWrite(func(tx core.App, user *core.Record) error {
		pending, err := a.Chats.In(tx).IsPendingDelete(access.Users, user.Id)
		if pending {
			const reason = "a user with this id is still being deleted; try again in a moment"
			return httpx.APIError(problem.Invalid("id", reason))
		}
		return err
	}))
}
