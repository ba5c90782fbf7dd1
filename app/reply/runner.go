// Package reply runs tasks. A task belongs to the server: it runs whether or not
// anyone reads it, goes on after a model's fault or a restart, and always ends in
// exactly one assistant message.
package reply

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/pocketbase/dbx"
	"github.com/pocketbase/pocketbase/core"
	"golang.org/x/sync/semaphore"

	"github.com/chatkeep/chatkeep/app/access"
	"github.com/chatkeep/chatkeep/app/agent"
	"github.com/chatkeep/chatkeep/app/chat"
	"github.com/chatkeep/chatkeep/app/journal"
	"github.com/chatkeep/chatkeep/app/problem"
)

// Why a task's context ends.
var (
	errCancelled = errors.New("the reply was stopped")
	errDeleted   = errors.New("the reply was deleted")
)

// Options configure a Runner.
type Options struct {
	// UnreachableTimeout is how long to keep trying a model that takes no connection.
	UnreachableTimeout time.Duration
	// ModelTitles has the model name a chat that was given no title.
	ModelTitles bool
}

// Runner runs every unfinished task, each in a goroutine of its own.
type Runner struct {
	app      core.App
	chats    *chat.Store
	gateway  *agent.Gateway
	opts     Options
	counters *counters

	ctx     context.Context
	stop    context.CancelCauseFunc
	workers sync.WaitGroup

	// startMu is held from finding a task unfinished to adding it to tasks. A task
	// is removed only after its end is committed, so none is ever started twice.
	startMu sync.Mutex
	journal *journal.Journal // nil unless running
	tasks   sync.Map         // task id → *task

	memory *requestMemory
	// isolation is held by the one task that runs of those that have been through many crashes.
	isolation *semaphore.Weighted
	// aloneAtCrash is the task that was at work when the last process crashed, if it was the only one.
	aloneAtCrash string
}

// NewRunner returns a Runner that does nothing until Start.
func NewRunner(app core.App, chats *chat.Store, gateway *agent.Gateway, opts Options) *Runner {
	ctx, stop := context.WithCancelCause(context.Background())
	return &Runner{
		app:       app,
		chats:     chats,
		gateway:   gateway,
		opts:      opts,
		counters:  newCounters(),
		ctx:       ctx,
		stop:      stop,
		memory:    newRequestMemory(),
		isolation: semaphore.NewWeighted(1),
	}
}

// Start opens the journal and picks up the tasks that the last process left unfinished.
func (r *Runner) Start(journalPath string, opts journal.Options) error {
	r.startMu.Lock()
	defer r.startMu.Unlock()

	r.countCrash()
	tasks, err := r.chats.UnfinishedTasks(nil)
	if err != nil {
		return fmt.Errorf("list unfinished tasks: %w", err)
	}
	ids := make([]string, len(tasks))
	for i, record := range tasks {
		ids[i] = record.Id
	}
	r.journal, err = journal.Open(journalPath, ids, opts)
	if err != nil {
		return err
	}
	if len(tasks) > 0 {
		r.app.Logger().Info("Unfinished replies are taken up again", "count", len(tasks))
	}
	for _, record := range tasks {
		if _, err := r.launch(record); err != nil {
			return fmt.Errorf("recover task %s: %w", record.Id, err)
		}
	}
	return nil
}

// Stop flushes the journal, and leaves tasks unfinished for the next Start.
func (r *Runner) Stop() error {
	r.startMu.Lock()
	r.stop(problem.ErrStopped)
	open := r.journal
	r.journal = nil
	r.startMu.Unlock()

	r.workers.Wait()
	if open == nil {
		return nil
	}
	r.suspend()
	return open.Close()
}

// Begin runs a task that has just been committed.
func (r *Runner) Begin(id string) {
	_, err := r.running(id)
	if err != nil && !errors.Is(err, problem.ErrStopped) {
		r.app.Logger().Error("A task waits for its first reader or the next start", "task", id, "error", err)
	}
}

// Cancel stops a task, and returns once its end is committed.
func (r *Runner) Cancel(ctx context.Context, id string) error {
	return r.whenEnded(ctx, id, func(t *task) { t.cancel(errCancelled) })
}

// CancelAll is Cancel for tasks that are listed oldest first.
func (r *Runner) CancelAll(ctx context.Context, tasks []*chat.Task) (err error) {
	// Newest first, or stopping one would start the one queued behind it.
	for _, task := range slices.Backward(tasks) {
		err = errors.Join(err, r.Cancel(ctx, task.Id))
	}
	return err
}

// Wait returns once a task has ended or was deleted.
func (r *Runner) Wait(ctx context.Context, id string) error {
	return r.whenEnded(ctx, id, func(*task) {})
}

// whenEnded calls first on a task that is still at work, and waits for its end.
func (r *Runner) whenEnded(ctx context.Context, id string, first func(*task)) error {
	t, err := r.running(id)
	if t == nil {
		return err
	}
	first(t)
	select {
	case <-t.ended:
		return nil
	case <-r.ctx.Done():
		return problem.ErrStopped
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}

// Abandon stops work on a task that has been deleted.
func (r *Runner) Abandon(id string) {
	r.startMu.Lock()
	defer r.startMu.Unlock()
	if t := r.lookUp(id); t != nil {
		t.cancel(errDeleted)
	}
}

func (r *Runner) lookUp(id string) *task {
	found, _ := r.tasks.Load(id)
	t, _ := found.(*task)
	return t
}

// running returns a task at work, or nil if it has ended or is gone. It starts
// one that is committed but not yet begun, since a reader can get there first.
func (r *Runner) running(id string) (*task, error) {
	if t := r.lookUp(id); t != nil {
		return t, nil
	}
	r.startMu.Lock()
	defer r.startMu.Unlock()
	if r.journal == nil {
		return nil, problem.ErrStopped
	}
	if t := r.lookUp(id); t != nil {
		return t, nil
	}
	unfinished, err := r.chats.UnfinishedTasks(dbx.HashExp{"id": id})
	if err != nil || len(unfinished) == 0 {
		return nil, err
	}
	return r.launch(unfinished[0])
}

// launch starts a task's goroutine. The caller holds startMu.
func (r *Runner) launch(record *chat.Task) (*task, error) {
	var opening journal.Reply
	if record.Continues() != "" && !r.isStructured(record) {
		message, err := r.chats.Message(access.Server, record.Continues())
		if err != nil {
			return nil, fmt.Errorf("read the message to continue: %w", err)
		}
		opening = replyOf(message)
	}
	t := newTask(r, record, opening)
	r.tasks.Store(t.id, t)
	r.counters.update(func(s *Stats) {
		s.Started++
		s.InFlight++
	})
	r.workers.Go(t.run)
	return t, nil
}
