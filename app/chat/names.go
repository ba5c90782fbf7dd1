package chat

import (
	"strings"
	"unicode"

	"github.com/pocketbase/pocketbase/core"
)

// TrimNames trims those of a record's fields that have changed, and refuses one that holds
// nothing but white space. Whether a field may be empty is its collection's to say.
func TrimNames(record *core.Record, fields ...string) error {
	for _, field := range ChangedFields(record, record.Original(), fields...) {
		typed := record.GetString(field)
		trimmed := strings.TrimFunc(typed, isInvisible)
		if trimmed == "" && typed != "" {
			return Invalid(field, "this cannot be only spaces")
		}
		record.Set(field, trimmed)
	}
	return nil
}

// isInvisible includes the spaces of no width that come along when text is copied from a page.
func isInvisible(r rune) bool {
	return unicode.IsSpace(r) || r == '\u200b' || r == '\u2060' || r == '\ufeff'
}
