package hooks

import (
	"github.com/pocketbase/pocketbase/core"

	"github.com/chatkeep/chatkeep/app"
	"github.com/chatkeep/chatkeep/app/access"
	"github.com/chatkeep/chatkeep/app/prompt"
)

// bindPrompts checks saved prompts, and tells the open tabs of those who can see one.
func bindPrompts(a *app.App) {
	onSaveRequest(a, prompt.Prompts, checkRequest(func(e *core.RecordRequestEvent) error {
		return prompt.CheckRequest(e.App, access.ActorOf(e.Auth), prompt.AsPrompt(e.Record))
	}))
	onSave(a, prompt.Prompts, beforeWrite(func(tx core.App, record *core.Record) error {
		return prompt.Prepare(tx, prompt.AsPrompt(record))
	}))
	onEachCommit(a, prompt.Prompts, func(record *core.Record) {
		if changed := prompt.AsPrompt(record); changed.IsShared() || changed.Stored().IsShared() {
			a.Live.ResyncAll()
		} else {
			a.Live.Resync(changed.Owner())
		}
	})
}
