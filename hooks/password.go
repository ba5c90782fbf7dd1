package hooks

import (
	"github.com/pocketbase/pocketbase/core"

	"github.com/chatkeep/chatkeep/app"
	"github.com/chatkeep/chatkeep/app/channel"
	"github.com/chatkeep/chatkeep/app/chat"
	"github.com/chatkeep/chatkeep/app/share"
)

// bindPasswordChange ends the lasting access that someone could have set up with the
// old password, whoever changes it. Logins, with their streams and download tickets, end
// because PocketBase renews the user's token key. Share links stay: they show nothing new.
func bindPasswordChange(a *app.App) {
	endAccess := thenInTransaction(a, func(tx *chat.Store, user *core.Record) error {
		if err := share.RevokeFeeds(tx, user.Id); err != nil {
			return err
		}
		return channel.UnlinkAll(tx, user.Id)
	})
	a.OnRecordUpdate(chat.Users).BindFunc(func(e *core.RecordEvent) error {
		const hash = core.FieldNamePassword + ":hash"
		if e.Record.GetString(hash) == e.Record.Original().GetString(hash) {
			return e.Next()
		}
		return endAccess(e)
	})
}
