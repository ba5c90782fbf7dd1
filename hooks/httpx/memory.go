package httpx

import (
	"context"
	"time"

	"github.com/pocketbase/pocketbase/core"

	"github.com/chatkeep/chatkeep/app/bodies"
)

const maxMemoryWait = time.Minute

// Reservation is the memory that a request holds for its body or its answer.
type Reservation struct {
	request *core.RequestEvent
	budget  *bodies.Budget
	caller  string
	release func()
}

// NewReservation returns an empty Reservation, which counts against the caller's share of the budget.
func NewReservation(e *core.RequestEvent, budget *bodies.Budget, caller string) *Reservation {
	return &Reservation{request: e, budget: budget, caller: caller}
}

// Reserve replaces what was reserved before. It waits a while for room, and then refuses the request.
func (r *Reservation) Reserve(size bodies.Size) error {
	r.Release()
	ctx, cancel := context.WithTimeout(r.request.Request.Context(), maxMemoryWait)
	defer cancel()
	release, err := r.budget.Reserve(ctx, r.caller, size)
	if err != nil {
		return retrySoon(r.request, "The server is busy with other large requests.")
	}
	r.release = release
	return nil
}

// Release gives back whatever is reserved.
func (r *Reservation) Release() {
	if r.release != nil {
		r.release()
		r.release = nil
	}
}
