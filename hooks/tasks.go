package hooks

import (
	"github.com/pocketbase/pocketbase/core"

	"github.com/chatkeep/chatkeep/app"
	"github.com/chatkeep/chatkeep/app/chat"
)

// bindTasks runs every task that is committed, and stops one that is deleted.
func bindTasks(a *app.App) {
	begin := func(task *core.Record) { a.Replies.Begin(task.Id) }
	abandon := func(task *core.Record) { a.Replies.Abandon(task.Id) }
	a.OnRecordAfterCreateSuccess(chat.Tasks).BindFunc(afterCommit(begin))
	a.OnRecordAfterDeleteSuccess(chat.Tasks).BindFunc(afterCommit(abandon))
}
