package reply

import (
	"context"
	"errors"
	"time"

	"github.com/chatkeep/chatkeep/app/access"
	"github.com/chatkeep/chatkeep/app/chat"
	"github.com/chatkeep/chatkeep/app/journal"
	"github.com/chatkeep/chatkeep/app/problem"
)

// KeepAlive is the longest that a healthy connection stays silent.
const KeepAlive = 10 * time.Second

// Follow sends a task's events, from the given cursor or else from a snapshot,
// and returns nil once it has sent Done. Nothing is queued for a reader: however
// long send takes, the next event holds all that has come since.
func (r *Runner) Follow(ctx context.Context, actor access.Actor, id, cursor string, send func(Event) error) error {
	r.counters.update(func(s *Stats) { s.Readers++ })
	defer r.counters.update(func(s *Stats) { s.Readers-- })

	reader := &reader{resumeAt: cursor, send: send}
	message, err := r.followToEnd(ctx, actor, id, reader)
	if errors.Is(err, problem.ErrNotFound) {
		return reader.emit(Event{Type: Done, Status: Unknown})
	}
	if err != nil {
		return err
	}

	return reader.finish(message)
}

// followToEnd has the reader follow a task for as long as it is at work, and returns its message.
// The error is problem.ErrNotFound if the actor may not read the task, or it is deleted.
func (r *Runner) followToEnd(ctx context.Context, actor access.Actor, id string, rd *reader) (*chat.Message, error) {
	record, err := r.chats.Task(actor, id)
	if err != nil {
		return nil, err
	}
	var t *task
	if record.IsUnfinished() {
		t, err = r.running(id)
		if err != nil {
			return nil, err
		}
	}
	if t != nil {
		if err := rd.followLive(ctx, t); err != nil {
			return nil, err
		}
	}
	return r.chats.Message(actor, id)
}

// reader is one follower's place in a reply.
type reader struct {
	send func(Event) error
	// resumeAt is the cursor that the follower came with. It is used once, for the first event.
	resumeAt string
	// started says that cursor is valid for the reply.
	started bool
	cursor  journal.Cursor
	notice  string
}

// finish sends what the reader lacks of a task's message, and then Done.
func (rd *reader) finish(message *chat.Message) error {
	reply := replyOf(message)
	if !rd.cursor.Within(reply) { // a superuser has edited it, or a structured reply has replaced a part
		rd.started = false
	}
	if err := rd.catchUp(reply); err != nil {
		return err
	}
	return rd.emit(Event{Type: Done, Status: message.Status(), Error: message.Failure(), Message: message})
}

func (rd *reader) emit(event Event) error {
	event.Cursor = rd.cursor
	return rd.send(event)
}

// followLive returns nil when the task has ended.
func (rd *reader) followLive(ctx context.Context, t *task) error {
	ticker := time.NewTicker(KeepAlive)
	defer ticker.Stop()
	for {
		now := t.view()
		if err := rd.catchUp(now.reply); err != nil {
			return err
		}
		if now.notice != rd.notice {
			rd.notice = now.notice
			if err := rd.emit(Event{Type: Notice, Detail: now.notice}); err != nil {
				return err
			}
		}
		select {
		case <-now.replyChanged:
		case <-now.noticeChanged:
		case <-ticker.C:
			if err := rd.emit(Event{Type: Tick}); err != nil {
				return err
			}
		case <-t.ended:
			return nil
		case <-ctx.Done():
			return context.Cause(ctx)
		}
	}
}

// catchUp sends what the reader lacks of reply.
func (rd *reader) catchUp(reply journal.Reply) error {
	event := Event{Type: Delta}
	if !rd.started {
		cursor, valid := journal.ParseCursor(rd.resumeAt, reply)
		if !valid {
			event.Type = Snapshot
		}
		rd.cursor = cursor
		rd.started = true
		rd.resumeAt = ""
	}
	event.Text, event.Reasoning = rd.cursor.Advance(reply)
	if event.Type == Delta && event.Text == "" && event.Reasoning == "" {
		return nil
	}
	if event.Type == Delta {
		rd.notice = "" // text withdraws a notice
	}
	return rd.emit(event)
}
