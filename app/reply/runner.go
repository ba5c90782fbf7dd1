// Package reply runs tasks. A task belongs to the server: it runs whether or not
// anyone reads it, goes on after a model's fault or a restart, and always ends in
// exactly one assistant message. It is a run of steps: calls to the model, with
// the calls to tools that it asks for in between.
package reply

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"github.com/pocketbase/pocketbase/core"
	"golang.org/x/sync/semaphore"

	"github.com/chatkeep/chatkeep/app/access"
	"github.com/chatkeep/chatkeep/app/agent"
	"github.com/chatkeep/chatkeep/app/chat"
	"github.com/chatkeep/chatkeep/app/document"
	"github.com/chatkeep/chatkeep/app/journal"
	"github.com/chatkeep/chatkeep/app/pool"
	"github.com/chatkeep/chatkeep/app/problem"
	"github.com/chatkeep/chatkeep/app/tool"
	"github.com/chatkeep/chatkeep/app/usage"
	"github.com/chatkeep/chatkeep/app/wait"
	"github.com/chatkeep/chatkeep/app/writequeue"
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

	Writes    *writequeue.Queue
	Ledger    *usage.Ledger
	Pools     *pool.Hub
	Documents *document.Library
	Tools     *tool.Executor
	// ApprovalTimeout is how long a call may be pending before it is denied.
	ApprovalTimeout time.Duration
}

// Runner runs every unfinished task. Each has a goroutine of its own, unless it is parked.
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
	// is removed only once it is parked or has ended, so none ever runs twice at once.
	startMu  sync.Mutex
	journal  *journal.Journal // nil unless running
	tasks    sync.Map         // task id → *task
	watchers watchers

	syncDatabase func() error
	marker       *marker

	// titleTurn is held by the one title that is being prepared.
	titleTurn sync.Mutex
	titles    sync.Map // the ids of the chats that have a titleJob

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
// It also starts the ledger, which needs their text to count the calls that a crash cut off.
// The journal's BeforePrune must sync the database, which is also done before every tool call.
func (r *Runner) Start(journalPath string, opts journal.Options) error {
	r.syncDatabase = opts.BeforePrune
	r.marker = &marker{path: filepath.Join(filepath.Dir(journalPath), MarkerFile), runner: r}
	r.countCrash()
	if err := r.marker.check(); err != nil { // as on a full disk, which must not keep the server from starting
		r.app.Logger().Error("No tool is called until the server can tell whether it was restored", "error", err)
	}

	r.startMu.Lock()
	defer r.startMu.Unlock()
	tasks, err := r.chats.TasksWithWork()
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
	recovered, written := make([]*task, len(tasks)), map[string]int{}
	var rejoined []pool.Call
	for i, record := range tasks {
		t, err := r.newTask(record)
		if err == nil {
			err = t.recoverPoolCall()
		}
		if err != nil {
			return fmt.Errorf("recover task %s: %w", record.Id, err)
		}
		t.resumed = record.Status() == chat.Running
		recovered[i], written[t.id] = t, t.WrittenBytes()
		if t.isRejoining() {
			rejoined = append(rejoined, t.poolCall.Call)
		}
	}
	r.opts.Pools.Sweep(rejoined)
	if err := r.opts.Ledger.Start(written); err != nil {
		return err
	}
	for _, t := range recovered {
		r.counters.update(func(s *Stats) { s.Started++ })
		r.launch(t)
	}
	r.workers.Go(r.denyOverdue)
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
	r.counters.update(func(s *Stats) { s.Started++ })
	r.wakeOrLog(id)
}

// CallChanged takes note of a tool call that has just been committed. A decision wakes its task.
func (r *Runner) CallChanged(call *chat.ToolCall) {
	r.countCall(call)
	if call.Status() == chat.CallApproved || call.Status() == chat.CallDenied {
		r.wakeOrLog(call.Task())
	}
	r.watchers.notify(call.Task())
}

// Cancel stops a task, and returns once its end is committed.
func (r *Runner) Cancel(ctx context.Context, id string) error {
	t, err := r.wake(id, errCancelled)
	if t == nil {
		return err
	}
	select {
	case <-t.ended:
		return nil
	case <-r.ctx.Done():
		return problem.ErrStopped
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}

// CancelAll is Cancel for tasks that are listed oldest first.
func (r *Runner) CancelAll(ctx context.Context, tasks []*chat.Task) (err error) {
	// Newest first, or stopping one would start the one queued behind it.
	for _, task := range slices.Backward(tasks) {
		err = errors.Join(err, r.Cancel(ctx, task.Id))
	}
	return err
}

// EndAfterStep has a task that is at work end once its step's calls have, rather than ask the model again.
// That is forgotten if undo is called before then, or if the task is parked or the server restarts.
func (r *Runner) EndAfterStep(id string) (undo func()) {
	t := r.lookUp(id)
	if t == nil {
		return func() {}
	}
	t.steers.Add(1)
	return func() { t.steers.Add(-1) }
}

// Wait returns once a task has ended, waits for a person, or was deleted.
func (r *Runner) Wait(ctx context.Context, id string) error {
	changed, leave := r.watchers.join(id)
	defer leave()
	for {
		record, err := r.chats.Task(access.Server, id)
		if err != nil || !record.IsUnfinished() || record.Status() == chat.Waiting {
			return problem.IgnoreNotFound(err)
		}
		if _, err := r.wakeIfFree(record); err != nil {
			return err
		}
		select {
		case <-changed:
		case <-r.ctx.Done():
			return problem.ErrStopped
		case <-ctx.Done():
			return context.Cause(ctx)
		}
	}
}

// Abandon stops work on a task that has been deleted.
func (r *Runner) Abandon(record *chat.Task) {
	r.startMu.Lock()
	t := r.lookUp(record.Id)
	if t != nil {
		t.cancel(errDeleted)
	}
	r.startMu.Unlock()

	if !record.IsUnfinished() {
		return
	}
	// It is counted here alone, since a task at work may notice the delete first and be gone by now.
	r.counters.update(func(s *Stats) { s.Ended[deleted]++ })
	if t == nil { // it was parked
		r.watchers.notify(record.Id)
		r.wakeQueued(record.Session())
	}
}

// denyOverdue runs until the shutdown.
func (r *Runner) denyOverdue() {
	// Timers stand still while a machine sleeps, and its clock may be set.
	const maxPause = time.Minute
	for r.ctx.Err() == nil {
		next, err := r.chats.DenyOverdue(r.ctx, r.opts.ApprovalTimeout)
		if err != nil && r.ctx.Err() == nil {
			r.app.Logger().Error("Overdue tool calls are not yet denied", "error", err)
		}
		wait.Sleep(r.ctx, min(next, maxPause))
	}
}
