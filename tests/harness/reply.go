package harness

import (
	"cmp"
	"context"
	"math"
	"net/http"
	"strings"
	"sync"
	"time"
)

// Reply scripts one call to the stand-in model.
type Reply struct {
	// Text is the whole answer. A call that brings a part of it gets the rest,
	// and one that brings anything else is refused.
	Text string
	// Reasoning precedes an answer that starts from its beginning.
	Reasoning string
	// Tools are called after the text. A Gate counts the second half of their arguments as the finish.
	Tools []ToolUse
	// Finish is "stop" (the default) or "length".
	Finish string

	// Pace is the time from one token to the next.
	Pace time.Duration
	// Gate, if set, holds tokens back.
	Gate *Gate

	// StartOver ignores the part that the call brought. Overlap repeats that many of its last tokens.
	StartOver bool
	Overlap   int

	// Fault strikes once the first After tokens of Text are out, in this call or an earlier one.
	Fault Fault
	After int

	// Status refuses the call, with Error as the message and RetryAfter as that header.
	Status     int
	Error      string
	RetryAfter string
}

// Fault is a way for a stream to go wrong.
type Fault int

// The faults.
const (
	Cut        Fault = iota + 1 // the connection breaks
	NoFinish                    // the stream ends cleanly, but with no finish reason
	ErrorEvent                  // the stream reports Reply.Error
	Stall                       // only keep-alives follow
	NoDone                      // all is well, but OpenAI's closing [DONE] is missing; After is ignored
)

// A Gate lets replies run up to a token and no further. Many may share one.
type Gate struct {
	mu      sync.Mutex
	limit   int
	changed chan struct{}
}

// NewGate returns a gate that lets the first n tokens of a text through.
func NewGate(n int) *Gate { return &Gate{limit: n, changed: make(chan struct{})} }

// Allow lets the first n tokens through. A reply's finish counts as one more token.
func (g *Gate) Allow(n int) {
	g.mu.Lock()
	defer g.mu.Unlock()
	close(g.changed)
	g.limit, g.changed = n, make(chan struct{})
}

// Open lets everything through.
func (g *Gate) Open() { g.Allow(math.MaxInt) }

func (g *Gate) pass(ctx context.Context, token int) {
	for g != nil && ctx.Err() == nil {
		g.mu.Lock()
		open, changed := token < g.limit, g.changed
		g.mu.Unlock()
		if open {
			return
		}
		select {
		case <-changed:
		case <-ctx.Done():
		}
	}
}

func (r Reply) play(ctx context.Context, w http.ResponseWriter, call *Call) {
	out := wire{w: w, anthropic: call.anthropic}
	written := call.Partial
	if r.StartOver {
		written = ""
	}
	if r.Status == 0 && !strings.HasPrefix(r.Text, written) {
		r.Status, r.Error = http.StatusBadRequest, "the stand-in was asked to go on from text that it never wrote: "+written
	}
	if r.Status != 0 {
		out.refuse(r.Status, cmp.Or(r.Error, http.StatusText(r.Status)), r.RetryAfter)
		return
	}

	out.begin(len(call.Raw) / 4)
	if written == "" {
		for _, token := range Tokens(r.Reasoning) {
			out.reasoning(token)
		}
	}
	had := Tokens(written)
	had = had[:max(0, len(had)-r.Overlap)]
	tokens := Tokens(r.Text[len(strings.Join(had, "")):])

	start := time.Now()
	for i := 0; i <= len(tokens); i++ {
		if i == len(tokens) && r.Fault == 0 && len(r.Tools) > 0 {
			r.Finish = "tool_calls"
			for n, use := range r.Tools {
				out.toolUse(call.Step, n, use, func() { r.Gate.pass(ctx, len(had)+i) })
			}
		}
		r.Gate.pass(ctx, len(had)+i)
		if r.Pace > 0 {
			pause(ctx, time.Until(start.Add(time.Duration(i)*r.Pace)))
		}
		switch {
		case ctx.Err() != nil:
			return
		case r.Fault != 0 && r.Fault != NoDone && len(had)+i >= r.After:
			r.strike(ctx, out)
			return
		case i < len(tokens):
			out.text(tokens[i])
		}
	}
	out.finish(cmp.Or(r.Finish, "stop"), len(call.Raw)/4, len(tokens))
	if r.Fault != NoDone {
		out.done()
	}
}

func (r Reply) strike(ctx context.Context, out wire) {
	switch r.Fault {
	case Cut:
		panic(http.ErrAbortHandler)
	case ErrorEvent:
		out.event("error", errorBody(cmp.Or(r.Error, "the stand-in failed")))
		out.done()
	case Stall:
		for ctx.Err() == nil {
			out.write(": keep-alive\n\n")
			pause(ctx, 50*time.Millisecond)
		}
	default:
		out.done()
	}
}

func pause(ctx context.Context, d time.Duration) {
	select {
	case <-time.After(d):
	case <-ctx.Done():
	}
}
