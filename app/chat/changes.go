package chat

import (
	"fmt"
	"slices"

	"github.com/pocketbase/pocketbase/core"
)

// ChangedFields lists those of the fields in which two versions of a record differ.
func ChangedFields(a, b *core.Record, fields ...string) []string {
	return slices.DeleteFunc(slices.Clone(fields), func(field string) bool {
		return a.GetString(field) == b.GetString(field)
	})
}

// CheckSecretsRace refuses an update that another has overtaken, if between them they
// could pair one's URL with the other's secrets. It belongs in the update's transaction.
func (s *Store) CheckSecretsRace(record *core.Record, secrets []string) error {
	fields, read := append([]string{"url"}, secrets...), record.Original()
	if len(ChangedFields(record, read, fields...)) == 0 {
		return nil
	}
	current, err := s.find(record.Collection().Name, record.Id)
	if err != nil {
		return fmt.Errorf("read the record again: %w", err)
	}
	if len(ChangedFields(current, read, fields...)) > 0 {
		return Invalid("url", "someone has just changed the URL or its credentials; look at them and save again")
	}
	return nil
}
