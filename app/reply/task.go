package reply

import (
	"context"
	"encoding/json"
	"errors"
	"log/slog"
	"sync"
	"sync/atomic"

	"github.com/chatkeep/chatkeep/app/agent"
	"github.com/chatkeep/chatkeep/app/chat"
	"github.com/chatkeep/chatkeep/app/journal"
	"github.com/chatkeep/chatkeep/app/model"
	"github.com/chatkeep/chatkeep/app/problem"
	"github.com/chatkeep/chatkeep/app/usage"
	"github.com/chatkeep/chatkeep/app/wait"
)

// task is a reply at work.
type task struct {
	runner *Runner
	id     string
	record *chat.Task // as it was when work began

	ctx    context.Context
	cancel context.CancelCauseFunc
	woken  chan struct{} // holds a value if what the task waits for may have happened
	ended  chan struct{} // closed once the end is committed, or the task deleted
	steers atomic.Int32  // counts those who want it to end after its step

	// These belong to the task's goroutine, and go into its message.
	opening      opening
	attempts     int
	usage        model.Usage
	finishReason string
	contextStart string
	sources      []chat.Source
	pictures     []model.Picture // of the unfinished step
	leftOut      []Omission      // of the latest request
	notes        []Omission      // of the whole run
	// structuredText is a structured reply's text, once it is whole.
	structuredText string

	// These belong to the task's goroutine too.
	session    chat.Brief      // as it was when work last began
	settings   chat.Settings   // empty unless a program has asked for the reply
	variables  agent.Variables // nil until instructions need them
	documents  documentPlan
	tools      toolbox
	kept       *conversation // the last step's, if it is small
	savedUsage model.Usage
	meter      *usage.Meter
	poolCall   *poolCall // nil unless NATS may hold a call of the task's
	active     bool      // the record says that the task is at work
	resumed    bool      // the last process may have been in the middle of this step
	wroteText  bool      // the model has written text for this step

	// The task's goroutine changes these under mu.
	mu            sync.Mutex
	log           *journal.Log // of the unfinished step
	notice        string
	noticeChanged chan struct{}
}

// newTask is for a caller that holds startMu.
func (r *Runner) newTask(record *chat.Task) (*task, error) {
	opening, err := r.openingOf(record)
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithCancelCause(r.ctx)
	log := r.journal.Log(record.Id, opening.ownSteps, opening.Reply)
	var used model.Usage
	_ = json.Unmarshal([]byte(record.Usage()), &used) // an empty or invalid value only loses the count
	return &task{
		runner:        r,
		id:            record.Id,
		record:        record,
		ctx:           ctx,
		cancel:        cancel,
		woken:         make(chan struct{}, 1),
		ended:         make(chan struct{}),
		opening:       opening,
		variables:     record.Variables(),
		attempts:      record.Attempts(),
		usage:         used,
		sources:       record.Sources(),
		notes:         parseOmissions(record.LeftOut()),
		savedUsage:    used,
		wroteText:     len(log.Written().Text) > len(opening.Text),
		log:           log,
		noticeChanged: make(chan struct{}),
	}, nil
}

func (t *task) logger() *slog.Logger { return t.runner.app.Logger() }

func (t *task) run() {
	defer t.cancel(nil)
	defer t.useMeter(nil)

	err := t.runner.catchPanic(t.id, t.work)
	for errors.Is(err, errIdle) {
		parked := t.runner.park(t)
		if parked {
			return
		}
		err = t.runner.catchPanic(t.id, t.work)
	}
	if err != nil && t.ctx.Err() != nil {
		err = context.Cause(t.ctx)
	}
	if !errors.Is(err, problem.ErrStopped) {
		t.end(err)
	}
}

// work returns nil once the reply is finished, and errIdle if it has to wait.
func (t *task) work() error {
	wait.Drain(t.woken)
	if t.ctx.Err() != nil {
		return context.Cause(t.ctx)
	}
	if err := t.checkAccount(); err != nil {
		return err
	}
	ancestor, err := t.runner.chats.UnfinishedAncestor(t.record)
	if err != nil {
		return err
	}
	if ancestor != "" {
		return errIdle
	}
	release, err := t.checkCrashes()
	if err != nil {
		return err
	}
	defer release()

	t.session, err = t.runner.chats.Brief(t.record.Session())
	if err != nil {
		return err
	}
	client, err := t.runner.clientFor(t.record, t.log.AppendDelay)
	if err != nil {
		return err
	}
	t.useMeter(client.Meter)
	if err := t.applySettings(client); err != nil {
		return err
	}
	if err := t.resumeCalls(client); err != nil {
		return err
	}
	t.askContextSize(client)
	if err := t.planDocuments(client); err != nil {
		return err
	}
	t.addSources(t.documents.Sources)
	return t.runSteps(client)
}

// end writes the task's message, after work has returned cause.
func (t *task) end(cause error) {
	status, err := t.saveEnding(t.ending(cause))
	if errors.Is(err, problem.ErrStopped) {
		return
	}
	t.endPoolCall()
	if errors.Is(err, problem.ErrNotFound) {
		status = deleted
	} else {
		t.reportEnd(status)
	}
	t.runner.release(t)
	close(t.ended)
	t.runner.wakeQueued(t.record.Session())

	if status == chat.Completed {
		t.startTitle()
	}
}
