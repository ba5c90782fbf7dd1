package hooks

import (
	"github.com/pocketbase/pocketbase/core"

	"github.com/chatkeep/chatkeep/app"
	"github.com/chatkeep/chatkeep/app/chat"
)

// bindFairness lines up a member's writes that PocketBase makes itself. The store lines up those to chats.
func bindFairness(a *app.App) {
	waitForTurn := func(e *core.RecordRequestEvent) error {
		// A batch holds the writer already, which the request ahead in the line may be waiting for.
		if e.Auth == nil || e.App.IsTransactional() {
			return e.Next()
		}
		defer a.Writes.Enter("records of " + e.Auth.Id)(0)
		return e.Next()
	}
	a.OnRecordCreateRequest(chat.Workspaces).BindFunc(waitForTurn)
	a.OnRecordUpdateRequest(chat.Workspaces, chat.Users).BindFunc(waitForTurn)
	a.OnRecordDeleteRequest(chat.Workspaces, chat.Sessions, chat.Feedback).BindFunc(waitForTurn)
}
