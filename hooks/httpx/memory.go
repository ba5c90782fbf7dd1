package httpx

import (
	"context"
	"time"

	"github.com/pocketbase/pocketbase/core"

	"github.com/chatkeep/chatkeep/app/bodies"
)

// maxWait is how long a request waits for memory, or for its turn at the database.
const maxWait = time.Minute

// Reservation is the memory that a request holds for its body or its answer.
type Reservation struct {
	request *core.RequestEvent
	budget  *bodies.Budget
	caller  string
	release func()
	isSmall bool
}

// NewReservation returns an empty Reservation, which counts against the caller's share of the budget.
func NewReservation(e *core.RequestEvent, budget *bodies.Budget, caller string) *Reservation {
	return &Reservation{request: e, budget: budget, caller: caller}
}

// Reserve replaces what was reserved before. It waits a while for room, and then refuses the request.
func (r *Reservation) Reserve(bytes int64) error {
	return r.replace(func(ctx context.Context) (func(), error) { return r.budget.Take(ctx, r.caller, bytes) })
}

// reserveForBody is Reserve for a request's body, of which a small one never waits.
func (r *Reservation) reserveForBody(size bodies.Size) error {
	r.isSmall = size.IsSmall()
	return r.replace(func(ctx context.Context) (func(), error) { return r.budget.Reserve(ctx, r.caller, size) })
}

func (r *Reservation) replace(take func(context.Context) (release func(), err error)) error {
	r.Release()
	ctx, cancel := context.WithTimeout(r.request.Request.Context(), maxWait)
	defer cancel()
	release, err := take(ctx)
	if err != nil {
		return retrySoon(r.request, "The server is busy with other large requests.")
	}
	r.release = release
	return nil
}

// IsAwaited reports whether another request waits for memory that a body holds.
func (r *Reservation) IsAwaited() bool { return !r.isSmall && r.budget.IsAwaited(r.caller) }

// Release gives back whatever is reserved.
func (r *Reservation) Release() {
	if r.release != nil {
		r.release()
		r.release = nil
	}
}
