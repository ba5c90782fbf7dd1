package reply

import (
	"context"
	"encoding/json"
	"errors"
	"log/slog"
	"sync"
	"time"

	"github.com/chatkeep/chatkeep/app/agent"
	"github.com/chatkeep/chatkeep/app/chat"
	"github.com/chatkeep/chatkeep/app/journal"
	"github.com/chatkeep/chatkeep/app/model"
	"github.com/chatkeep/chatkeep/app/problem"
)

const noticeQueued = "Waiting for the reply before this one"

// interruption ends a task that could have gone on, had it been allowed to.
type interruption string

func (i interruption) Error() string { return string(i) }

// task is a reply at work.
type task struct {
	runner *Runner
	id     string
	record *chat.Task // as it was when work began
	log    *journal.Log

	ctx    context.Context
	cancel context.CancelCauseFunc
	ended  chan struct{} // closed once the end is committed, or the task deleted

	// These belong to the task's goroutine, and go into its message.
	attempts     int
	usage        model.Usage
	finishReason string
	contextStart string
	leftOut      []Omission
	// structuredText is a structured reply's text, once it is whole.
	structuredText string

	// These belong to the task's goroutine too.
	savedUsage model.Usage
	active     bool // the record says that the task is at work
	wroteText  bool // the model has written text for this task

	mu            sync.Mutex
	notice        string
	noticeChanged chan struct{}
}

func newTask(r *Runner, record *chat.Task, opening journal.Reply) *task {
	ctx, cancel := context.WithCancelCause(r.ctx)
	log := r.journal.Log(record.Id, opening)
	var usage model.Usage
	_ = json.Unmarshal([]byte(record.Usage()), &usage) // an empty or invalid value only loses the count
	return &task{
		runner:        r,
		id:            record.Id,
		record:        record,
		log:           log,
		ctx:           ctx,
		cancel:        cancel,
		ended:         make(chan struct{}),
		attempts:      record.Attempts(),
		usage:         usage,
		savedUsage:    usage,
		wroteText:     len(log.Written().Text) > len(opening.Text),
		noticeChanged: make(chan struct{}),
	}
}

func (t *task) logger() *slog.Logger { return t.runner.app.Logger() }

func (t *task) run() {
	defer t.cancel(nil)

	err := t.catchPanic(t.work)
	if err != nil && t.ctx.Err() != nil {
		err = context.Cause(t.ctx)
	}
	if errors.Is(err, problem.ErrStopped) {
		return
	}
	status, err := t.saveEnding(t.ending(err))
	if errors.Is(err, problem.ErrStopped) {
		return
	}
	if errors.Is(err, problem.ErrNotFound) {
		status = deleted
	}
	t.reportEnd(status)
	t.log.Retire()
	t.runner.tasks.Delete(t.id)
	close(t.ended)

	if status != chat.Completed {
		return
	}
	err = t.catchPanic(t.nameChat)
	if problem.IgnoreNotFound(err) != nil {
		t.logger().Warn("A chat keeps its first words as its title", "task", t.id, "error", err)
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

	client, err := t.client()
	if err != nil {
		return err
	}
	// Whether a structured reply had any text is not known, since that was never saved.
	resumed := t.record.Status() == chat.Running
	if client.Continuation == agent.ContinueOff && (t.wroteText || resumed && client.IsStructured()) {
		return interruption("The server restarted during this reply.")
	}

	var memory reservation
	defer memory.release()
	slot := client.NewSlot()
	defer slot.Release()
	conversation, err := t.prepare(client, slot, &memory)
	if err != nil {
		return err
	}

	err = t.update(func(record *chat.Task) {
		record.SetStatus(chat.Running)
		record.SetActive(true)
		record.SetAttempts(t.attempts + 1)
	})
	if err != nil {
		return err
	}
	t.active = true
	if resumed {
		t.runner.counters.update(func(s *Stats) { s.ResumedAfterRestart++ })
	}
	t.setNotice("")
	return t.generate(conversation)
}

// prepare returns the conversation to send, once the provider and the server have room for it.
// A large one waits for memory outside the provider's queue, so as not to hold up small ones.
func (t *task) prepare(client *agent.Client, slot *agent.Slot, memory *reservation) (*conversation, error) {
	if err := t.acquireSlot(slot); err != nil {
		return nil, err
	}
	conversation, err := t.buildConversation(client, smallRequestBytes)
	if !errors.Is(err, errOverAllowance) {
		return conversation, err
	}

	slot.Release()
	*memory, err = t.runner.memory.reserve(t.ctx, t.owner(), t.setNotice)
	if err != nil {
		return nil, err
	}
	conversation, err = t.buildConversation(client, maxRequestBytes)
	if err != nil {
		return nil, err
	}
	memory.keep(conversation.size().textBytes)
	return conversation, t.acquireSlot(slot)
}

func (t *task) awaitAncestors() error {
	for {
		ancestor, err := t.runner.chats.UnfinishedAncestor(t.record)
		if err != nil || ancestor == "" {
			return err
		}
		t.setNotice(noticeQueued)
		if err := t.runner.Wait(t.ctx, ancestor); err != nil {
			return err
		}
	}
}

// reply is all that the task has written, saved or not.
func (t *task) reply() journal.Reply {
	reply := t.log.Written()
	if t.structuredText != "" {
		reply.Text, reply.Seams = t.structuredText, nil
	}
	return reply
}

// ending describes how the task ends after work has returned err.
func (t *task) ending(err error) chat.Ending {
	reply := t.reply()
	end := chat.Ending{Attempts: t.attempts, Fill: func(message *chat.Message) {
		message.SetContent(reply.Text)
		message.SetReasoning(reply.Reasoning)
		message.SetResumedAt(resumedAt(reply))
		message.SetFinishReason(t.finishReason)
		message.SetUsage(t.usage)
		message.SetContextStart(t.contextStart)
		// What the request lacked is of no interest if the task failed or was stopped before its first word.
		if len(t.leftOut) > 0 && (err == nil || reply.Size() > 0) {
			message.SetLeftOut(t.leftOut)
		}
	}}
	_, interrupted := errors.AsType[interruption](err)
	switch {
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

func sleep(ctx context.Context, d time.Duration) error {
	select {
	case <-time.After(d):
		return nil
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}
