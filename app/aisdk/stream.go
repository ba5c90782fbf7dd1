package aisdk

import (
	"context"
	"encoding/json/jsontext"
	"errors"

	"github.com/chatkeep/chatkeep/app/access"
	"github.com/chatkeep/chatkeep/app/records"
	"github.com/chatkeep/chatkeep/app/reply"
)

// Chunk is an event of the SDK's UI message stream. The SDK gives up on a type
// that it does not know, so only long-standing ones are sent where there is a choice.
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

	ToolCallID       string         `json:"toolCallId,omitempty"`
	ToolName         string         `json:"toolName,omitempty"`
	Input            jsontext.Value `json:"input,omitzero"`
	Output           any            `json:"output,omitzero"`
	Dynamic          bool           `json:"dynamic,omitzero"`
	ProviderExecuted bool           `json:"providerExecuted,omitzero"`
	ApprovalID       string         `json:"approvalId,omitempty"`
	Reason           string         `json:"reason,omitempty"`

	Resource
}

// Reply is what a client is to be sent: a task, without the parts of it that the client holds.
type Reply struct {
	Task string
	Held []Part
}

// errPaused ends the stream of a reply that waits for approval.
var errPaused = errors.New("the reply waits for approval")

// Stream sends a reply until it ends or waits for approval. The SDK has no cursor, so it gets a
// reply from its beginning, and replaces its own copy. Only after an approval does it add to that.
func (s *Service) Stream(
	ctx context.Context, user access.Actor, r Reply, send func([]Chunk) error, keepAlive func() error,
) error {
	t := newTranslator(r.Task, r.Held)
	err := s.replies.Follow(ctx, user, r.Task, "", func(event reply.Event) error {
		if event.Type == reply.Tick {
			return keepAlive()
		}
		if event.Type == reply.Snapshot && t.parts > 0 {
			t.reset()
		}
		if err := s.translate(t, r.Task, event); err != nil {
			return err
		}
		err := send(t.take())
		if err == nil && event.Waiting {
			return errPaused
		}
		return err
	})
	if err != nil { // success proves nothing: writes to a client that has lost its network succeed too
		s.deliveries.note(r.Task, false)
	}
	if errors.Is(err, errPaused) {
		return nil
	}
	return err
}

func (s *Service) translate(t *translator, task string, event reply.Event) error {
	switch event.Type {
	case reply.Snapshot:
		// The events of its calls come after a snapshot, and a part cannot be moved.
		calls, err := s.chats.ToolCallsOf(task)
		if err != nil {
			return err
		}
		t.write("reasoning", event.Reasoning)
		t.text(event.Text, calls)
	case reply.Delta:
		t.write("reasoning", event.Reasoning)
		t.write("text", event.Text)
	case reply.Tool:
		t.call(event.Call)
	case reply.Notice:
		t.add(Chunk{Type: "data-notice", Data: records.Fields{"detail": event.Detail}, Transient: true})
		if event.Waiting {
			t.pause()
		}
	case reply.Done:
		t.closePart()
		if err := s.addResources(t, event.Message); err != nil {
			return err
		}
		t.finish(event)
	}
	return nil
}
