// Package chat keeps sessions, their tree of messages, tasks and feedback. It
// holds the access policy, the one path by which a message is written (Edit.Add)
// and the one by which a chat is removed (Store.Bury, then Store.Purge).
package chat

import (
	"context"
	"database/sql"
	"errors"
	"sync"
	"time"

	"github.com/pocketbase/dbx"
	"github.com/pocketbase/pocketbase/core"
	"github.com/pocketbase/pocketbase/tools/types"

	"github.com/chatkeep/chatkeep/app/writequeue"
)

// Collections.
const (
	Users      = "users"
	Workspaces = "workspaces"
	Providers  = "providers"
	Agents     = "agents"
	Sessions   = "sessions"
	Messages   = "messages"
	Tasks      = "tasks"
	Feedback   = "feedback"
)

// Options configure a Store.
type Options struct {
	// TaskLimit is how many unfinished tasks a user may have; zero is no limit.
	TaskLimit int
	// QuickChatTTL is how long a quick chat may be idle; zero is for ever.
	QuickChatTTL time.Duration
	// Writes shares the database's writer between users.
	Writes *writequeue.Queue
}

// Store reads and writes chats.
type Store struct {
	app    core.App
	root   core.App // app, outside any transaction
	opts   Options
	buried chan struct{}
	// writer is whose turn the transactions take, if anyone's.
	writer string
}

// NewStore returns a Store on app's database.
func NewStore(app core.App, opts Options) *Store {
	return &Store{app: app, root: app, opts: opts, buried: make(chan struct{}, 1)}
}

// App is the app that s works on: inside Transact, the transaction.
func (s *Store) App() core.App { return s.app }

// In returns the same store, working on app, which may be a transaction.
func (s *Store) In(app core.App) *Store {
	bound := *s
	bound.app = app
	return &bound
}

// For returns the same store, whose transactions wait for the turn of this user or job.
func (s *Store) For(writer string) *Store {
	bound := *s
	bound.writer = writer
	return &bound
}

// Transact runs fn in a transaction, or joins the one that s is already in.
func (s *Store) Transact(fn func(tx *Store) error) error {
	if s.writer == "" || s.app.IsTransactional() {
		return s.app.RunInTransaction(func(tx core.App) error { return fn(s.In(tx)) })
	}
	leave, began := s.opts.Writes.Enter(s.writer), time.Now()
	endTurn := sync.OnceFunc(func() { leave(time.Since(began)) })
	defer endTurn()
	return s.app.RunInTransaction(func(tx core.App) error {
		began = time.Now()
		// The turn ends ahead of the hooks that follow the commit, since they may write again.
		tx.TxInfo().OnComplete(func(error) error {
			endTurn()
			return nil
		})
		return fn(s.In(tx))
	})
}

// NewRecord returns an unsaved record of the collection.
func (s *Store) NewRecord(collection string) (*core.Record, error) {
	c, err := s.app.FindCachedCollectionByNameOrId(collection)
	if err != nil {
		return nil, err
	}
	return core.NewRecord(c), nil
}

// find returns a record by id, or ErrNotFound.
func (s *Store) find(collection, id string) (*core.Record, error) {
	// PocketBase would add a timeout, which costs a timer and a goroutine. A lookup needs none.
	return s.first(s.app.RecordQuery(collection).WithContext(context.Background()).AndWhere(dbx.HashExp{"id": id}))
}

// first returns the query's first record, or ErrNotFound.
func (s *Store) first(query *dbx.SelectQuery) (*core.Record, error) {
	record := &core.Record{}
	err := query.Limit(1).One(record)
	if errors.Is(err, sql.ErrNoRows) {
		return nil, ErrNotFound
	}
	if err != nil {
		return nil, err
	}
	return record, nil
}

// all returns the query's records, as a list that is never nil.
func all(query *dbx.SelectQuery) ([]*core.Record, error) {
	records := []*core.Record{}
	err := query.All(&records)
	return records, err
}

// exists reports whether a SELECT statement yields a row.
func (s *Store) exists(query string, params dbx.Params) (found bool, err error) {
	err = s.app.DB().NewQuery("SELECT EXISTS (" + query + ")").Bind(params).Row(&found)
	return found, err
}

// anys turns ids into the form that dbx wants for an IN list.
func anys(ids []string) []any {
	list := make([]any, len(ids))
	for i, id := range ids {
		list[i] = id
	}
	return list
}

// jsonList turns ids into one SQL parameter, for json_each.
func jsonList(ids []string) types.JSONArray[string] { return ids }
