package agent

import (
	"context"
	"sync"

	"golang.org/x/sync/semaphore"
)

// Slot is one of the places that a provider has for calls at once. A reply keeps
// its slot from one try to the next. A Slot belongs to one goroutine.
type Slot struct {
	limit *semaphore.Weighted // nil if the provider has no limit
	held  bool
}

// NewSlot returns a Slot that is not yet held.
func (c *Client) NewSlot() *Slot { return &Slot{limit: c.limit} }

// Acquire takes a place, first come, first served. If it has to wait, it calls onWait first.
func (s *Slot) Acquire(ctx context.Context, onWait func()) error {
	if s.limit == nil {
		return nil
	}
	if !s.limit.TryAcquire(1) {
		onWait()
		if err := s.limit.Acquire(ctx, 1); err != nil {
			return err
		}
	}
	s.held = true
	return nil
}

// Release gives the place back, if it is held.
func (s *Slot) Release() {
	if s.held {
		s.held = false
		s.limit.Release(1)
	}
}

// providerLimits holds the semaphore that each provider's slots share.
type providerLimits struct {
	mu         sync.Mutex
	semaphores map[limitKey]*semaphore.Weighted
}

// limitKey includes the concurrency, so that changing it takes effect for the next Client.
type limitKey struct {
	provider    string
	concurrency int
}

// of returns nil for a provider without a limit.
func (l *providerLimits) of(provider *Provider) *semaphore.Weighted {
	key := limitKey{provider.Id, provider.Concurrency()}
	if key.concurrency == 0 {
		return nil
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.semaphores == nil {
		l.semaphores = map[limitKey]*semaphore.Weighted{}
	}
	if l.semaphores[key] == nil {
		l.semaphores[key] = semaphore.NewWeighted(int64(key.concurrency))
	}
	return l.semaphores[key]
}
