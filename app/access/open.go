package access

import (
	"context"
	"sync"
)

// Open is the requests and connections that are open under logins, so that they can end with those.
// Its zero value is ready for use.
type Open struct {
	mu      sync.Mutex
	cancels map[*Grant]context.CancelCauseFunc
}

// Watch returns a context that End can cancel. The caller must call cancel.
func (o *Open) Watch(ctx context.Context, grant Grant) (_ context.Context, cancel context.CancelCauseFunc) {
	ctx, cancelContext := context.WithCancelCause(ctx)
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.cancels == nil {
		o.cancels = map[*Grant]context.CancelCauseFunc{}
	}
	o.cancels[&grant] = cancelContext
	return ctx, func(cause error) {
		cancelContext(cause)
		o.mu.Lock()
		defer o.mu.Unlock()
		delete(o.cancels, &grant)
	}
}

// End cancels what is open under the grants that it concerns.
func (o *Open) End(cause error, concerns func(*Grant) bool) {
	o.mu.Lock()
	defer o.mu.Unlock()
	for grant, cancel := range o.cancels {
		if concerns(grant) {
			cancel(cause)
		}
	}
}
