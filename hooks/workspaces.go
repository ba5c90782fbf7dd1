package hooks

import (
	"github.com/pocketbase/pocketbase/core"

	"github.com/chatkeep/chatkeep/app"
	"github.com/chatkeep/chatkeep/app/chat"
)

// bindWorkspaces keeps each workspace with the user who made it.
func bindWorkspaces(a *app.App) {
	a.OnRecordCreateRequest(chat.Workspaces).BindFunc(func(e *core.RecordRequestEvent) error {
		if !e.HasSuperuserAuth() {
			chat.AsWorkspace(e.Record).SetOwner(e.Auth.Id)
		}
		return e.Next()
	})
	// Not even a superuser can hand one over, because its chats would stay behind.
	a.OnRecordUpdateRequest(chat.Workspaces).BindFunc(func(e *core.RecordRequestEvent) error {
		workspace := chat.AsWorkspace(e.Record)
		workspace.SetOwner(workspace.Stored().Owner())
		return e.Next()
	})
}
