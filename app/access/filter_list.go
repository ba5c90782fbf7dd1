package access

import (
	"context"
	"fmt"

	"github.com/pocketbase/dbx"
	"github.com/pocketbase/pocketbase/core"
)

// ListApp returns the app to give to PocketBase's list route. With it, the route reads only
// the rows that the caller may list. It suits nothing else, since its collections lack their list rules.
// admit hears how many bytes a page holds before it is read, and may delay or refuse that.
// ctx returns the context that ends the list's queries, at the moment when they begin.
func (r Reader) ListApp(ctx func() context.Context, admit func(bytes int64) error) core.App {
	return listApp{r.App, r, ctx, admit}
}

type listApp struct {
	core.App
	reader Reader
	ctx    func() context.Context
	admit  func(bytes int64) error
}

// FindCachedCollectionByNameOrId keeps PocketBase from applying a rule that the query already holds.
//
//nolint:revive // the name is core.App's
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
	return query.WithContext(a.ctx())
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
	rule, err := r.listRule(c)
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
