// Package chat writes and reads chats: sessions, their tree of messages, tasks and
// feedback. No other package writes those tables. A message comes in through
// Edit.Add, a task through Edit.admit, and a chat goes out through MarkDeleted and Purge.
package chat

import (
	"context"
	"time"

	"github.com/pocketbase/pocketbase/core"
	"github.com/pocketbase/pocketbase/tools/types"

	"github.com/chatkeep/chatkeep/app/extract"
	"github.com/chatkeep/chatkeep/app/usage"
	"github.com/chatkeep/chatkeep/app/writequeue"
)

// Collections.
const (
	Workspaces         = "workspaces"
	Folders            = "folders"
	Sessions           = "sessions"
	Messages           = "messages"
	Tasks              = "tasks"
	ToolCalls          = "tool_calls"
	FeedbackCollection = "feedback"
)

// Options configure a Store.
type Options struct {
	// TaskLimit is how many unfinished tasks a user may have; zero is no limit.
	TaskLimit int
	// QuickChatTTL is how long a quick chat may be idle; zero is for ever.
	QuickChatTTL time.Duration
	// Retention is how long any chat may be idle; zero is for ever.
	Retention time.Duration
	// SyncFiles makes attachments reach the disk before the commit that names them.
	SyncFiles bool
	// Writes shares the database's writer between users.
	Writes *writequeue.Queue
	// Ledger, if set, refuses a reply whose budget is used up.
	Ledger *usage.Ledger
	// Reader, if set, turns photos upright.
	Reader *extract.Reader
	// OnEvent, if set, is called in the transaction of each Event. Its error undoes that transaction.
	OnEvent func(tx core.App, event Event) error
}

// Store reads and writes chats.
type Store struct {
	app  core.App
	root core.App // app, outside any transaction
	opts Options
	// deleted wakes Purge.
	deleted chan struct{}
	// writer is the user or job whose turn the transactions take, if anyone's.
	writer string
	// retentionSince is shared by all copies of the store. StartRetention sets it before any request.
	retentionSince *types.DateTime
}

// NewStore returns a Store on app's database.
func NewStore(app core.App, opts Options) *Store {
	return &Store{app: app, root: app, opts: opts, deleted: make(chan struct{}, 1), retentionSince: &types.DateTime{}}
}

// In returns the same store, working on app. A feature that writes tables of its own
// in the same transaction passes that transaction.
func (s *Store) In(app core.App) *Store {
	bound := *s
	bound.app = app
	return &bound
}

// App is what the store works on. Inside a transaction, a feature can write tables of its own through it.
func (s *Store) App() core.App { return s.app }

// For returns the same store, whose transactions wait for the turn of this user or job.
func (s *Store) For(writer string) *Store {
	bound := *s
	bound.writer = writer
	return &bound
}

// Transact runs fn in a transaction, or joins the one that s is already in.
func (s *Store) Transact(fn func(tx *Store) error) error {
	return s.opts.Writes.Transact(s.app, s.writer, func(tx core.App) error { return fn(s.In(tx)) })
}

// repeat runs step in one transaction after another, for as long as it reports that there is more to do.
func (s *Store) repeat(ctx context.Context, step func(tx *Store) (more bool, err error)) error {
	for more := true; more; {
		if err := ctx.Err(); err != nil {
			return err
		}
		err := s.Transact(func(tx *Store) (err error) {
			more, err = step(tx)
			return err
		})
		if err != nil {
			return err
		}
	}
	return nil
}
