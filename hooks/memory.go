package hooks

import (
	"context"
	"net/http"
	"time"

	"github.com/pocketbase/pocketbase/core"

	"github.com/chatkeep/chatkeep/app/bodies"
)

const maxMemoryWait = time.Minute

// reservation is the memory that a request holds for its body or its answer.
type reservation struct {
	request  *core.RequestEvent
	budget   *bodies.Budget
	caller   string
	giveBack func()
}

// reserve replaces what was reserved before.
func (r *reservation) reserve(size bodies.Size) (err error) {
	r.release()
	ctx, cancel := context.WithTimeout(r.request.Request.Context(), maxMemoryWait)
	defer cancel()
	if r.giveBack, err = r.budget.Reserve(ctx, r.caller, size); err != nil {
		r.request.Response.Header().Set("Retry-After", "5")
		return r.request.Error(http.StatusServiceUnavailable, "The server is busy with other large requests.", nil)
	}
	return nil
}

func (r *reservation) release() {
	if r.giveBack != nil {
		r.giveBack()
		r.giveBack = nil
	}
}
