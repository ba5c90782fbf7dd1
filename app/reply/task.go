package reply

import (
	"context"
	"errors"
	"sync"
	"time"

	"github.com/pocketbase/pocketbase/core"

	"github.com/chatkeep/chatkeep/app/chat"
	"github.com/chatkeep/chatkeep/app/journal"
	"github.com/chatkeep/chatkeep/app/model"
)

const noticeQueued = "Waiting for the reply before this one"

// interruption ends a task that could have gone on, had it been allowed to.
type interruption string

func (i interruption) Error() string { return string(i) }

// task is a reply at work.
type task struct {
	runner *Runner
	id     string
	record *core.Record // as it was when work began
	log    *journal.Log

	ctx    context.Context
	cancel context.CancelCauseFunc
	ended  chan struct{} // closed once the end is committed, or the task deleted

	// These belong to the task's goroutine, and go into its message.
	attempts     int
	usage        model.Usage
	finishReason string
	contextStart string
	leftOut      []omission
	// structuredText is a structured reply's text, once it is whole.
	structuredText string

	// These belong to the task's goroutine too.
	savedUsage model.Usage
	active     bool // the record says that the task is at work
	wroteText  bool // the model has, for this task

	mu            sync.Mutex
	notice        string
	noticeChanged chan struct{}
}

func newTask(r *Runner, record *core.Record, opening journal.Reply) *task {
	ctx, cancel := context.WithCancelCause(r.ctx)
	log := r.journal.Log(record.Id, opening)
	usage, _ := chat.JSONField[model.Usage](record, "usage") // a spoilt value only loses the count
	return &task{
		runner: r, id: record.Id, record: record, log: log,
		ctx: ctx, cancel: cancel, ended: make(chan struct{}),
		attempts: record.GetInt("attempts"), usage: usage, savedUsage: usage,
		wroteText: len(log.Written().Text) > len(opening.Text), noticeChanged: make(chan struct{}),
	}
}

func (t *task) run() {
	defer t.cancel(nil)

	err := t.catchPanic(t.work)
	if err != nil && t.ctx.Err() != nil {
		err = context.Cause(t.ctx)
	}
	if errors.Is(err, ErrStopped) {
		return
	}
	status, err := t.saveEnding(t.ending(err))
	if errors.Is(err, ErrStopped) {
		return
	}
	if errors.Is(err, chat.ErrNotFound) {
		status = deleted
	}
	t.report(status)
	t.log.Retire()
	t.runner.live.Delete(t.id)
	close(t.ended)

	if status != chat.Completed {
		return
	}
	if err := t.catchPanic(t.nameChat); err != nil && !errors.Is(err, chat.ErrNotFound) {
		t.runner.logger().Warn("A chat keeps its first words as its title", "task", t.id, "error", err)
	}
}

// work returns nil once the model has finished the reply.
func (t *task) work() error {
	if err := t.awaitAncestors(); err != nil {
		return err
	}
	release, err := t.checkCrashes()
	if err != nil {
		return err
	}
	defer release()

	agent, err := t.agent()
	if err != nil {
		return err
	}
	// Whether a structured reply had any text is not known, since that was never saved.
	resumed := t.record.GetString("status") == chat.Running
	if agent.continuation == continueOff && (t.wroteText || resumed && agent.isStructured()) {
		return interruption("The server restarted during this reply.")
	}

	var memory reservation
	defer memory.keep(0)
	slot := providerSlot{gate: agent.gate}
	defer slot.leave()
	conversation, err := t.prepare(agent, &slot, &memory)
	if err != nil {
		return err
	}

	if err := t.update(chat.Fields{"status": chat.Running, "active": true, "attempts": t.attempts + 1}); err != nil {
		return err
	}
	t.active = true
	if resumed {
		t.runner.tally.count(func(s *Stats) { s.ResumedAfterRestart++ })
	}
	t.announce("")
	return t.generate(conversation)
}

// prepare returns the conversation to send, once the provider and the server have room for it.
// A large one waits for memory outside the provider's queue, so as not to hold up small ones.
func (t *task) prepare(agent *agent, slot *providerSlot, memory *reservation) (*conversation, error) {
	if err := slot.enter(t.ctx, t.announce); err != nil {
		return nil, err
	}
	conversation, err := t.gather(agent, smallRequestBytes)
	if !errors.Is(err, errOverAllowance) {
		return conversation, err
	}

	slot.leave()
	if *memory, err = t.runner.memory.reserve(t.ctx, t.owner(), t.announce); err != nil {
		return nil, err
	}
	if conversation, err = t.gather(agent, maxRequestBytes); err != nil {
		return nil, err
	}
	memory.keep(conversation.size().textBytes)
	return conversation, slot.enter(t.ctx, t.announce)
}

func (t *task) awaitAncestors() error {
	for {
		ancestor, err := t.runner.chats.UnfinishedAncestor(t.record)
		if err != nil || ancestor == "" {
			return err
		}
		t.announce(noticeQueued)
		if err := t.runner.Wait(t.ctx, ancestor); err != nil {
			return err
		}
	}
}

// reply is all that the task has to say.
func (t *task) reply() journal.Reply {
	reply := t.log.Written()
	if t.structuredText != "" {
		reply.Text, reply.Seams = t.structuredText, nil
	}
	return reply
}

func (t *task) ending(err error) chat.Ending {
	reply := t.reply()
	end := chat.Ending{Attempts: t.attempts, Message: chat.Fields{
		"content": reply.Text, "reasoning": reply.Reasoning, "resumedAt": resumedAt(reply),
		"finishReason": t.finishReason, "usage": t.usage, "contextStart": t.contextStart,
	}}
	// Where nothing was written, nothing was written without what was left out.
	if len(t.leftOut) > 0 && (err == nil || reply.Size() > 0) {
		end.Message["leftOut"] = t.leftOut
	}
	switch _, interrupted := errors.AsType[interruption](err); {
	case err == nil:
		end.Status = chat.Completed
	case errors.Is(err, errCancelled):
		end.Status = chat.Cancelled
	case interrupted:
		end.Status, end.Error = chat.Interrupted, err.Error()
	default:
		end.Status, end.Error = chat.Failed, err.Error()
	}
	return end
}

// announce tells readers why nothing is arriving; "" withdraws that.
func (t *task) announce(notice string) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if notice != t.notice {
		t.notice = notice
		close(t.noticeChanged)
		t.noticeChanged = make(chan struct{})
	}
}

// view is what readers may know of a task at work, and the two channels that
// close when it changes.
type view struct {
	reply                       journal.Reply
	notice                      string
	replyChanged, noticeChanged <-chan struct{}
}

func (t *task) view() (v view) {
	var failure error
	v.reply, v.replyChanged, failure = t.log.Saved()
	t.mu.Lock()
	v.notice, v.noticeChanged = t.notice, t.noticeChanged
	t.mu.Unlock()
	if failure != nil {
		v.notice = noticeUnsaved + failure.Error()
	}
	return v
}

func sleep(ctx context.Context, d time.Duration) error {
	select {
	case <-time.After(d):
		return nil
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}
