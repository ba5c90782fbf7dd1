package hooks

import (
	"github.com/pocketbase/pocketbase/core"

	"github.com/chatkeep/chatkeep/app"
	"github.com/chatkeep/chatkeep/app/access"
	"github.com/chatkeep/chatkeep/app/agent"
	"github.com/chatkeep/chatkeep/app/chat"
	"github.com/chatkeep/chatkeep/app/ingest"
)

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
