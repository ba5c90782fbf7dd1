package reply

import (
	"context"
	"errors"
	"time"

	"github.com/pocketbase/pocketbase/core"
	"github.com/pocketbase/pocketbase/tools/types"

	"github.com/chatkeep/chatkeep/app/chat"
	"github.com/chatkeep/chatkeep/app/journal"
)

// KeepAlive is the longest that a healthy connection stays silent.
const KeepAlive = 10 * time.Second

// Follow sends a task's events, from the given cursor or else from a snapshot,
// and returns nil once it has sent Done. Nothing is queued for a reader: however
// long send takes, the next event holds all that has come since.
func (r *Runner) Follow(ctx context.Context, actor chat.Actor, id, cursor string, send func(Event) error) error {
	r.tally.count(func(s *Stats) { s.Readers++ })
	defer r.tally.count(func(s *Stats) { s.Readers-- })

	reader := &reader{resumeAt: cursor, send: send}
	t, err := r.readable(actor, id)
	if t != nil {
		err = reader.followLive(ctx, t)
	}
	var message *core.Record
	if err == nil {
		message, err = r.chats.Message(actor, id)
	}
	if errors.Is(err, chat.ErrNotFound) {
		return reader.emit(Event{Type: Done, Status: Unknown})
	}
	if err != nil {
		return err
	}

	reply := replyOf(message)
	if !reader.cursor.Within(reply) { // a superuser has edited it, or a structured reply has replaced a part
		reader.started = false
	}
	if err := reader.catchUp(reply); err != nil {
		return err
	}
	return reader.emit(Event{Type: Done, Status: message.GetString("status"), Error: message.GetString("error"), Message: message})
}

// readable returns a task that the actor may read if it is at work, nil if it has
// ended, or ErrNotFound.
func (r *Runner) readable(actor chat.Actor, id string) (*task, error) {
	record, err := r.chats.Task(actor, id)
	if err != nil || !chat.IsUnfinished(record) {
		return nil, err
	}
	return r.running(id)
}

type reader struct {
	send     func(Event) error
	resumeAt string
	started  bool
	cursor   journal.Cursor
	notice   string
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
		var valid bool
		if rd.cursor, valid = journal.ParseCursor(rd.resumeAt, reply); !valid {
			event.Type = Snapshot
		}
		rd.started, rd.resumeAt = true, ""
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

// Progress is how far a task has come.
type Progress struct {
	Status      string         `json:"status"`
	Response    string         `json:"response"`
	Reasoning   string         `json:"reasoning"`
	Error       string         `json:"error"`
	CompletedAt types.DateTime `json:"completedAt"`
	Notice      string         `json:"notice"`
}

// Progress returns the state of a task that the actor may read, or ErrNotFound.
func (r *Runner) Progress(actor chat.Actor, id string) (Progress, error) {
	for {
		record, err := r.chats.Task(actor, id)
		if err != nil {
			return Progress{}, err
		}
		p := Progress{Status: record.GetString("status"), Error: record.GetString("error"), CompletedAt: record.GetDateTime("completedAt")}
		if !chat.IsUnfinished(record) {
			message, err := r.chats.Message(actor, id)
			if err == nil {
				p.Response, p.Reasoning = message.GetString("content"), message.GetString("reasoning")
			}
			if errors.Is(err, chat.ErrNotFound) && p.Status == chat.Failed { // its message could not be saved
				err = nil
			}
			return p, err
		}

		t, err := r.running(id)
		if err != nil {
			return Progress{}, err
		}
		if t != nil { // else it has ended since its record was read
			now := t.view()
			p.Response, p.Reasoning, p.Notice = now.reply.Text, now.reply.Reasoning, now.notice
			return p, nil
		}
	}
}

// Transcript is chat.Store.Transcript with the text so far in unfinished replies.
func (r *Runner) Transcript(actor chat.Actor, session string, w chat.Window) (*chat.Transcript, error) {
	transcript, err := r.chats.Transcript(actor, session, w)
	if err != nil {
		return nil, err
	}
	for _, item := range transcript.Items {
		if err := r.FillIn(actor, item); err != nil {
			return nil, err
		}
	}
	return transcript, nil
}

// FillIn gives a node that stands for an unfinished task its text so far. It stays
// unfinished even if the task has just ended: its reader will follow it, and so
// get the whole message.
func (r *Runner) FillIn(actor chat.Actor, node *core.Record) error {
	if !node.IsNew() {
		return nil
	}
	progress, err := r.Progress(actor, node.Id)
	if err != nil && !errors.Is(err, chat.ErrNotFound) {
		return err
	}
	node.Load(chat.Fields{"content": progress.Response, "reasoning": progress.Reasoning})
	return nil
}
