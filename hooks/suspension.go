package hooks

import (
	"github.com/pocketbase/pocketbase/core"

	"github.com/chatkeep/chatkeep/app"
	"github.com/chatkeep/chatkeep/app/access"
	"github.com/chatkeep/chatkeep/hooks/httpx"
)

// bindSuspension ends a suspended user's logins and replies, and gives them no new login by any method.
func bindSuspension(a *app.App) {
	a.OnRecordUpdate(access.Users).BindFunc(func(e *core.RecordEvent) error {
		if access.AsUser(e.Record).IsBeingSuspended() {
			e.Record.RefreshTokenKey()
		}
		return e.Next()
	})
	a.OnRecordAfterUpdateSuccess(access.Users).BindFunc(afterCommit(func(user *core.Record) {
		if access.AsUser(user).IsBeingSuspended() {
			a.Team.EndLogins(user.Id)
			a.Replies.StopFor(user.Id)
		}
	}))
	a.OnRecordAuthRequest(access.Users).BindFunc(func(e *core.RecordAuthRequestEvent) error {
		if access.AsUser(e.Record).Suspended() {
			return httpx.APIError(access.ErrSuspended)
		}
		return e.Next()
	})
}
