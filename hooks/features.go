package hooks

import (
	"github.com/pocketbase/pocketbase/core"

	"github.com/chatkeep/chatkeep/app"
	"github.com/chatkeep/chatkeep/app/access"
	"github.com/chatkeep/chatkeep/app/agent"
	"github.com/chatkeep/chatkeep/app/bots"
	"github.com/chatkeep/chatkeep/app/chat"
	"github.com/chatkeep/chatkeep/app/ingest"
	"github.com/chatkeep/chatkeep/app/insight"
	"github.com/chatkeep/chatkeep/app/records"
)

// bindExpiry shows each quick chat's deadline.
func bindExpiry(a *app.App) {
	a.OnRecordEnrich(chat.Sessions).BindFunc(func(e *core.RecordEnrichEvent) error {
		a.Chats.ShowExpiry(chat.AsSession(e.Record))
		return e.Next()
	})
}

// bindInsights notes when the agent that writes insights is deleted or loses its provider.
func bindInsights(a *app.App) {
	onAgentDelete(a, insight.NoteAgentLost)
	a.OnRecordUpdateExecute(agent.Agents).BindFunc(afterWrite(func(tx core.App, record *core.Record) error {
		updated := agent.AsAgent(record)
		if updated.Provider() != "" {
			return nil
		}
		return insight.NoteAgentLost(tx, updated.Stored())
	}))
}

// bindIngest gives users the chats that outside agents have reported for them, and keeps
// a sync from bringing back what was deleted.
func bindIngest(a *app.App) {
	onSave(a, access.Users, afterWrite(func(tx core.App, user *core.Record) error {
		return a.Ingest.Claim(tx, access.AsUser(user))
	}))
	a.OnRecordDeleteExecute(chat.Sessions).BindFunc(afterWrite(func(tx core.App, session *core.Record) error {
		return a.Ingest.AddChatTombstones(tx, chat.AsSession(session))
	}))
	a.OnRecordDeleteRequest(chat.Messages).BindFunc(checkRequest(func(e *core.RecordRequestEvent) error {
		return a.Ingest.AddMessageTombstone(e.App, chat.AsMessage(e.Record))
	}))
	a.OnRecordDeleteExecute(agent.Agents).BindFunc(afterWrite(func(tx core.App, deleted *core.Record) error {
		return ingest.RevokeKey(tx, deleted.Id)
	}))
}

// bindBots keeps the bots' tokens secret, and the running bots as admins have set them up.
func bindBots(a *app.App) {
	onSave(a, bots.Bots, beforeWrite(func(_ core.App, bot *core.Record) error {
		return bots.PrepareBot(bots.AsBot(bot))
	}))
	onAnyCommit(a, a.Bots.Reload, bots.Bots)
	bindSecrets(a, bots.Bots, bots.Secrets, func(record *core.Record, body records.Fields) error {
		bot := bots.AsBot(record)
		bots.NoteAgentChoice(bot, body)
		return bots.SetSecrets(bot, body)
	})
	onAgentDelete(a, func(tx core.App, deleted *agent.Agent) error { return bots.NoteAgentDeleted(tx, deleted.Id) })
}
