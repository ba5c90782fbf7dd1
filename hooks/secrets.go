package hooks

import (
	"github.com/pocketbase/pocketbase/core"

	"github.com/chatkeep/chatkeep/app"
	"github.com/chatkeep/chatkeep/app/chat"
)

// writeOnly lets admins write hidden fields, through set, and nobody read them.
// They are secrets for the record's URL.
func writeOnly(a *app.App, collection string, set func(record *core.Record, body chat.Fields) error, fields ...string) {
	// PocketBase drops a hidden field from the writes of all but superusers.
	copySecrets := func(e *core.RecordRequestEvent) error {
		body := chat.Fields{} // a form cannot be read into a nil map
		if err := bindBody(e.RequestEvent, &body); err != nil {
			return err
		}
		if err := set(e.Record, body); err != nil {
			return apiError(err)
		}
		return e.Next()
	}
	a.OnRecordCreateRequest(collection).BindFunc(copySecrets)
	a.OnRecordUpdateRequest(collection).BindFunc(copySecrets)

	checkRace := before(a, func(tx *chat.Store, record *core.Record) error { return tx.CheckSecretsRace(record, fields) })
	a.OnRecordUpdateExecute(collection).BindFunc(func(e *core.RecordEvent) error {
		return inTransaction(e, func() error { return checkRace(e) })
	})

	// It also shows hidden fields to superusers, in the last step of this hook.
	a.OnRecordEnrich(collection).BindFunc(func(e *core.RecordEnrichEvent) error {
		defer e.Record.Hide(fields...)
		return e.Next()
	})
}
