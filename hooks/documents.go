package hooks

import (
	"github.com/pocketbase/pocketbase/core"

	"github.com/chatkeep/chatkeep/app"
	"github.com/chatkeep/chatkeep/app/access"
	"github.com/chatkeep/chatkeep/app/document"
	"github.com/chatkeep/chatkeep/app/problem"
	"github.com/chatkeep/chatkeep/hooks/httpx"
)

// bindDocuments checks the writes to libraries. Triggers queue the files, and drop the texts of deleted ones.
func bindDocuments(a *app.App) {
	a.OnRecordCreateRequest(document.Documents).BindFunc(checkRequest(func(e *core.RecordRequestEvent) error {
		return document.PrepareNew(e.App, access.ActorOf(e.Auth), document.AsDocument(e.Record))
	}))
	a.OnRecordUpdateRequest(document.Documents).BindFunc(checkRequest(func(e *core.RecordRequestEvent) error {
		return document.PrepareChange(document.AsDocument(e.Record))
	}))

	// Enriching comes before a record is viewed, expanded or sent to a topic, and a refusal stops all three.
	a.OnRecordEnrich(document.Documents).BindFunc(func(e *core.RecordEnrichEvent) error {
		if !access.ActorOf(e.RequestInfo.Auth).IsWithinLimit(e.Record) {
			return httpx.APIError(problem.ErrNotFound)
		}
		return e.Next()
	})

	// These have a line of their own, so that a thousand uploads do not hold up the same user's other writes.
	waitForTurn := waitInLine(a, "documents of ")
	onSaveRequest(a, document.Documents, waitForTurn)
	a.OnRecordDeleteRequest(document.Documents).BindFunc(waitForTurn)
	// In that line, a user has one replacement read at a time.
	a.OnRecordUpdateRequest(document.Documents).BindFunc(checkRequest(func(e *core.RecordRequestEvent) error {
		return a.Documents.CheckReplacement(e.Request.Context(), e.App, document.AsDocument(e.Record))
	}))

	noteUpload := beforeWrite(func(tx core.App, record *core.Record) error {
		return document.NoteUpload(tx, document.AsDocument(record))
	})
	a.OnRecordCreateExecute(document.Documents).BindFunc(noteUpload)
	a.OnRecordUpdateExecute(document.Documents).BindFunc(noteUpload)

	wake := afterCommit(func(record *core.Record) {
		if document.AsDocument(record).Status() == document.Queued {
			a.Documents.Wake()
		}
	})
	a.OnRecordAfterCreateSuccess(document.Documents).BindFunc(wake)
	a.OnRecordAfterUpdateSuccess(document.Documents).BindFunc(wake)
}
