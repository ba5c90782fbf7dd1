package hooks

import (
	"github.com/pocketbase/pocketbase/core"

	"github.com/chatkeep/chatkeep/app"
	"github.com/chatkeep/chatkeep/app/chat"
)

// bindExpiry shows each quick chat's deadline.
func bindExpiry(a *app.App) {
	a.OnRecordEnrich(chat.Sessions).BindFunc(func(e *core.RecordEnrichEvent) error {
		a.Chats.ShowExpiry(chat.AsSession(e.Record))
		return e.Next()
	})
}
