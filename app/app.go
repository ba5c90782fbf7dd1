// Package app opens PocketBase and builds Chatkeep's parts on it.
package app

import (
	"context"
	"sync"
	"sync/atomic"

	"github.com/gofrs/flock"
	"github.com/pocketbase/dbx"
	"github.com/pocketbase/pocketbase"

	"github.com/chatkeep/chatkeep/app/account"
	"github.com/chatkeep/chatkeep/app/chat"
	"github.com/chatkeep/chatkeep/app/config"
	"github.com/chatkeep/chatkeep/app/live"
	"github.com/chatkeep/chatkeep/app/reply"
	"github.com/chatkeep/chatkeep/app/sqlite"
	"github.com/chatkeep/chatkeep/app/writequeue"
	_ "github.com/chatkeep/chatkeep/migrations" // registers them
)

// App is PocketBase with Chatkeep's parts.
type App struct {
	*pocketbase.PocketBase
	Config  config.Config
	Chats   *chat.Store
	Writes  *writequeue.Queue
	Replies *reply.Runner
	Live    *live.Hub
	Setup   *account.Setup
	// LoginChanges counts the changes to users and superusers, so that an open
	// stream knows when to check its reader again.
	LoginChanges atomic.Int64

	lock    *flock.Flock    // kept, or its file would be closed as garbage
	ctx     context.Context // ends when the process is asked to stop
	stop    context.CancelFunc
	mu      sync.Mutex // orders new workers against the wait for all of them
	workers sync.WaitGroup
}

// New builds the app. It opens nothing until a command runs.
func New(c config.Config) *App {
	pb := pocketbase.NewWithConfig(pocketbase.Config{
		DefaultDataDir:   "pb_data",
		DBConnect:        func(path string) (*dbx.DB, error) { return sqlite.Open(path, c.SurvivePowerLoss()) },
		DataMaxOpenConns: 8, // not the default 120: each has its own memory
		DataMaxIdleConns: 4,
		AuxMaxOpenConns:  2,
		AuxMaxIdleConns:  1,
	})
	pb.OnBootstrap().Unbind(pocketbase.ModerncDepsCheckHookId)

	writes := new(writequeue.Queue)
	chats := chat.NewStore(pb, chat.Options{TaskLimit: c.UserTaskLimit, QuickChatTTL: c.QuickChatTTL, Writes: writes})
	a := &App{
		PocketBase: pb,
		Config:     c,
		Chats:      chats,
		Writes:     writes,
		Replies: reply.NewRunner(chats, reply.Options{
			StallTimeout:       c.StallTimeout,
			UnreachableTimeout: c.UnreachableTimeout,
			ModelTitles:        c.Titles == "model",
		}),
		Live:  live.NewHub(chats, reply.KeepAlive),
		Setup: account.NewSetup(pb),
	}
	a.ctx, a.stop = context.WithCancel(context.Background())
	return a
}

// Go runs work in the background. Its context ends at shutdown, and the database
// stays open until it returns.
func (a *App) Go(work func(ctx context.Context)) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.ctx.Err() == nil {
		a.workers.Go(func() { work(a.ctx) })
	}
}

// Await is Go for a caller that waits for the outcome. During shutdown, that is context.Canceled.
func (a *App) Await(work func(ctx context.Context) error) error {
	a.mu.Lock()
	if err := a.ctx.Err(); err != nil {
		a.mu.Unlock()
		return err
	}
	a.workers.Add(1)
	a.mu.Unlock()
	defer a.workers.Done()
	return work(a.ctx)
}
