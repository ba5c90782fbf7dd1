package mcp

import (
	"context"
	"sync/atomic"
)

// exchange travels in a request's context, through the SDK to the transport. The transport notes
// in it what became of the request, which the SDK's errors do not tell.
type exchange struct {
	// isCall is set for a tool call, as against the opening of a session.
	isCall bool
	// posted is set by the call's own message. A later one with this context is its cancellation.
	posted atomic.Bool
	// sent is set before the first byte can leave.
	sent atomic.Bool
	// status is that of the last HTTP answer, and challenges are its WWW-Authenticate headers.
	status     atomic.Int32
	challenges atomic.Pointer[[]string]
	// abort ends the wait for the answer.
	abort context.CancelCauseFunc
}

type exchangeKey struct{}

// withExchange needs a context that will be cancelled, which releases the one that it returns.
func withExchange(ctx context.Context, isCall bool) (context.Context, *exchange) {
	ctx, abort := context.WithCancelCause(ctx)
	e := &exchange{isCall: isCall, abort: abort}
	return context.WithValue(ctx, exchangeKey{}, e), e
}

// exchangeOf returns the context's exchange, or one that nobody reads.
func exchangeOf(ctx context.Context) *exchange {
	if e, ok := ctx.Value(exchangeKey{}).(*exchange); ok {
		return e
	}
	return &exchange{abort: func(error) {}}
}

func (e *exchange) lastChallenges() []string {
	if challenges := e.challenges.Load(); challenges != nil {
		return *challenges
	}
	return nil
}
