package hooks

import (
	"github.com/pocketbase/pocketbase/core"

	"github.com/chatkeep/chatkeep/app"
	"github.com/chatkeep/chatkeep/app/access"
	"github.com/chatkeep/chatkeep/app/agent"
	"github.com/chatkeep/chatkeep/app/tool/mcp"
)

// bindTools keeps tool servers' secrets, and their connections, agents and sign-ins in step with their records.
func bindTools(a *app.App) {
	a.OnRecordUpdateRequest(mcp.Servers).BindFunc(func(e *core.RecordRequestEvent) error {
		e.Record.IgnoreUnchangedFields(true) // a listing may write to the record meanwhile
		return e.Next()
	})
	bindSecrets(a, mcp.Servers, mcp.Secrets, mcp.ApplyRequest)
	onSave(a, mcp.Servers, beforeWrite(mcp.Prepare))
	a.OnRecordDeleteRequest(mcp.Servers).BindFunc(checkRequest(func(e *core.RecordRequestEvent) error {
		return a.ToolServers.CheckDelete(mcp.AsRecord(e.Record))
	}))

	a.OnRecordUpdateExecute(mcp.Servers).BindFunc(inTransaction(beforeWrite(mcp.ForgetMoved)))
	a.OnRecordDeleteExecute(mcp.Servers).BindFunc(afterWrite(mcp.ForgetServer))
	a.OnRecordDeleteExecute(access.Users).BindFunc(afterWrite(mcp.ForgetUser))

	onAnyCommit(a, a.Live.ResyncAdmins, mcp.Servers)
	follow := afterCommit(func(record *core.Record) {
		if err := a.ToolServers.Follow(mcp.AsRecord(record)); err != nil {
			a.Logger().Error("A change to a tool server has not taken effect", "error", err)
		}
	})
	a.OnRecordAfterCreateSuccess(mcp.Servers).BindFunc(follow)
	a.OnRecordAfterUpdateSuccess(mcp.Servers).BindFunc(follow)
	a.OnRecordAfterDeleteSuccess(mcp.Servers).BindFunc(follow)

	onSave(a, agent.Agents, beforeWrite(func(tx core.App, record *core.Record) error {
		return mcp.CheckAgent(tx, a.Tools, agent.AsAgent(record))
	}))

	// This comes after the runner has stopped, and before the database closes.
	a.OnTerminate().BindFunc(func(e *core.TerminateEvent) error {
		a.ToolServers.Stop()
		return e.Next()
	})
}
