package records

import (
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/pocketbase/dbx"
	"github.com/pocketbase/pocketbase/core"
	"github.com/pocketbase/pocketbase/tools/list"
	"github.com/pocketbase/pocketbase/tools/types"

	"github.com/chatkeep/chatkeep/app/problem"
)

// Fields is a JSON object, such as the body of a request.
type Fields = map[string]any

// JSON decodes a JSON field. An unset one gives the zero value.
func JSON[T any](record *core.Record, field string) (value T, err error) {
	if record.GetString(field) == "" {
		return value, nil
	}
	err = record.UnmarshalJSONField(field, &value)
	return value, err
}

// Changed lists those of the fields in which two versions of a record differ.
func Changed(a, b *core.Record, fields ...string) []string {
	return slices.DeleteFunc(slices.Clone(fields), func(field string) bool {
		return a.GetString(field) == b.GetString(field)
	})
}

// TrimNames trims those of a record's fields that have changed, and refuses one that holds
// nothing but white space. Whether a field may be empty is its collection's to say.
func TrimNames(record *core.Record, fields ...string) error {
	for _, field := range Changed(record, record.Original(), fields...) {
		typed := record.GetString(field)
		trimmed := Trim(typed)
		if trimmed == "" && typed != "" {
			return problem.Invalid(field, "this cannot be only spaces")
		}
		record.Set(field, trimmed)
	}
	return nil
}

// Trim also removes the spaces of no width that come along when text is copied from a page.
func Trim(name string) string {
	return strings.TrimFunc(name, func(r rune) bool {
		return unicode.IsSpace(r) || r == '\u200b' || r == '\u2060' || r == '\ufeff'
	})
}

// In is the condition that a column holds one of the values.
func In(column string, values []string) dbx.Expression {
	return dbx.In(column, list.ToInterfaceSlice(values)...)
}

// JSONList turns values into one SQL parameter, for json_each.
func JSONList(values []string) types.JSONArray[string] { return values }

// Date converts a time, which unlike a text cannot fail.
func Date(t time.Time) types.DateTime {
	date, _ := types.ParseDateTime(t)
	return date
}
