package access

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"strings"

	"github.com/pocketbase/dbx"
	"github.com/pocketbase/pocketbase/core"
	"github.com/pocketbase/pocketbase/tools/search"
)

// ListApp returns the app to give to PocketBase's list route. With it, the route reads only
// the rows that the caller may list. It suits nothing else, since its collections lack their list rules.
// admit hears how many bytes a page holds before it is read, and may delay or refuse that.
func (r Reader) ListApp(admit func(bytes int64) error) core.App { return listApp{r.App, r, admit} }

type listApp struct {
	core.App
	reader Reader
	admit  func(bytes int64) error
}

// FindCachedCollectionByNameOrId keeps PocketBase from applying a rule that the query already holds.
func (a listApp) FindCachedCollectionByNameOrId(nameOrID string) (*core.Collection, error) {
	c, err := a.App.FindCachedCollectionByNameOrId(nameOrID)
	if err != nil {
		return nil, err
	}
	return withoutListRule(c), nil
}

// RecordQuery reports a failure as PocketBase's own does: with a query that cannot run.
func (a listApp) RecordQuery(collection any) *dbx.SelectQuery {
	query, err := a.reader.listQuery(collection, a.admit)
	if err != nil {
		ctx, cancel := context.WithCancelCause(context.Background())
		cancel(err)
		return a.App.RecordQuery(collection).Where(dbx.NewExp("FALSE")).WithContext(ctx)
	}
	return query
}

// withoutListRule leaves a collection that is for superusers as it is, so that PocketBase refuses it.
func withoutListRule(c *core.Collection) *core.Collection {
	if c.ListRule == nil {
		return c
	}
	open := *c
	open.ListRule = new("")
	return &open
}

func (r Reader) listQuery(collection any, admit func(bytes int64) error) (*dbx.SelectQuery, error) {
	open, ok := collection.(*core.Collection)
	if !ok {
		return nil, fmt.Errorf("list a %T, which is no collection", collection)
	}
	c, err := r.App.FindCachedCollectionByNameOrId(open.Id)
	if err != nil {
		return nil, fmt.Errorf("find the collection %s: %w", open.Name, err)
	}
	rule, err := ruleFor(r.Request.Auth, c.ListRule)
	if err != nil {
		return nil, err
	}
	query := r.App.RecordQuery(c)
	if !c.IsView() { // a view's ids may differ from one query to the next
		allowed, err := r.rowMeets(c, rule)
		if err != nil {
			return nil, err
		}
		pageLoader{r.App, c, allowed, admit}.attach(query)
	}
	if r.isWhole(c, rule) {
		return query, r.restrict(query, c, nil)
	}
	allowed, err := r.allowedRows(c, rule, r.keysOf(c))
	if err != nil {
		return nil, err
	}
	return query, r.restrict(query, c, allowed)
}

// Matches reports whether the caller's filter passes a record that they may read.
func (r Reader) Matches(record *core.Record) (bool, error) {
	filter := r.Request.Query[search.FilterQueryParam]
	if strings.Contains(filter, "@collection.") || strings.Contains(filter, "@request.") {
		return false, errors.New("only superusers can filter by @collection and @request")
	}
	c := record.Collection()
	query := r.App.RecordQuery(c).Select("(1)").Limit(1)
	if err := r.restrict(query, c, dbx.HashExp{"id": record.Id}); err != nil {
		return false, err
	}
	resolver := r.callersResolver(c)
	where, err := search.FilterData(filter).BuildExpr(resolver)
	if err != nil {
		return false, fmt.Errorf("read the filter: %w", err)
	}
	if err := resolver.UpdateQuery(query); err != nil {
		return false, fmt.Errorf("follow the relations: %w", err)
	}
	err = query.AndWhere(where).Row(new(int))
	if errors.Is(err, sql.ErrNoRows) {
		return false, nil
	}
	return err == nil, err
}
