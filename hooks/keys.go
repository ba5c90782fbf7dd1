package hooks

import (
	"github.com/pocketbase/pocketbase/core"

	"github.com/chatkeep/chatkeep/app"
	"github.com/chatkeep/chatkeep/app/access"
)

// bindKeys ends the requests and streams that are open under a key, once it no longer allows them.
func bindKeys(a *app.App) {
	end := func(endOpen func(record *core.Record)) recordHook {
		return afterCommit(func(record *core.Record) {
			endOpen(record)
			a.LoginChanges.Add(1)
		})
	}
	endKey := end(func(key *core.Record) { a.Keys.EndKey(key.Id) })
	a.OnRecordAfterUpdateSuccess(access.Keys).BindFunc(endKey) // by a superuser
	a.OnRecordAfterDeleteSuccess(access.Keys).BindFunc(endKey)

	endUser := end(func(user *core.Record) { a.Keys.EndUser(user.Id) })
	a.OnRecordAfterDeleteSuccess(access.Users, access.Visitors).BindFunc(endUser)
	a.OnRecordAfterUpdateSuccess(access.Users).BindFunc(end(func(record *core.Record) {
		switch user := access.AsUser(record); {
		case user.IsBeingSuspended():
			a.Keys.EndUser(user.Id)
		case user.Stored().Actor().IsAdmin() && !user.Actor().IsAdmin():
			a.Keys.EndVisitorsOf(user.Id)
		}
	}))
}
