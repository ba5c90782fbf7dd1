package records

import (
	"bytes"
	"context"
	"reflect"
	"regexp"
	"slices"
	"strings"

	validation "github.com/pocketbase/ozzo-validation/v4"
	"github.com/pocketbase/pocketbase/core"
	"github.com/pocketbase/pocketbase/core/validators"
	"github.com/pocketbase/pocketbase/tools/types"
)

// PocketBase's Save spends most of its time on building the statement, on hooks for files, and on
// checking fields that have not changed. The functions here do the rest of its job, for
// collections that are written in every turn and have no hook that runs before a write.

// IDPattern matches the ids of records.
var IDPattern = regexp.MustCompile(`^[a-z0-9]{15}$`)

// Write inserts a record, or updates the fields that have changed since it was read. It validates those
// fields, and sets the automatic dates. Files must have been stored already. tx is a transaction.
func Write(tx core.App, record *core.Record) error {
	if record.Id == "" {
		record.Id = core.GenerateDefaultRandomId()
	}
	fields := fieldsToWrite(record)
	if err := Validate(tx, record, fields); err != nil {
		return err
	}
	values := make([]any, len(fields), len(fields)+1)
	for i, field := range fields {
		values[i] = record.GetRaw(field.GetName())
		if valuer, ok := field.(core.DriverValuer); ok {
			var err error
			if values[i], err = valuer.DriverValue(record); err != nil {
				return err
			}
		}
	}

	table, names := record.Collection().Name, fields.FieldNames()
	var statement string
	if record.IsNew() {
		placeholders := "?" + strings.Repeat(", ?", len(names)-1)
		statement = "INSERT INTO `" + table + "` (`" + strings.Join(names, "`, `") + "`) VALUES (" + placeholders + ")"
	} else {
		statement = "UPDATE `" + table + "` SET `" + strings.Join(names, "` = ?, `") + "` = ? WHERE id = ?"
		values = append(values, record.Id)
	}
	if _, err := SQL(tx).Exec(statement, values...); err != nil {
		return validators.NormalizeUniqueIndexError(err, table, names)
	}
	record.MarkAsNotNew()
	return nil
}

// Announce has the hooks that follow a Save, and so realtime clients, hear of a record once tx has
// committed. It comes before the record's Write. root is the app outside the transaction.
func Announce(ctx context.Context, root, tx core.App, record *core.Record) {
	isNew := record.IsNew()
	tx.TxInfo().OnComplete(func(failure error) error {
		if failure != nil {
			if isNew {
				record.MarkAsNew()
			}
			return nil //nolint:nilerr // the transaction reports it
		}
		event := &core.ModelEvent{App: root, Context: ctx, Type: core.ModelEventTypeUpdate}
		event.Model = record
		if isNew {
			event.Type = core.ModelEventTypeCreate
			return root.OnModelAfterCreateSuccess().Trigger(event)
		}
		return root.OnModelAfterUpdateSuccess().Trigger(event)
	})
}

// Validate is PocketBase's validation of some fields. It passes over files, since it would refuse
// the name of one that is stored already.
func Validate(app core.App, record *core.Record, fields core.FieldsList) error {
	failures := validation.Errors{}
	for _, field := range fields {
		name := field.GetName()
		// PocketBase would compile the pattern of ids anew.
		isGoodID := name == core.FieldNameId && record.IsNew() && IDPattern.MatchString(record.Id)
		if isGoodID || field.Type() == core.FieldTypeFile || isGoodRelation(app, record, field) {
			continue
		}
		if err := field.ValidateValue(context.Background(), app, record); err != nil {
			failures[name] = err
		}
	}
	return failures.Filter()
}

// isGoodRelation finds a related record without the query builder. If it does not, PocketBase says why.
func isGoodRelation(app core.App, record *core.Record, field core.Field) bool {
	relation, isRelation := field.(*core.RelationField)
	id, _ := record.GetRaw(field.GetName()).(string)
	if !isRelation || id == "" {
		return false
	}
	related, err := app.FindCachedCollectionByNameOrId(relation.CollectionId)
	if err != nil {
		return false
	}
	found, _ := Exists(app, "SELECT 1 FROM `"+related.Name+"` WHERE id = ?", id)
	return found
}

// fieldsToWrite sets the automatic dates, but for those that the caller has set.
func fieldsToWrite(record *core.Record) core.FieldsList {
	isChanged := func(name string) bool { return !reflect.ValueOf(record.GetRaw(name)).IsZero() }
	isNew := record.IsNew()
	if !isNew {
		stored := record.Original()
		isChanged = func(name string) bool { return !equal(record.GetRaw(name), stored.GetRaw(name)) }
	}

	all, now := record.Collection().Fields, types.NowDateTime()
	fields := make(core.FieldsList, 0, len(all))
	for _, field := range all {
		name := field.GetName()
		if date, ok := field.(*core.AutodateField); ok && !isChanged(name) {
			if (isNew && date.OnCreate) || (!isNew && date.OnUpdate) {
				record.SetRaw(name, now)
			}
		}
		// An update in the same millisecond as the last may have no other field.
		if isNew || isChanged(name) || name == "updated" {
			fields = append(fields, field)
		}
	}
	return fields
}

// equal compares two values of a field.
func equal(a, b any) bool {
	switch a := a.(type) {
	case string, bool, float64:
		return a == b
	case types.DateTime:
		b, ok := b.(types.DateTime)
		return ok && a.Equal(b)
	case types.JSONRaw:
		b, ok := b.(types.JSONRaw)
		return ok && bytes.Equal(a, b)
	case []string:
		b, ok := b.([]string)
		return ok && slices.Equal(a, b)
	default:
		return reflect.DeepEqual(a, b)
	}
}
