package hooks

import (
	"github.com/pocketbase/pocketbase/core"

	"github.com/chatkeep/chatkeep/app"
	"github.com/chatkeep/chatkeep/app/access"
	"github.com/chatkeep/chatkeep/app/agent"
	"github.com/chatkeep/chatkeep/app/bots"
	"github.com/chatkeep/chatkeep/app/chat"
	"github.com/chatkeep/chatkeep/app/live"
	"github.com/chatkeep/chatkeep/app/records"
)

// bindLiveUpdates tells open tabs of changes to chats and to the settings.
func bindLiveUpdates(a *app.App) {
	watched := []string{chat.Sessions, chat.Messages, chat.Tasks, chat.Workspaces, chat.Folders}
	publish := func(action string) func(*core.RecordEvent) error {
		return func(e *core.RecordEvent) error {
			a.Live.Publish(e.Context, action, e.Record)
			return e.Next()
		}
	}
	a.OnRecordAfterCreateSuccess(watched...).BindFunc(publish(live.Create))
	a.OnRecordAfterUpdateSuccess(watched...).BindFunc(publish(live.Update))
	a.OnRecordAfterDeleteSuccess(watched...).BindFunc(publish(live.Delete))

	// Deleting a provider updates its agents, so everyone hears of that too.
	onEachCommit(a, agent.Agents, func(record *core.Record) {
		if changed := agent.AsAgent(record); changed.IsOwn() {
			a.Live.Resync(changed.Owner())
		} else {
			a.Live.ResyncAll()
		}
	})
	onAnyCommit(a, a.Live.ResyncAdmins, agent.Providers, bots.Bots)

	resyncAdmins := func(user *core.Record) {
		if !access.ActorOf(user).IsVisitor() { // those are many, and in no list of users
			a.Live.ResyncAdmins()
		}
	}
	a.OnRecordAfterCreateSuccess(access.Users).BindFunc(afterCommit(resyncAdmins))
	a.OnRecordAfterDeleteSuccess(access.Users).BindFunc(afterCommit(resyncAdmins))
	// Most updates of a user only note their workspace, which concerns nobody else.
	a.OnRecordAfterUpdateSuccess(access.Users).BindFunc(afterCommit(func(user *core.Record) {
		if len(records.Changed(user, user.Original(), "name", "email", "role", "externalId", "suspended")) > 0 {
			resyncAdmins(user)
		}
		if len(records.Changed(user, user.Original(), "language")) > 0 {
			a.Live.Resync(user.Id) // the user's other devices change their language too
		}
	}))
}
