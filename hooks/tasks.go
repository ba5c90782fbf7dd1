package hooks

import (
	"github.com/pocketbase/pocketbase/core"

	"github.com/chatkeep/chatkeep/app"
	"github.com/chatkeep/chatkeep/app/chat"
)

// bindTasks runs every task that is committed, wakes one whose call is decided, and stops one that is deleted.
func bindTasks(a *app.App) {
	begin := func(task *core.Record) { a.Replies.Begin(task.Id) }
	abandon := func(task *core.Record) { a.Replies.Abandon(chat.AsTask(task)) }
	a.OnRecordAfterCreateSuccess(chat.Tasks).BindFunc(afterCommit(begin))
	a.OnRecordAfterDeleteSuccess(chat.Tasks).BindFunc(afterCommit(abandon))

	callChanged := afterCommit(func(call *core.Record) { a.Replies.CallChanged(chat.AsToolCall(call)) })
	a.OnRecordAfterCreateSuccess(chat.ToolCalls).BindFunc(callChanged)
	a.OnRecordAfterUpdateSuccess(chat.ToolCalls).BindFunc(callChanged)

	// Not even a superuser's form may pass by the transactions that keep a call from running twice.
	refuse := func(e *core.RecordRequestEvent) error {
		return e.BadRequestError("Only the server changes a tool call; decide on it, or stop its reply.", nil)
	}
	onSaveRequest(a, chat.ToolCalls, refuse)
	a.OnRecordDeleteRequest(chat.ToolCalls).BindFunc(refuse)
}
