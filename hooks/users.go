package hooks

import (
	"github.com/pocketbase/pocketbase/core"

	"github.com/chatkeep/chatkeep/app"
	"github.com/chatkeep/chatkeep/app/account"
	"github.com/chatkeep/chatkeep/app/chat"
)

// bindUsers guards users' roles, and gives each user a workspace of their own.
func bindUsers(a *app.App) {
	bindSettings(a)
	bindAccount(a)

	checkChange := func(e *core.RecordRequestEvent) error {
		if err := account.CheckChange(chat.ActorOf(e.Auth), e.Record); err != nil {
			return apiError(err)
		}
		return e.Next()
	}
	a.OnRecordCreateRequest(chat.Users).BindFunc(checkChange)
	a.OnRecordUpdateRequest(chat.Users).BindFunc(checkChange)

	defaultRole := before(a, func(_ *chat.Store, user *core.Record) error {
		user.Set("role", account.Role(user))
		return nil
	})
	a.OnRecordCreate(chat.Users).BindFunc(defaultRole)
	a.OnRecordUpdate(chat.Users).BindFunc(defaultRole)

	a.OnRecordCreate(chat.Users).BindFunc(thenInTransaction(a, func(tx *chat.Store, user *core.Record) error {
		return tx.AddFirstWorkspace(user.Id)
	}))
	a.OnRecordUpdate(chat.Users).BindFunc(thenInTransaction(a, func(tx *chat.Store, user *core.Record) error {
		if account.Role(user) == chat.Owner {
			return nil
		}
		return apiError(account.CheckOwnerRemains(tx.App(), user))
	}))

	noteChange := after(func(*core.Record) { a.LoginChanges.Add(1) })
	a.OnRecordAfterUpdateSuccess(chat.Users, core.CollectionNameSuperusers).BindFunc(noteChange)
	a.OnRecordAfterDeleteSuccess(chat.Users, core.CollectionNameSuperusers).BindFunc(noteChange)

	a.OnRecordEnrich(chat.Users).BindFunc(func(e *core.RecordEnrichEvent) error {
		if chat.ActorOf(e.RequestInfo.Auth).IsAdmin() {
			e.Record.IgnoreEmailVisibility(true)
		}
		return e.Next()
	})

	a.OnRecordCreateRequest(chat.Workspaces).BindFunc(func(e *core.RecordRequestEvent) error {
		if !e.HasSuperuserAuth() {
			e.Record.Set("owner", e.Auth.Id)
		}
		return e.Next()
	})
	// Not even a superuser can hand one over: its chats would stay behind.
	a.OnRecordUpdateRequest(chat.Workspaces).BindFunc(func(e *core.RecordRequestEvent) error {
		e.Record.Set("owner", e.Record.Original().Get("owner"))
		return e.Next()
	})
}
