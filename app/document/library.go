// Package document keeps the libraries of workspaces and agents, and the text of files attached to messages.
// It queues each file for package extract, stores its text as passages, and finds them again.
package document

import (
	"context"
	"sync"

	"github.com/pocketbase/dbx"
	"github.com/pocketbase/pocketbase/core"

	"github.com/chatkeep/chatkeep/app/agent"
	"github.com/chatkeep/chatkeep/app/document/index"
	"github.com/chatkeep/chatkeep/app/extract"
	"github.com/chatkeep/chatkeep/app/wait"
	"github.com/chatkeep/chatkeep/app/writequeue"
)

// Options are the parts that a Library works with.
type Options struct {
	Writes  *writequeue.Queue
	Reader  *extract.Reader
	Gateway *agent.Gateway
	// Embedding is the model that the environment names. It is zero if admins choose.
	Embedding agent.EmbeddingModel
}

// Library holds everyone's documents.
type Library struct {
	app  core.App
	opts Options

	queue    *queue
	embedder *embedder
}

// New returns the Library in app's database. Nothing is read until Run.
func New(app core.App, opts Options) *Library {
	l := &Library{app: app, opts: opts}
	l.queue = newQueue(l)
	l.embedder = newEmbedder(l)
	return l
}

// Run reads, embeds and purges documents until ctx ends.
func (l *Library) Run(ctx context.Context) {
	var running sync.WaitGroup
	running.Go(func() { l.queue.run(ctx) })
	running.Go(func() { l.embedder.run(ctx) })
	running.Go(func() { l.keepPurging(ctx) })
	running.Wait()
}

// Wake says that a file has been queued. Those that another process queues are noticed a little later.
func (l *Library) Wake() { wait.Signal(l.queue.queued) }

// writer runs short transactions, in turn with everyone else's, until ctx ends.
func (l *Library) writer(ctx context.Context, name string) index.Transact {
	return func(fn func(dbx.Builder) error) error {
		if err := ctx.Err(); err != nil {
			return err
		}
		return l.opts.Writes.Transact(l.app, name, func(tx core.App) error { return fn(tx.DB()) })
	}
}

// logFailure reports a failure of background work, which will be tried again.
func (l *Library) logFailure(ctx context.Context, message string, err error) {
	if err != nil && ctx.Err() == nil {
		l.app.Logger().Error(message, "error", err)
	}
}
