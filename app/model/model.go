// Package model talks to language models. It knows their wire formats and
// quirks, and nothing of chats, storage or retries.
package model

import (
	"context"
	"io"
	"strings"
	"time"
)

// A Streamer writes replies.
type Streamer interface {
	// Stream makes one call and passes each piece of the reply to emit, as valid
	// UTF-8, before it returns. A nil error means that the model said it had
	// finished. Any other error is an *Error, unless ctx ended first.
	Stream(ctx context.Context, req Request, emit func(Delta)) (Result, error)
}

// A Model is a provider's API, or the guide.
type Model interface {
	Streamer

	// List names the models on offer, which also proves the connection.
	List(ctx context.Context) ([]Info, error)
	// ContextSize is how many tokens the server would give req now, or zero if it does not say.
	ContextSize(ctx context.Context, req Request) int
}

// New returns the Model that p serves. It is cheap: all models share their connections.
func New(p Provider) Model {
	at := newEndpoint(p)
	if p.API == anthropicAPI {
		return anthropicModel{at}
	}
	return openAIModel{at}
}

// maxAnswerBytes ends a Complete whose model never does.
const maxAnswerBytes = 1 << 20

// Complete makes one call and returns the reply's text, without its reasoning.
func Complete(ctx context.Context, m Streamer, req Request) (string, Result, error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	var text strings.Builder
	received := 0
	result, err := m.Stream(ctx, req, func(d Delta) {
		text.WriteString(d.Text)
		received += len(d.Text) + len(d.Reasoning)
		if received > maxAnswerBytes {
			cancel()
		}
	})
	if received > maxAnswerBytes {
		return "", result, &Error{Fault: Refused, Message: "The model's answer is longer than 1 MB."}
	}
	return text.String(), result, err
}

// Provider says where a model is served and how to address it.
type Provider struct {
	API     string // "openai" or "anthropic"
	Preset  string // whose dialect of the API; empty for the default one
	URL     string
	Key     string
	Headers map[string]string

	// StallTimeout is how long a call may stay silent before it counts as broken.
	// Zero means five minutes.
	StallTimeout time.Duration
	// ReadDelay, if set, says how long a reply's next pieces may wait to be read.
	ReadDelay func() time.Duration
	// OpenImage reads an Image by its key.
	OpenImage func(key string) (io.ReadCloser, error)
}

// Role is the speaker of a Message.
type Role string

// The speakers that a model knows. Instructions travel in Request.System.
const (
	User      Role = "user"
	Assistant Role = "assistant"
)

// Request is one call to a model. It is plain data.
type Request struct {
	Model  string
	System string
	// Messages is the conversation. If the last one is the assistant's and has no
	// tool calls, the model is asked to carry that text on.
	Messages []Message
	// User is the stable id of the person asking.
	User string
	// MaxTokens caps the reply; zero leaves it to the provider where it may.
	MaxTokens int
	// Options are further fields of the request body, such as temperature.
	// A nil value removes a field that would otherwise be sent.
	Options map[string]any
	// Tools are what the model may call. Without any, earlier calls are sent as text.
	Tools []Tool
}

// Message is one turn of a conversation, or one step of the assistant's turn.
type Message struct {
	Role   Role
	Text   string
	Images []Image
	// ToolCalls follow the assistant's text, each with its result.
	ToolCalls []ToolCall
	// Verbatim is that of the Result in which the model made those calls.
	Verbatim Verbatim
}

// Image names a picture attached to a Message. It is read only while the request is sent.
type Image struct {
	MediaType string
	Key       string
	Size      int // in bytes
}

// Delta is the next piece of a reply.
type Delta struct {
	Text      string
	Reasoning string
}

// Why a model stopped. Any other reason is the provider's own word.
const (
	FinishStop      = "stop"
	FinishLength    = "length"
	FinishToolCalls = "tool_calls"
	// FinishRefusal means that the model declined. Its words are the reply's text.
	FinishRefusal = "refusal"
	// FinishFilter means that the provider stopped the reply, or would not start it.
	FinishFilter = "content_filter"
)

// Result is what a model reports once it has stopped. Usage, Sources, Pictures
// and ToolsWithdrawn may be set even when the call failed.
type Result struct {
	FinishReason string
	// Explanation is the provider's reason for a refusal or a filter, if it gave one.
	Explanation string
	Usage       Usage

	// ToolCalls are the calls that the model finished writing, in its order.
	ToolCalls []ToolCall
	// Verbatim has to come back with the ToolCalls. It is empty without any.
	Verbatim Verbatim
	// ToolsWithdrawn says that the model takes no tools, and was asked without them.
	ToolsWithdrawn bool

	// Sources are in the provider's order: "[1]" in the text is the first.
	Sources  []Source
	Pictures []Picture
	// Omitted names the kinds of output that were not kept, such as "audio".
	Omitted []string
}

// Source is something that a provider says a reply drew on.
type Source struct {
	Title string
	URL   string // empty, or an http or https address
	Text  string // the passage, if the provider gave it
}

// Picture is an image that a model made: a PNG, JPEG, GIF or WebP, by its content.
type Picture struct {
	MediaType string
	Data      []byte
}

// Usage counts tokens as the provider reported them.
type Usage struct {
	InputTokens  int `json:"inputTokens"`
	OutputTokens int `json:"outputTokens"`
}

// Info describes a model on offer.
type Info struct {
	ID string `json:"id"`
	// ContextSize is in tokens, or zero when the provider does not say.
	ContextSize int `json:"contextSize"`
}

// Fault sorts failures by what the caller should do about them.
type Fault int

const (
	// Broken is a stream that was cut, stalled or reported an error: try again.
	Broken Fault = iota
	// Busy is a 429 or 5xx: try again after a pause.
	Busy
	// Unreachable means that no connection was made, or the model is still loading.
	Unreachable
	// Overflow means that the request does not fit the model's context.
	Overflow
	// Refused is any other 4xx, or an answer beyond all limits: the same request would fail again.
	Refused
)

// Error is a failed call. Its message is fit to show to users and holds no secret.
type Error struct {
	Fault      Fault
	Status     int // of the HTTP answer, if there was one
	Message    string
	RetryAfter time.Duration
}

func (e *Error) Error() string { return e.Message }
