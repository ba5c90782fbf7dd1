package aisdk

import (
	"cmp"
	"context"
	"errors"
	"strconv"

	"github.com/chatkeep/chatkeep/app/access"
	"github.com/chatkeep/chatkeep/app/chat"
	"github.com/chatkeep/chatkeep/app/records"
	"github.com/chatkeep/chatkeep/app/reply"
)

// Chunk is an event of the SDK's UI message stream. The SDK gives up on a type
// that it does not know, so only long-standing ones are sent.
type Chunk struct {
	Type         string `json:"type"`
	ID           string `json:"id,omitempty"`
	Delta        string `json:"delta,omitempty"`
	MessageID    string `json:"messageId,omitempty"`
	Metadata     any    `json:"messageMetadata,omitzero"`
	FinishReason string `json:"finishReason,omitempty"`
	ErrorText    string `json:"errorText,omitempty"`
	Data         any    `json:"data,omitzero"`
	Transient    bool   `json:"transient,omitzero"`
}

var finishReasons = map[string]string{"stop": "stop", "length": "length", "content_filter": "content-filter"}

// Stream sends a reply from its beginning, since the SDK has no cursor. With the
// same message id, that replaces whatever part of it the client holds.
func (s *Service) Stream(
	ctx context.Context, user access.Actor, task string, send func([]Chunk) error, keepAlive func() error,
) error {
	t := translator{chunks: []Chunk{{Type: "start", MessageID: task}}}
	err := s.replies.Follow(ctx, user, task, "", func(event reply.Event) error {
		if event.Type == reply.Tick {
			return keepAlive()
		}
		if event.Type == reply.Snapshot && t.parts > 0 {
			return errors.New("the reply was replaced") // breaking off makes the client load it again
		}
		return send(t.translate(event))
	})
	if err != nil { // success proves nothing: writes to a client that has lost its network succeed too
		s.deliveries.note(task, false)
	}
	return err
}

// translator turns a reply's events into chunks.
type translator struct {
	chunks []Chunk
	open   string // the kind of the part that is being written
	parts  int
}

// translate returns chunks that are valid until its next call.
func (t *translator) translate(event reply.Event) []Chunk {
	switch event.Type {
	case reply.Snapshot, reply.Delta:
		t.write("reasoning", event.Reasoning)
		t.write("text", event.Text)
	case reply.Notice:
		t.add(Chunk{Type: "data-notice", Data: records.Fields{"detail": event.Detail}, Transient: true})
	case reply.Done:
		t.finish(event)
	}
	chunks := t.chunks
	t.chunks = t.chunks[:0]
	return chunks
}

func (t *translator) finish(done reply.Event) {
	t.closePart() // an open part would stay "streaming" for ever
	if done.Message != nil {
		t.add(Chunk{Type: "message-metadata", Metadata: metadataOf(done.Message)})
	}
	switch done.Status {
	case chat.Completed:
		t.add(Chunk{Type: "finish", FinishReason: cmp.Or(finishReasons[done.Message.FinishReason()], "other")})
	case chat.Cancelled:
		t.add(Chunk{Type: "abort"})
	default:
		t.add(Chunk{Type: "error", ErrorText: cmp.Or(done.Error, "This reply has been deleted.")})
	}
}

func (t *translator) write(kind, delta string) {
	if delta == "" {
		return
	}
	if t.open != kind {
		t.closePart()
		t.open = kind
		t.parts++
		t.add(Chunk{Type: kind + "-start", ID: strconv.Itoa(t.parts)})
	}
	t.add(Chunk{Type: kind + "-delta", ID: strconv.Itoa(t.parts), Delta: delta})
}

func (t *translator) closePart() {
	if t.open != "" {
		t.add(Chunk{Type: t.open + "-end", ID: strconv.Itoa(t.parts)})
	}
}

func (t *translator) add(chunk Chunk) { t.chunks = append(t.chunks, chunk) }
