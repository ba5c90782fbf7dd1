package hooks

import (
	"github.com/pocketbase/pocketbase/core"

	"github.com/chatkeep/chatkeep/app"
	"github.com/chatkeep/chatkeep/app/access"
	"github.com/chatkeep/chatkeep/app/agent"
)

// bindGroups keeps a change of a group from giving anyone access by accident.
func bindGroups(a *app.App) {
	a.OnRecordUpdate(access.Groups).BindFunc(inTransaction(beforeWrite(func(tx core.App, group *core.Record) error {
		return access.MergeMembers(tx, access.AsGroup(group))
	})))
	a.OnRecordDelete(access.Groups).BindFunc(inTransaction(beforeWrite(func(tx core.App, group *core.Record) error {
		return agent.CheckGroupDelete(tx, group.Id)
	})))
}
