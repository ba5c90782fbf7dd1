package hooks

import (
	"github.com/pocketbase/pocketbase/core"

	"github.com/chatkeep/chatkeep/app"
	"github.com/chatkeep/chatkeep/app/agent"
	"github.com/chatkeep/chatkeep/hooks/httpx"
)

// These functions make PocketBase's handlers out of plain functions.

type (
	recordHook  = func(*core.RecordEvent) error
	requestHook = func(*core.RecordRequestEvent) error
	// recordFunc gets the app through which the record is written, which may be a transaction.
	recordFunc = func(tx core.App, record *core.Record) error
)

// beforeWrite runs fn and then, unless it fails, the write.
func beforeWrite(fn recordFunc) recordHook {
	return func(e *core.RecordEvent) error {
		if err := fn(e.App, e.Record); err != nil {
			return httpx.APIError(err)
		}
		return e.Next()
	}
}

// afterWrite lets the write happen and then runs fn, with both in one transaction.
func afterWrite(fn recordFunc) recordHook {
	return inTransaction(func(e *core.RecordEvent) error {
		if err := e.Next(); err != nil {
			return err
		}
		return fn(e.App, e.Record)
	})
}

// afterCommit tells fn of a write that has committed.
func afterCommit(fn func(record *core.Record)) recordHook {
	return func(e *core.RecordEvent) error {
		fn(e.Record)
		return e.Next()
	}
}

// inTransaction runs a handler with a transaction as the event's app.
func inTransaction(handler recordHook) recordHook {
	return func(e *core.RecordEvent) error {
		outer := e.App
		defer func() { e.App = outer }()
		return outer.RunInTransaction(func(tx core.App) error {
			e.App = tx
			return handler(e)
		})
	}
}

// checkRequest runs check and then, unless it fails, the rest of the request.
func checkRequest(check func(e *core.RecordRequestEvent) error) requestHook {
	return func(e *core.RecordRequestEvent) error {
		if err := check(e); err != nil {
			return httpx.APIError(err)
		}
		return e.Next()
	}
}

// onSave binds a handler to the creates and the updates in a collection.
func onSave(a *app.App, collection string, handler recordHook) {
	a.OnRecordCreate(collection).BindFunc(handler)
	a.OnRecordUpdate(collection).BindFunc(handler)
}

// onSaveRequest binds a handler to the requests that create or update a record of a collection.
func onSaveRequest(a *app.App, collection string, handler requestHook) {
	a.OnRecordCreateRequest(collection).BindFunc(handler)
	a.OnRecordUpdateRequest(collection).BindFunc(handler)
}

// onAnyCommit calls fn once a create, update or delete in the collections has committed.
func onAnyCommit(a *app.App, fn func(), collections ...string) {
	handler := afterCommit(func(*core.Record) { fn() })
	a.OnRecordAfterCreateSuccess(collections...).BindFunc(handler)
	a.OnRecordAfterUpdateSuccess(collections...).BindFunc(handler)
	a.OnRecordAfterDeleteSuccess(collections...).BindFunc(handler)
}

// onEachCommit is onAnyCommit for one collection, and tells fn of the record.
func onEachCommit(a *app.App, collection string, fn func(record *core.Record)) {
	a.OnRecordAfterCreateSuccess(collection).BindFunc(afterCommit(fn))
	a.OnRecordAfterUpdateSuccess(collection).BindFunc(afterCommit(fn))
	a.OnRecordAfterDeleteSuccess(collection).BindFunc(afterCommit(fn))
}

// onAgentDelete runs fn in the transaction that deletes an agent, while other records still point at it.
func onAgentDelete(a *app.App, fn func(tx core.App, deleted *agent.Agent) error) {
	a.OnRecordDeleteExecute(agent.Agents).BindFunc(inTransaction(func(e *core.RecordEvent) error {
		if err := fn(e.App, agent.AsAgent(e.Record)); err != nil {
			return err
		}
		return e.Next()
	}))
}
