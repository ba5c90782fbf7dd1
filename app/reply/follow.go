package reply

import (
	"context"
	"errors"
	"slices"
	"time"
	"unicode/utf8"

	"github.com/chatkeep/chatkeep/app/access"
	"github.com/chatkeep/chatkeep/app/chat"
	"github.com/chatkeep/chatkeep/app/journal"
	"github.com/chatkeep/chatkeep/app/problem"
	"github.com/chatkeep/chatkeep/app/wait"
)

// KeepAlive is the longest that a healthy connection stays silent.
const KeepAlive = 10 * time.Second

// noticeOutdated differs from every notice, so that a reader is sent the next one, whatever it is.
const noticeOutdated = "outdated"

// Follow sends a task's events, from the given cursor or else from a snapshot,
// and returns nil once it has sent Done. Nothing is queued for a reader: however
// long send takes, the next event holds all that has come since.
func (r *Runner) Follow(ctx context.Context, actor access.Actor, id, cursor string, send func(Event) error) error {
	r.counters.update(func(s *Stats) { s.Readers++ })
	defer r.counters.update(func(s *Stats) { s.Readers-- })

	reader := &reader{resumeAt: cursor, send: send, sentCalls: map[string]callState{}}
	message, err := r.followToEnd(ctx, actor, id, reader)
	if errors.Is(err, problem.ErrNotFound) {
		return reader.emit(Event{Type: Done, Status: Unknown})
	}
	if err != nil {
		return err
	}

	return reader.finish(message)
}

// followToEnd has the reader follow a task for as long as it is unfinished, and returns its message.
// The error is problem.ErrNotFound if the actor may not read the task, or it is deleted.
func (r *Runner) followToEnd(ctx context.Context, actor access.Actor, id string, rd *reader) (*chat.Message, error) {
	changed, leave := r.watchers.join(id)
	defer leave()
	ticker := time.NewTicker(KeepAlive)
	defer ticker.Stop()
	if err := r.chats.CheckReadTask(actor, id); err != nil {
		return nil, err
	}
	for {
		view, err := r.viewer(id)
		if err != nil {
			return nil, err
		}
		if err := rd.readCalls(r.chats, id); err != nil {
			return nil, err
		}
		if view == nil {
			break
		}
		if err := rd.followUntil(ctx, changed, view, ticker.C); err != nil {
			return nil, err
		}
	}
	message, err := r.chats.Message(actor, id)
	if err != nil {
		return nil, err
	}
	if len(rd.sentCalls)+len(rd.newCalls) == 0 {
		message.SetToolCalls(nil)
		return message, nil
	}
	return message, r.chats.ShowToolCalls(message)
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

	// sentCalls are those that the follower has been sent, by their ids. newCalls are still to be sent.
	sentCalls map[string]callState
	newCalls  []*chat.ToolCall
}

// callState is what a follower must hear of. A call can get a warning while it stays pending.
type callState struct{ status, warning string }

// finish sends what the reader lacks of a task's message, and then Done.
func (rd *reader) finish(message *chat.Message) error {
	if err := rd.catchUpAfterChange(replyOf(message)); err != nil {
		return err
	}
	for _, call := range rd.newCalls { // a superuser has cut the text that they follow
		if err := rd.emit(Event{Type: Tool, Call: call}); err != nil {
			return err
		}
	}
	return rd.emit(Event{Type: Done, Status: message.Status(), Error: message.Failure(), Message: message})
}

func (rd *reader) emit(event Event) error {
	event.Cursor = rd.cursor
	return rd.send(event)
}

// followUntil sends a task's text and notices, and returns nil once anything else about it has changed.
func (rd *reader) followUntil(
	ctx context.Context, changed <-chan struct{}, view func() view, ticks <-chan time.Time,
) error {
	for catchUp := rd.catchUpAfterChange; ; catchUp = rd.catchUp {
		now := view()
		if stale := wait.Drain(changed); stale { // the text may be that of a step whose calls are yet to be read
			return nil
		}
		if err := catchUp(now.reply); err != nil {
			return err
		}
		if now.notice != rd.notice {
			rd.notice = now.notice
			event := Event{Type: Notice, Detail: now.notice, Waiting: now.notice == noticeWaiting}
			if err := rd.emit(event); err != nil {
				return err
			}
		}
		select {
		case <-now.replyChanged:
		case <-now.noticeChanged:
		case <-ticks:
			if err := rd.emit(Event{Type: Tick}); err != nil {
				return err
			}
		case <-changed:
			return nil
		case <-ctx.Done():
			return context.Cause(ctx)
		}
	}
}

// readCalls finds the calls whose state the follower does not know.
func (rd *reader) readCalls(chats *chat.Store, id string) error {
	states, err := chats.CallStates(id)
	if err != nil {
		return err
	}
	isKnown := func(state chat.CallState) bool {
		return rd.sentCalls[state.ID] == callState{state.Status, state.Warning}
	}
	rd.newCalls, err = chats.LoadCalls(slices.DeleteFunc(states, isKnown))
	return err
}

// catchUpAfterChange is catchUp for a reply that may have new calls, and whose text may have been
// replaced: a superuser has edited it, a thought was moved, or a structured reply has replaced a part.
func (rd *reader) catchUpAfterChange(reply journal.Reply) error {
	if !rd.cursor.Within(reply) {
		rd.started = false
	}
	if !rd.started {
		if err := rd.catchUp(reply); err != nil {
			return err
		}
	}
	for len(rd.newCalls) > 0 && rd.newCalls[0].Offset() <= utf8.RuneCountInString(reply.Text) {
		call := rd.newCalls[0]
		end := byteOffset(reply.Text, call.Offset())
		if end > rd.cursor.TextOffset() {
			if err := rd.catchUp(journal.Reply{Text: reply.Text[:end], Reasoning: reply.Reasoning}); err != nil {
				return err
			}
		}
		if err := rd.emit(Event{Type: Tool, Call: call}); err != nil {
			return err
		}
		rd.sentCalls[call.Id], rd.newCalls = callState{call.Status(), call.Warning()}, rd.newCalls[1:]
		if rd.notice == noticeWaiting { // so that it comes again if the task still waits
			rd.notice = noticeOutdated
		}
	}
	return rd.catchUp(reply)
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
