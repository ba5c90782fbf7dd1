package hooks

import (
	"sync"

	"github.com/pocketbase/pocketbase/core"
	"github.com/pocketbase/pocketbase/tools/hook"

	"github.com/chatkeep/chatkeep/app"
	"github.com/chatkeep/chatkeep/app/audit"
)

// bindAuditedWrites records the collection API's writes to audit.Collections, each in the write's own transaction.
func bindAuditedWrites(a *app.App) {
	// Only a request knows who writes, and only the write has a transaction. The record is common to both.
	var logins sync.Map
	noteLogin := func(e *core.RecordRequestEvent) error {
		logins.Store(e.Record, e.Auth)
		defer logins.Delete(e.Record)
		return e.Next()
	}
	a.OnRecordCreateRequest(audit.Collections...).BindFunc(noteLogin)
	a.OnRecordUpdateRequest(audit.Collections...).BindFunc(noteLogin)
	a.OnRecordDeleteRequest(audit.Collections...).BindFunc(noteLogin)

	record := func(verb string) *hook.Handler[*core.RecordEvent] {
		return &hook.Handler[*core.RecordEvent]{
			Priority: 50, // after the hooks that complete a record, and ahead of the one that deletes a user
			Func: func(e *core.RecordEvent) error {
				login, isRequested := logins.LoadAndDelete(e.Record)
				if !isRequested {
					return e.Next()
				}
				return inTransaction(beforeWrite(func(tx core.App, written *core.Record) error {
					return audit.RecordWrite(tx, login.(*core.Record), verb, written)
				}))(e)
			},
		}
	}
	a.OnRecordCreateExecute(audit.Collections...).Bind(record(audit.Create))
	a.OnRecordUpdateExecute(audit.Collections...).Bind(record(audit.Update))
	a.OnRecordDeleteExecute(audit.Collections...).Bind(record(audit.Delete))
}
