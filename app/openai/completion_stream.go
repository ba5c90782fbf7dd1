package openai

import (
	"bytes"
	"context"
	"encoding/json"
	"encoding/json/jsontext"
	"errors"
	"fmt"
	"net/http"

	"github.com/chatkeep/chatkeep/app/access"
	"github.com/chatkeep/chatkeep/app/chat"
	"github.com/chatkeep/chatkeep/app/reply"
)

// Events is where a stream goes.
type Events interface {
	// Send writes whole server-sent events.
	Send(frames []byte) error
	KeepAlive() error
}

// CompletionFormat is what a stream's chunks depend on, beside the reply.
type CompletionFormat struct {
	Model        string
	IncludeUsage bool
}

type delta struct {
	Role      string     `json:"role,omitempty"`
	Content   *string    `json:"content,omitempty"`
	Refusal   *string    `json:"refusal,omitempty"`
	ToolCalls []toolCall `json:"tool_calls,omitempty"`
}

var errRewritten = &Error{
	Status: http.StatusConflict, Code: "reply_changed", Message: "This reply was edited while it was being sent.",
}

// StreamCompletion sends a reply from its beginning. Only a complete one ends with a finish
// reason and [DONE]; any other ends with an error, which OpenAI's clients raise.
func (s *Service) StreamCompletion(
	ctx context.Context, actor access.Actor, r Reply, format CompletionFormat, out Events,
) error {
	c := &chunker{head: newCompletion(r, format.Model, "chat.completion.chunk")}
	if err := c.begin(); err != nil {
		return err
	}
	hasSent := false
	err := s.replies.Follow(ctx, actor, r.Task, "", func(event reply.Event) error {
		switch event.Type {
		case reply.Tick:
			return out.KeepAlive()
		case reply.Snapshot, reply.Delta:
			if event.Type == reply.Snapshot && hasSent {
				return errRewritten
			}
			hasSent = hasSent || event.Text != "" || event.Reasoning != ""
			c.addText("reasoning_content", event.Reasoning)
			c.addText("content", event.Text)
		case reply.Done:
			if failure := Failure(event.Message); failure != nil {
				return failure
			}
			if err := s.addEnd(c, event.Message, format.IncludeUsage); err != nil {
				return err
			}
		default:
			return nil
		}
		return out.Send(c.take())
	})
	if failure, isFailure := errors.AsType[*Error](err); isFailure {
		if err := c.add(map[string]*Error{"error": failure}); err != nil {
			return err
		}
		return out.Send(c.take())
	}
	return err
}

// addEnd also has the calls of the caller's functions, so that none is run for a reply that then fails.
func (s *Service) addEnd(c *chunker, m *chat.Message, includeUsage bool) error {
	answer, err := s.messageOf(m)
	if err != nil {
		return err
	}
	var chunks []Completion
	if answer.Refusal != nil {
		chunks = append(chunks, c.chunk(delta{Refusal: answer.Refusal}))
	}
	for i, call := range answer.ToolCalls {
		call.Index = &i
		chunks = append(chunks, c.chunk(delta{ToolCalls: []toolCall{call}}))
	}
	last := c.chunk(delta{})
	last.Choices[0].FinishReason, last.Chatkeep = new(finishReasonOf(m, answer)), new(ExtrasOf(m))
	chunks = append(chunks, last)
	if includeUsage {
		counts := c.head
		counts.Choices, counts.Usage = []choice{}, usageOf(m)
		chunks = append(chunks, counts)
	}
	for _, chunk := range chunks {
		if err := c.add(chunk); err != nil {
			return err
		}
	}
	c.frames = append(c.frames, "data: [DONE]\n\n"...)
	return nil
}

// chunker collects a completion's chunks as server-sent events.
type chunker struct {
	head   Completion // what all chunks share
	frames []byte
	// opening and closing are a chunk's frame around the fields of its delta.
	opening, closing []byte
}

func (c *chunker) chunk(d delta) Completion {
	chunk := c.head
	chunk.Choices = []choice{{Delta: &d}}
	return chunk
}

// begin adds the first chunk, and prepares the frame for text, which is needed for every token.
func (c *chunker) begin() error {
	if err := c.add(c.chunk(delta{})); err != nil {
		return err
	}
	const before = `"delta":{`
	empty := bytes.Clone(c.take())
	cut := bytes.LastIndex(empty, []byte(before)) + len(before)
	c.opening, c.closing = empty[:cut], empty[cut:]
	return c.add(c.chunk(delta{Role: chat.RoleAssistant, Content: new("")}))
}

func (c *chunker) add(data any) error {
	encoded, err := json.Marshal(data)
	if err != nil {
		return fmt.Errorf("encode a chunk: %w", err)
	}
	c.frames = fmt.Appendf(c.frames, "data: %s\n\n", encoded)
	return nil
}

func (c *chunker) addText(field, text string) {
	if text == "" {
		return
	}
	frames := c.frames
	frames = append(frames, c.opening...)
	frames = append(frames, '"')
	frames = append(frames, field...)
	frames = append(frames, `":`...)
	frames, _ = jsontext.AppendQuote(frames, text) // invalid UTF-8 is replaced, which is all we could do
	frames = append(frames, c.closing...)
	c.frames = frames
}

// take returns the frames so far, which are valid until the next is added.
func (c *chunker) take() []byte {
	frames := c.frames
	c.frames = c.frames[:0]
	return frames
}
