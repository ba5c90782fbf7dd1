package hooks

import (
	"github.com/pocketbase/pocketbase/core"

	"github.com/chatkeep/chatkeep/app"
	"github.com/chatkeep/chatkeep/app/agent"
	"github.com/chatkeep/chatkeep/app/bots"
	"github.com/chatkeep/chatkeep/app/chat"
	"github.com/chatkeep/chatkeep/app/records"
)

// bindBots keeps the bots' tokens secret, and the running bots as admins have set them up.
// It wakes the replies that wait for approval.
func bindBots(a *app.App) {
	onSave(a, bots.Bots, beforeWrite(func(tx core.App, record *core.Record) error {
		bot := bots.AsBot(record)
		if err := agent.CheckShared(tx, bot.Agent(), "agent"); err != nil {
			return err
		}
		return bots.PrepareBot(bot)
	}))
	onAnyCommit(a, a.Bots.Reload, bots.Bots)
	bindSecrets(a, bots.Bots, bots.Secrets, func(record *core.Record, body records.Fields) error {
		bot := bots.AsBot(record)
		bots.NoteAgentChoice(bot, body)
		return bots.SetSecrets(bot, body)
	})
	a.OnRecordAfterUpdateSuccess(chat.ToolCalls).BindFunc(afterCommit(func(call *core.Record) {
		a.Bots.TaskChanged(chat.AsToolCall(call).Task())
	}))
	a.OnRecordAfterDeleteSuccess(chat.Tasks).BindFunc(afterCommit(func(task *core.Record) {
		a.Bots.TaskChanged(task.Id)
	}))
	onAgentDelete(a, func(tx core.App, deleted *agent.Agent) error { return bots.NoteAgentDeleted(tx, deleted.Id) })
}
