package access

import (
	"fmt"
	"strings"

	"github.com/pocketbase/dbx"
	"github.com/pocketbase/pocketbase/core"
)

// pageLoader reads a page of a list in two steps: its ids, and then its records. That way
// SQLite sorts no texts, and the page's size is known before it takes any memory.
type pageLoader struct {
	app        core.App
	collection *core.Collection
	// allowed is the rule, which is checked again because a record may change between the steps.
	allowed dbx.Expression
	admit   func(bytes int64) error
}

func (l pageLoader) attach(query *dbx.SelectQuery) {
	addPocketBaseHooks := query.Info().BuildHook
	query.Select(l.collection.Name + ".id").WithBuildHook(func(built *dbx.Query) {
		addPocketBaseHooks(built)
		built.WithAllHook(l.load)
	})
}

func (l pageLoader) load(_ *dbx.Query, into any, scan func(any) error) error {
	var rows []struct {
		ID string `db:"id"`
	}
	if err := scan(&rows); err != nil || len(rows) == 0 {
		return err
	}
	page, ok := into.(*[]*core.Record)
	if !ok {
		return fmt.Errorf("read a page into %T", into)
	}
	ids := make([]any, len(rows))
	for i, row := range rows {
		ids[i] = row.ID
	}
	records, err := l.fetch(dbx.In(l.collection.Name+".id", ids...))
	if err != nil {
		return err
	}
	for _, row := range rows {
		if record := records[row.ID]; record != nil {
			*page = append(*page, record)
		}
	}
	return nil
}

func (l pageLoader) fetch(inPage dbx.Expression) (map[string]*core.Record, error) {
	var bytes int64
	if err := l.app.RecordQuery(l.collection).Select(sumOfSizes(l.collection)).Where(inPage).Row(&bytes); err != nil {
		return nil, fmt.Errorf("measure the page: %w", err)
	}
	if err := l.admit(bytes); err != nil {
		return nil, err
	}
	var records []*core.Record
	if err := l.app.RecordQuery(l.collection).Where(dbx.And(inPage, l.allowed)).All(&records); err != nil {
		return nil, fmt.Errorf("read the page: %w", err)
	}
	byID := make(map[string]*core.Record, len(records))
	for _, record := range records {
		byID[record.Id] = record
	}
	return byID, nil
}

// sumOfSizes is cheap, because SQLite knows a value's length without reading the value.
func sumOfSizes(c *core.Collection) string {
	sizes := make([]string, len(c.Fields))
	for i, field := range c.Fields {
		sizes[i] = "TOTAL(octet_length([[" + field.GetName() + "]]))"
	}
	return "CAST(" + strings.Join(sizes, " + ") + " AS INTEGER)"
}
