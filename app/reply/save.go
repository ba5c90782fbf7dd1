package reply

import (
	"cmp"
	"context"
	"errors"
	"time"

	"github.com/chatkeep/chatkeep/app/chat"
	"github.com/chatkeep/chatkeep/app/problem"
	"github.com/chatkeep/chatkeep/app/wait"
)

const (
	saveRetry     = 500 * time.Millisecond
	noticeUnsaved = "The server cannot save right now, and will go on once it can: "
)

// writer is the store with which the task takes its owner's turns at the database.
func (t *task) writer() *chat.Store { return t.runner.chats.For("replies of " + t.owner()) }

// owner is whom the task is counted against: its user or, if it has none, its chat.
func (t *task) owner() string {
	return cmp.Or(t.record.Owner(), t.record.Session())
}

func (t *task) update(change func(*chat.Task)) error {
	return t.persist(t.ctx, func() error { return t.writer().UpdateTask(t.id, change) })
}

// saveEnding ends the task, and returns the status that it ended with. The message also saves whatever
// text the journal has not. Neither a stop nor a failing disk may keep it from being written, only a
// shutdown. If the database refuses it, less is saved each time, so that the task ends all the same.
func (t *task) saveEnding(end chat.Ending) (status string, err error) {
	// Ends have a line of their own, or in a burst each would wait for all of its owner's other replies to start.
	chats := t.runner.chats.For("ends of " + t.owner())
	err = t.persist(t.runner.ctx, func() error { return chats.EndTask(t.id, end) })
	if !isPermanent(err) {
		return end.Status, err
	}

	reply := t.reply()
	end.Status, end.Error = chat.Failed, "The reply could not be saved whole: "+err.Error()
	end.Files, end.Meter = nil, nil
	end.Fill = func(message *chat.Message) {
		message.SetContent(clip(reply.Text, maxReplyBytes))
		message.SetReasoning(clip(reply.Reasoning, maxReplyBytes))
	}
	err = t.persist(t.runner.ctx, func() error { return chats.EndTask(t.id, end) })
	if !isPermanent(err) {
		return end.Status, err
	}

	reason := "The reply could not be saved: " + err.Error()
	return chat.Failed, t.persist(t.runner.ctx, func() error { return chats.FailTaskWithoutMessage(t.id, reason) })
}

// persist tries a write until it succeeds, it is refused for good, the task is found deleted, or ctx ends.
func (t *task) persist(ctx context.Context, write func() error) error {
	for first := true; ; first = false {
		err := t.runner.catchPanic(t.id, write)
		if err == nil || errors.Is(err, problem.ErrNotFound) {
			return err
		}
		if isPermanent(err) {
			t.logger().Error("A task's write was refused", "task", t.id, "error", err)
			return err
		}
		if first {
			t.logger().Error("A task cannot be saved, and will be tried again", "task", t.id, "error", err)
		}
		t.setNotice(noticeUnsaved + err.Error())
		if err := wait.Sleep(ctx, saveRetry); err != nil {
			return err
		}
	}
}

func isPermanent(err error) bool { return chat.IsPermanent(err) || errors.Is(err, errPanic) }
