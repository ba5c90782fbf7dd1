package audit

import (
	"context"

	"github.com/pocketbase/dbx"
	"github.com/pocketbase/pocketbase/core"
	"github.com/pocketbase/pocketbase/tools/types"

	"github.com/chatkeep/chatkeep/app/problem"
	"github.com/chatkeep/chatkeep/app/records"
)

// Entry is an event in the log.
type Entry struct {
	ID      int64          `db:"id" json:"id"`
	Created types.DateTime `db:"created" json:"created"`
	// Actor is the id of a user or a superuser, or empty for the server. ActorName was their email.
	Actor     string `db:"actor" json:"actor"`
	ActorName string `db:"actorName" json:"actorName"`
	Superuser bool   `db:"superuser" json:"superuser"`
	Event
}

// Filter picks entries. An empty field allows all.
type Filter struct {
	// User is the id of the one who acted, or of the one whose account or chats it was.
	User string
	// Kind is "reads" or "changes".
	Kind string
}

// Page is one page of the log. Entries are not counted, so that it stays quick as the log grows.
type Page struct {
	Items   []Entry `json:"items"`
	Page    int     `json:"page"`
	PerPage int     `json:"perPage"`
	HasMore bool    `json:"hasMore"`
}

// List returns a page of the entries that match, newest first. Pages count from 1.
func List(ctx context.Context, app core.App, f Filter, page, perPage int) (*Page, error) {
	query := app.ConcurrentDB().Select().From("audit").OrderBy("id DESC").WithContext(ctx)
	if f.User != "" {
		query.AndWhere(dbx.Or(dbx.HashExp{"actor": f.User}, dbx.HashExp{"person": f.User}))
	}
	switch f.Kind {
	case "reads":
		query.AndWhere(records.In("action", readActions))
	case "changes":
		query.AndWhere(dbx.Not(records.In("action", readActions)))
	}

	result := &Page{Items: []Entry{}, Page: page, PerPage: perPage}
	err := query.Offset(int64(page-1) * int64(perPage)).Limit(int64(perPage + 1)).All(&result.Items)
	if len(result.Items) > perPage {
		result.Items, result.HasMore = result.Items[:perPage], true
	}
	return result, problem.Wrap(err, "read the audit log")
}
