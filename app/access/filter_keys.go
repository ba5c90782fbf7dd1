package access

import (
	"github.com/ganigeorgiev/fexpr"
	"github.com/pocketbase/pocketbase/core"
	"github.com/pocketbase/pocketbase/tools/search"
)

// plainLinks are the text fields that hold another record's id, with that record's collection.
var plainLinks = map[string]string{"session": "sessions", "message": "messages"}

// keysOf returns the part of the caller's filter that may go ahead of the rule, so that an
// index serves it: comparisons with the ids of records. Every row that the filter passes meets it.
func (r Reader) keysOf(c *core.Collection) condition {
	filter := r.Request.Query[search.FilterQueryParam]
	if filter == "" || len(filter) > search.MaxFilterLength {
		return always
	}
	groups, err := fexpr.Parse(filter)
	if err != nil {
		return always // PocketBase reports it
	}
	return reduce(groups, func(comparison fexpr.Expr) condition {
		if r.isSafeKey(c, comparison) {
			return unchanged(comparison)
		}
		return always
	})
}

// isSafeKey reports whether a comparison asks for one record, or for the rows that belong to
// a record that the caller may read. With any other id, the delay would tell how many those are.
func (r Reader) isSafeKey(c *core.Collection, comparison fexpr.Expr) bool {
	name, id, ok := nameAndText(comparison)
	if !ok || id == "" || (comparison.Op != fexpr.SignEq && comparison.Op != fexpr.SignAnyEq) {
		return false
	}
	if name == core.FieldNameId {
		return true
	}
	target := linkedCollection(c.Fields.GetByName(name))
	return target != "" && r.mayList(target, id)
}

func linkedCollection(field core.Field) string {
	switch field := field.(type) {
	case *core.RelationField:
		if !field.IsMultiple() {
			return field.CollectionId
		}
	case *core.TextField:
		return plainLinks[field.Name]
	}
	return ""
}

// mayList reports whether the caller may list that record, or all of its collection.
// A failure counts as no, which only makes the query slower.
func (r Reader) mayList(collection, id string) bool {
	c, err := r.App.FindCachedCollectionByNameOrId(collection)
	if err != nil {
		return false
	}
	rule, err := ruleFor(r.Request.Auth, c.ListRule)
	if err != nil || rule == never {
		return false
	}
	if rule == always {
		return true
	}
	record := core.NewRecord(c)
	record.Id = id
	allowed, _ := r.App.CanAccessRecord(record, r.Request, new(string(rule)))
	return allowed
}
