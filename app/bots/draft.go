package bots

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/chatkeep/chatkeep/app/access"
	"github.com/chatkeep/chatkeep/app/bots/richtext"
	"github.com/chatkeep/chatkeep/app/chat"
	"github.com/chatkeep/chatkeep/app/problem"
	"github.com/chatkeep/chatkeep/app/reply"
)

// draft follows what a delivery has to show.
type draft struct {
	changed signal
	ended   chan struct{}

	mu      sync.Mutex
	written written
	err     error
}

// written is a reply or a note, as far as it has come.
type written struct {
	text []byte
	// notice says why no text is arriving.
	notice string
	calls  []*chat.ToolCall
	done   bool
	// message is set when a reply is done.
	message *chat.Message
}

// follow returns a delivery's draft, which grows until ctx ends.
func (w *worker) follow(ctx context.Context, d delivery) *draft {
	dr := &draft{
		changed: newSignal(), ended: make(chan struct{}), written: written{text: []byte(d.Note), done: d.Task == ""},
	}
	w.goroutines.Go(func() {
		defer close(dr.ended)
		if d.Task != "" {
			err := w.replies.Follow(ctx, access.Server, d.Task, "", dr.apply)
			dr.mu.Lock()
			defer dr.mu.Unlock()
			dr.err = err
		}
	})
	return dr
}

func (dr *draft) apply(event reply.Event) error {
	defer dr.changed.notify()
	dr.mu.Lock()
	defer dr.mu.Unlock()
	w := &dr.written
	switch event.Type {
	case reply.Snapshot, reply.Delta:
		if event.Type == reply.Snapshot {
			w.text = nil
		}
		w.text = append(w.text, event.Text...)
		w.notice = ""
		if len(w.text) == 0 && event.Reasoning != "" {
			w.notice = "Thinking…"
		}
	case reply.Notice:
		w.notice = event.Detail
	case reply.Tool:
		if i := w.indexOf(event.Call.Id); i >= 0 {
			w.calls[i] = event.Call
		} else {
			w.calls = append(w.calls, event.Call)
		}
	case reply.Done:
		if event.Status == reply.Unknown {
			return problem.ErrNotFound
		}
		w.done, w.message = true, event.Message
	}
	return nil
}

// now returns what is written, which later events do not change.
func (dr *draft) now() (written, error) {
	dr.mu.Lock()
	defer dr.mu.Unlock()
	now := dr.written
	now.calls = slices.Clone(now.calls)
	return now, dr.err
}

func (w written) indexOf(call string) int {
	return slices.IndexFunc(w.calls, func(c *chat.ToolCall) bool { return c.Id == call })
}

// parts cuts the reply into messages. Each of the calls given gets its own, in its place.
func (w written) parts(delivery string, calls []string, limit int) (parts []Part) {
	add := func(text richtext.Text) {
		for _, piece := range text.Split(limit) {
			parts = append(parts, Part{Key: partKey(delivery, len(parts)), First: len(parts) == 0, Text: piece})
		}
	}
	text, from := []rune(string(w.text)), 0
	for _, id := range calls {
		i := w.indexOf(id)
		if i < 0 { // the draft is still catching up, and must not take back what is posted
			return parts
		}
		to := min(max(w.calls[i].Offset(), from), len(text))
		add(richtext.Parse(string(text[from:to])))
		add(describeCall(w.calls[i]))
		parts[len(parts)-1].Choices = choices(w.calls[i])
		from = to
	}
	add(w.ending(string(text[from:])))
	if w.message != nil && len(w.text) > 0 && len(parts) > 0 {
		parts[len(parts)-1].Thumbs = []string{thumbUp + w.message.Id, thumbDown + w.message.Id}
	}
	return parts
}

// ending is the last stretch of the text, with all that is said below it.
func (w written) ending(markdown string) richtext.Text {
	if w.message == nil {
		return richtext.Parse(markdown).WithNote(w.progress())
	}
	text := richtext.Reply(markdown, w.message.Sources())
	for _, note := range remarks(w.message) {
		text = text.WithNote(note)
	}
	return text
}

// remarks explain an end other than the usual one, and what the reply has gone without.
func remarks(message *chat.Message) []string {
	notes := reply.DescribeLeftOut(message)
	switch status := message.Status(); {
	case status == chat.Cancelled:
		return append(notes, stoppedNote)
	case status != chat.Completed:
		return append(notes, "The reply failed: "+cmp.Or(message.Failure(), status))
	case message.FinishReason() == "length":
		return append(notes, "The reply reached its length limit.")
	case len(notes) == 0 && len(message.Files()) == 0 && strings.TrimSpace(message.Content()) == "":
		return []string{"The model gave an empty reply."}
	default:
		return notes
	}
}

// progress says what an unfinished reply is doing, unless its buttons do.
func (w written) progress() string {
	if w.awaitsApproval() {
		return ""
	}
	for _, call := range w.calls {
		if call.Status() == chat.CallStarted {
			return cmp.Or(w.notice, "Using "+toolName(call)+"…")
		}
	}
	return w.notice
}

func (w written) awaitsApproval() bool {
	isPending := func(call *chat.ToolCall) bool { return call.Status() == chat.CallPending }
	return !w.done && slices.ContainsFunc(w.calls, isPending)
}

func (p Part) digest() string { return digest(fmt.Sprintf("%#v", p)) }

func partKey(delivery string, i int) string { return fmt.Sprint(delivery, "-", i) }
