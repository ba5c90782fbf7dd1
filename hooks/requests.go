package hooks

import (
	"github.com/pocketbase/pocketbase/core"

	"github.com/chatkeep/chatkeep/app"
	"github.com/chatkeep/chatkeep/app/access"
	"github.com/chatkeep/chatkeep/app/agent"
	"github.com/chatkeep/chatkeep/app/bots"
	"github.com/chatkeep/chatkeep/app/chat"
	"github.com/chatkeep/chatkeep/app/prompt"
	"github.com/chatkeep/chatkeep/app/records"
	"github.com/chatkeep/chatkeep/app/usage"
	"github.com/chatkeep/chatkeep/app/webhook"
)

// These hooks apply to the writes that PocketBase's collection API makes itself.

// bindPartialUpdates has an update write only the columns that it changes. PocketBase writes every column
// of a record that it read outside the transaction, so saving a profile could undo a change of role.
func bindPartialUpdates(a *app.App) {
	collections := []string{
		access.Users, chat.Workspaces, agent.Providers, agent.Agents, bots.Bots, bots.People, webhook.Webhooks,
		prompt.Prompts, access.Groups, usage.Budgets,
	}
	a.OnRecordUpdateRequest(collections...).BindFunc(func(e *core.RecordRequestEvent) error {
		e.Record.IgnoreUnchangedFields(true)
		return e.Next()
	})
}

// bindWriteQueue makes a member's writes wait for their turn. The store does that for writes to chats.
func bindWriteQueue(a *app.App) {
	waitForTurn := waitInLine(a, "records of ")
	a.OnRecordCreateRequest(chat.Workspaces).BindFunc(waitForTurn)
	a.OnRecordUpdateRequest(chat.Workspaces, access.Users).BindFunc(waitForTurn)
	a.OnRecordDeleteRequest(chat.Workspaces, chat.Folders, chat.Sessions, chat.FeedbackCollection).BindFunc(waitForTurn)
	for _, collection := range []string{agent.Agents, prompt.Prompts} {
		onSaveRequest(a, collection, waitForTurn)
		a.OnRecordDeleteRequest(collection).BindFunc(waitForTurn)
	}
}

// waitInLine has a request wait for the caller's earlier ones in the line with this prefix.
func waitInLine(a *app.App, prefix string) requestHook {
	return func(e *core.RecordRequestEvent) error {
		// A batch holds the writer already, which the request ahead in the queue may be waiting for.
		if e.Auth == nil || e.App.IsTransactional() {
			return e.Next()
		}
		leave := a.Writes.Enter(prefix + e.Auth.Id)
		defer leave(0)
		return e.Next()
	}
}

// typedNames are the names and ids that people type, by collection.
var typedNames = map[string][]string{
	access.Users:    {"name", "email", "externalId"},
	access.Groups:   {"name"},
	chat.Workspaces: {"name"},
	chat.Folders:    {"name"},
	agent.Providers: {"name"},
	agent.Agents:    {"name", "slug", "model"},
	bots.People:     {"name", "externalId"},
}

// bindNameTrimming takes the space off the ends of what is typed into the settings.
func bindNameTrimming(a *app.App) {
	for collection, fields := range typedNames {
		onSaveRequest(a, collection, checkRequest(func(e *core.RecordRequestEvent) error {
			return records.TrimNames(e.Record, fields...)
		}))
	}
}
