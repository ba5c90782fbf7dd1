// Package reply runs tasks. A task belongs to the server: it runs whether or not
// anyone reads it, goes on after a model's fault or a restart, and always ends in
// exactly one assistant message.
package reply

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"sync"
	"time"

	"github.com/pocketbase/pocketbase/core"
	"golang.org/x/sync/semaphore"

	"github.com/chatkeep/chatkeep/app/chat"
	"github.com/chatkeep/chatkeep/app/journal"
)

// Why a task's context ends.
var (
	errCancelled = errors.New("the reply was stopped")
	errDeleted   = errors.New("the reply was deleted")
	// ErrStopped means that the server is not running tasks, or no longer.
	ErrStopped = errors.New("the server is shutting down")
)

// Options configure a Runner.
type Options struct {
	// StallTimeout is how long a model may be silent before the call is made again.
	StallTimeout time.Duration
	// UnreachableTimeout is how long to keep trying a model that takes no connection.
	UnreachableTimeout time.Duration
	// ModelTitles has the model name a chat that was given no title.
	ModelTitles bool
}

// Runner runs every unfinished task, each in a goroutine of its own.
type Runner struct {
	chats *chat.Store
	opts  Options
	tally *tally

	ctx     context.Context
	stop    context.CancelCauseFunc
	workers sync.WaitGroup

	// startMu is held from finding a task unfinished to adding it to live. A task
	// leaves live only after its end is committed, so none is ever started twice.
	startMu sync.Mutex
	journal *journal.Journal // nil unless running
	live    sync.Map         // task id → *task

	memory *requestMemory
	// apart is held by the one task that runs of those that have been through many crashes.
	apart *semaphore.Weighted
	// aloneAtCrash is the task that was at work when the last process crashed, if it was the only one.
	aloneAtCrash string

	gatesMu sync.Mutex
	gates   map[gateKey]*semaphore.Weighted
}

// NewRunner returns a Runner that does nothing until Start.
func NewRunner(chats *chat.Store, opts Options) *Runner {
	ctx, stop := context.WithCancelCause(context.Background())
	return &Runner{
		chats: chats, opts: opts, tally: newTally(), ctx: ctx, stop: stop,
		memory: newRequestMemory(), apart: semaphore.NewWeighted(1), gates: map[gateKey]*semaphore.Weighted{},
	}
}

func (r *Runner) logger() *slog.Logger { return r.chats.App().Logger() }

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
	if r.journal, err = journal.Open(journalPath, ids, opts); err != nil {
		return err
	}
	if len(tasks) > 0 {
		r.logger().Info("Unfinished replies are taken up again", "count", len(tasks))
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
	r.stop(ErrStopped)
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
	if _, err := r.running(id); err != nil && !errors.Is(err, ErrStopped) {
		r.logger().Error("A task waits for its first reader or the next start", "task", id, "error", err)
	}
}

// Cancel stops a task, and returns once its end is committed.
func (r *Runner) Cancel(ctx context.Context, id string) error {
	return r.whenEnded(ctx, id, func(t *task) { t.cancel(errCancelled) })
}

// CancelAll is Cancel for tasks that are listed oldest first.
func (r *Runner) CancelAll(ctx context.Context, tasks []*core.Record) (err error) {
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
		return ErrStopped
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
	found, _ := r.live.Load(id)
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
		return nil, ErrStopped
	}
	if t := r.lookUp(id); t != nil {
		return t, nil
	}
	records, err := r.chats.UnfinishedTasks(chat.Fields{"id": id})
	if err != nil || len(records) == 0 {
		return nil, err
	}
	return r.launch(records[0])
}

// launch needs startMu.
func (r *Runner) launch(record *core.Record) (*task, error) {
	var opening journal.Reply
	if id := record.GetString("continues"); id != "" && !r.asksAfresh(record) {
		message, err := r.chats.Message(chat.Server, id)
		if err != nil {
			return nil, fmt.Errorf("read the message to continue: %w", err)
		}
		opening = replyOf(message)
	}
	t := newTask(r, record, opening)
	r.live.Store(t.id, t)
	r.tally.count(func(s *Stats) { s.Started++; s.InFlight++ })
	r.workers.Go(t.run)
	return t, nil
}
