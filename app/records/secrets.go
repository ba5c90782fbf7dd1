package records

import (
	"fmt"

	"github.com/pocketbase/pocketbase/core"

	"github.com/chatkeep/chatkeep/app/problem"
)

// CheckSecretsRace refuses an update that another has overtaken, if between them they
// could pair one's URL with the other's secrets. It belongs in the update's transaction.
func CheckSecretsRace(tx core.App, record *core.Record, secrets []string) error {
	fields, read := append([]string{"url"}, secrets...), record.Original()
	if len(Changed(record, read, fields...)) == 0 {
		return nil
	}
	current, err := tx.FindRecordById(record.Collection(), record.Id)
	if err != nil {
		return fmt.Errorf("read the record again: %w", err)
	}
	if len(Changed(current, read, fields...)) > 0 {
		return problem.Invalid("url",
			"someone has just changed the URL or its credentials; look at them and save again")
	}
	return nil
}
