package bots

import (
	"cmp"
	"context"
	"fmt"
	"sync"

	"github.com/chatkeep/chatkeep/app/access"
	"github.com/chatkeep/chatkeep/app/bots/richtext"
	"github.com/chatkeep/chatkeep/app/chat"
	"github.com/chatkeep/chatkeep/app/problem"
	"github.com/chatkeep/chatkeep/app/reply"
)

// draft is what a delivery has to show, as far as it is written.
type draft struct {
	changed signal
	ended   chan struct{}

	mu   sync.Mutex
	text []byte
	// note says why there is no text yet, or why there is no more.
	note   string
	thumbs []string
	done   bool
	err    error
}

// follow returns a delivery's draft, which grows until ctx ends.
func (w *worker) follow(ctx context.Context, d delivery) *draft {
	dr := &draft{changed: newSignal(), ended: make(chan struct{}), text: []byte(d.Note), done: d.Task == ""}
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
	switch event.Type {
	case reply.Snapshot, reply.Delta:
		if event.Type == reply.Snapshot {
			dr.text = nil
		}
		dr.text = append(dr.text, event.Text...)
		dr.note = ""
		if len(dr.text) == 0 && event.Reasoning != "" {
			dr.note = "Thinking…"
		}
	case reply.Notice:
		dr.note = event.Detail
	case reply.Done:
		if event.Status == reply.Unknown {
			return problem.ErrNotFound
		}
		dr.done = true
		dr.note = endingNote(event)
		if len(dr.text) > 0 {
			dr.thumbs = []string{thumbUp + event.Message.Id, thumbDown + event.Message.Id}
		}
	}
	return nil
}

// endingNote explains an end other than the usual one.
func endingNote(end reply.Event) string {
	switch {
	case end.Status == chat.Cancelled:
		return "Stopped."
	case end.Status != chat.Completed:
		return "The reply failed: " + cmp.Or(end.Error, end.Status)
	case end.Message.FinishReason() == "length":
		return "The reply reached its length limit."
	default:
		return ""
	}
}

// parts cuts the draft into messages, and reports whether they are final.
func (dr *draft) parts(delivery string, limit int) (parts []Part, done bool, err error) {
	dr.mu.Lock()
	markdown, note, thumbs, done, err := string(dr.text), dr.note, dr.thumbs, dr.done, dr.err
	dr.mu.Unlock()

	texts := richtext.Parse(markdown).WithNote(note).Split(limit)
	if done && len(texts) == 0 {
		texts = append(texts, richtext.Text{}.WithNote("The model gave an empty reply."))
	}
	for i, text := range texts {
		parts = append(parts, Part{Key: partKey(delivery, i), First: i == 0, Text: text})
	}
	if done {
		parts[len(parts)-1].Thumbs = thumbs
	}
	return parts, done, err
}

func (p Part) digest() string { return digest(fmt.Sprintf("%#v", p)) }

func partKey(delivery string, i int) string { return fmt.Sprint(delivery, "-", i) }
