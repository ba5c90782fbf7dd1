// Package records reads PocketBase's records as typed ones, such as chat.Session.
package records

import (
	"context"
	"fmt"
	"slices"

	"github.com/pocketbase/dbx"
	"github.com/pocketbase/pocketbase/core"

	"github.com/chatkeep/chatkeep/app/problem"
)

// Typed is a pointer to a struct that embeds core.BaseRecordProxy, and names its collection.
type Typed[T any] interface {
	*T
	core.RecordProxy
	CollectionName() string
}

// As gives a record its type, for one that comes from a PocketBase hook.
func As[T any, P Typed[T]](record *core.Record) P {
	typed := P(new(T))
	typed.SetProxyRecord(record)
	return typed
}

// New returns an unsaved record.
func New[T any, P Typed[T]](app core.App) (P, error) {
	name := P(nil).CollectionName()
	collection, err := app.FindCachedCollectionByNameOrId(name)
	if err != nil {
		return nil, fmt.Errorf("find the collection %s: %w", name, err)
	}
	return As[T, P](core.NewRecord(collection)), nil
}

// ByID returns the record with this id, or problem.ErrNotFound.
func ByID[T any, P Typed[T]](app core.App, id string) (P, error) {
	name := P(nil).CollectionName()
	record, err := lookUp(app, name, id)
	if err != nil {
		return nil, problem.WrapRow(err, "read from %s", name)
	}
	return As[T, P](record), nil
}

// ByIDs returns those of the records that exist, in no order.
func ByIDs[T any, P Typed[T]](app core.App, ids []string) ([]P, error) {
	switch len(ids) {
	case 0:
		return nil, nil
	case 1:
		record, err := ByID[T, P](app, ids[0])
		if err != nil {
			return nil, problem.IgnoreNotFound(err)
		}
		return []P{record}, nil
	default:
		return All[T, P](app, In("id", ids))
	}
}

// First returns the first record that matches in the given order, or problem.ErrNotFound.
func First[T any, P Typed[T]](app core.App, where dbx.Expression, order ...string) (P, error) {
	record := P(new(T))
	err := query(app, record.CollectionName(), where, order).Limit(1).One(record)
	if err != nil {
		return nil, problem.WrapRow(err, "read from %s", record.CollectionName())
	}
	return record, nil
}

// All returns the records that match in the given order, as a list that is never nil.
// A nil condition matches all.
func All[T any, P Typed[T]](app core.App, where dbx.Expression, order ...string) ([]P, error) {
	return Some[T, P](app, where, -1, order...)
}

// Some is All with a limit. A negative limit is none.
func Some[T any, P Typed[T]](app core.App, where dbx.Expression, limit int, order ...string) ([]P, error) {
	name := P(nil).CollectionName()
	var found []*core.Record
	err := query(app, name, where, order).Limit(int64(limit)).All(&found)
	if err != nil {
		return nil, fmt.Errorf("read from %s: %w", name, err)
	}
	typed := make([]P, len(found))
	for i, record := range found {
		typed[i] = As[T, P](record)
	}
	return typed, nil
}

func query(app core.App, collection string, where dbx.Expression, order []string) *dbx.SelectQuery {
	// PocketBase would add a timeout, which costs a timer and a goroutine. Only a caller's filter needs one.
	return app.RecordQuery(collection).WithContext(context.Background()).Where(where).OrderBy(order...)
}

// Without returns the ids that are not among others. It takes linear time, since a group may have many thousands.
func Without(ids, others []string) []string {
	isOther := make(map[string]bool, len(others))
	for _, id := range others {
		isOther[id] = true
	}
	return slices.DeleteFunc(slices.Clone(ids), func(id string) bool { return isOther[id] })
}
