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
	// TakesPrefill reports whether the model is known to carry on an assistant's text that ends req.
	TakesPrefill(ctx context.Context, req Request) bool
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
	_, answer := CutThought(text.String())
	return answer, result, err
}

// Provider says where a model is served and how to address it.
type Provider struct {
	API     string // "openai", "responses", "anthropic" or "ollama"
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
	// Memory is what earlier calls have learned of the provider. Without one, each call starts
	// afresh, and the server is not asked what it is.
	Memory *Memory
	// Meter, if set, surrounds every request for a reply. One call may make several, when the
	// provider refuses a field or is tried with a shorter request.
	Meter Meter
	// OnEmbedded, if set, is told the tokens that the provider has counted for each batch of texts.
	OnEmbedded func(tokens int)
	// OnUnreachable, if set, is told of each request that does not reach the model, on any goroutine.
	// ContextSize and TakesPrefill have no other way to say so.
	OnUnreachable func(*Error)
	// Origin, if set, stands for the URL's host in a Verbatim. Servers that share one take each other's back.
	Origin string
}

// A Meter calls send, unless it forbids the request. It passes each piece of the reply on to emit.
type Meter func(
	ctx context.Context, req Request, emit func(Delta), send func(emit func(Delta)) (Result, error),
) (Result, error)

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
	// NeedsTools makes the call fail if the model takes no tools, where it would be asked without them.
	NeedsTools bool
	Choices    Choices
	// OneOff marks a question outside any chat, for which no thinking and no caching are asked.
	OneOff bool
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
	// Sources is the call's whole list whenever that has changed. It comes before the text of the same chunk.
	Sources []Source
}

// Info describes a model on offer.
type Info struct {
	ID string `json:"id"`
	// ContextSize is in tokens, or zero when the provider does not say.
	ContextSize int `json:"contextSize"`
}
