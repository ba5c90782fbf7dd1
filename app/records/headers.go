package records

import (
	"maps"
	"slices"
	"strings"

	"github.com/pocketbase/pocketbase/core"
	"golang.org/x/net/http/httpguts"

	"github.com/chatkeep/chatkeep/app/problem"
)

// This file is for records that have a url, write-only headers to send there, and their headerNames.

// SameURL overlooks spaces around an address, and its final slashes.
func SameURL(a, b string) bool {
	return strings.TrimRight(strings.TrimSpace(a), "/") == strings.TrimRight(strings.TrimSpace(b), "/")
}

// HasHeaders reports whether a record has any, valid or not.
func HasHeaders(record *core.Record) bool {
	headers, err := JSON[map[string]string](record, "headers")
	return err != nil || len(headers) > 0
}

// TakeHeaders sets the headers from a request's body. If that has none they
// stay, unless the URL changes, which would be a way to read them.
func TakeHeaders(record *core.Record, body Fields) error {
	// The admin UI cannot read the headers either, and sends them back as null or empty.
	if given := body["headers"]; given != nil && given != "" && given != "null" {
		record.Set("headers", given)
		return nil
	}
	stored := record.Original()
	if HasHeaders(stored) && !SameURL(record.GetString("url"), stored.GetString("url")) {
		return problem.Invalid("headers", "enter the headers again to use them with another URL, or remove them")
	}
	record.SetRaw("headers", stored.GetRaw("headers"))
	return nil
}

// PrepareHeaders checks the headers of a record that is about to be saved, and lists their names.
func PrepareHeaders(record *core.Record) error {
	headers, err := JSON[map[string]string](record, "headers")
	if err != nil {
		return problem.Invalid("headers", "headers must be a JSON object of names and text values")
	}
	record.Set("headerNames", JSONList(slices.Sorted(maps.Keys(headers))))
	return CheckHeaders(headers)
}

// CheckHeaders refuses a name or a value that cannot be sent.
func CheckHeaders(headers map[string]string) error {
	for name, value := range headers {
		if !httpguts.ValidHeaderFieldName(name) || !httpguts.ValidHeaderFieldValue(value) {
			return problem.Invalid("headers", "the header %q is not valid in HTTP", name)
		}
	}
	return nil
}
