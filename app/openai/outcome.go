package openai

import (
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"time"

	"github.com/chatkeep/chatkeep/app/access"
	"github.com/chatkeep/chatkeep/app/chat"
	"github.com/chatkeep/chatkeep/app/model"
	"github.com/chatkeep/chatkeep/app/reply"
)

// firstOutputWait is long enough for a provider's refusal, and too short for a proxy to give up.
const firstOutputWait = 2 * time.Second

var errDeleted = &Error{Status: http.StatusNotFound, Code: "reply_deleted", Message: "This reply has been deleted."}

// AwaitOutput comes before a stream's headers, so that a reply which fails at once is answered with an HTTP status.
func (s *Service) AwaitOutput(ctx context.Context, actor access.Actor, task string) error {
	errBegun := errors.New("the reply has begun, or may take long to")
	ctx, cancel := context.WithTimeoutCause(ctx, firstOutputWait, errBegun)
	defer cancel()
	err := s.replies.Follow(ctx, actor, task, "", func(event reply.Event) error {
		if event.Text != "" || event.Reasoning != "" || event.Type == reply.Tool {
			return errBegun
		}
		if event.Type != reply.Done {
			return nil
		}
		if failure := Failure(event.Message); failure != nil {
			return failure
		}
		return nil
	})
	if errors.Is(err, errBegun) {
		return nil
	}
	return err
}

// Failure says why an ended reply is not complete, or returns nil if it is. m is nil for a deleted
// one. No retry mends any of these: it would join the same task, which has done its own retrying.
func Failure(m *chat.Message) *Error {
	if m == nil {
		return errDeleted
	}
	option, refused := reply.Refusal(m)
	switch {
	case m.Status() == chat.Completed:
		return nil
	case m.Status() == chat.Cancelled:
		return &Error{Status: http.StatusConflict, Code: "reply_cancelled", Message: "This reply was stopped."}
	case m.Status() == chat.Interrupted:
		return &Error{Status: http.StatusInternalServerError, Code: "reply_interrupted", Message: m.Failure()}
	case reply.IsOverflow(m):
		const code = "context_length_exceeded"
		return &Error{Status: http.StatusBadRequest, Code: code, Param: "messages", Message: m.Failure()}
	case reply.IsOverBudget(m):
		return OverBudget(m.Failure())
	case refused:
		return unsupported(option, m.Failure())
	default:
		return &Error{Status: http.StatusBadGateway, Code: "reply_failed", Message: m.Failure()}
	}
}

func unsupported(param, message string) *Error {
	return &Error{Status: http.StatusBadRequest, Code: "unsupported_value", Param: param, Message: message}
}

// UsageOf counts the tokens of all of a reply's calls to its model.
func UsageOf(m *chat.Message) (usage model.Usage) {
	_ = json.Unmarshal([]byte(m.Usage()), &usage) // a provider may have reported none
	return usage
}

// Extras are what an answer has under "chatkeep", since OpenAI's has no place for them.
type Extras struct {
	Session string `json:"session"`
	Task    string `json:"task"`
	// LeftOut are sentences about what the model was not given, or the reply lacks.
	LeftOut []string      `json:"leftOut,omitempty"`
	Sources []chat.Source `json:"sources,omitempty"`
	// Files are the addresses, from the server's root, of pictures that the model has made.
	Files []string `json:"files,omitempty"`
}

// ExtrasOf returns the Extras of an ended reply.
func ExtrasOf(m *chat.Message) Extras {
	extras := Extras{Session: m.Session(), Task: m.Id, LeftOut: reply.DescribeLeftOut(m), Sources: m.Sources()}
	if m.ContextStart() != "" {
		extras.LeftOut = append(extras.LeftOut, "The oldest turns did not fit the model's context, and were left out.")
	}
	for _, name := range m.Files() {
		extras.Files = append(extras.Files, "/api/files/"+chat.Messages+"/"+m.Id+"/"+name)
	}
	return extras
}
