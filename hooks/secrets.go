package hooks

import (
	"github.com/pocketbase/pocketbase/core"

	"github.com/chatkeep/chatkeep/app"
	"github.com/chatkeep/chatkeep/app/records"
	"github.com/chatkeep/chatkeep/hooks/httpx"
)

// bindSecrets lets admins write hidden fields, through set, and nobody read them.
// The fields are secrets for the record's URL.
func bindSecrets(a *app.App, collection string, fields []string, set func(*core.Record, records.Fields) error) {
	// PocketBase drops a hidden field from the writes of all but superusers.
	onSaveRequest(a, collection, checkRequest(func(e *core.RecordRequestEvent) error {
		body := records.Fields{} // a form cannot be read into a nil map
		if err := httpx.BindBody(e.RequestEvent, &body); err != nil {
			return err
		}
		return set(e.Record, body)
	}))

	checkRace := func(tx core.App, record *core.Record) error { return records.CheckSecretsRace(tx, record, fields) }
	a.OnRecordUpdateExecute(collection).BindFunc(inTransaction(beforeWrite(checkRace)))

	// PocketBase shows hidden fields to superusers, in the last step of this hook.
	a.OnRecordEnrich(collection).BindFunc(func(e *core.RecordEnrichEvent) error {
		defer e.Record.Hide(fields...)
		return e.Next()
	})
}
