// Package quota shares something scarce among callers, so that none of them can take it all.
package quota

import (
	"context"
	"sync"
	"sync/atomic"

	"golang.org/x/sync/semaphore"
)

// Quota is an amount of which each caller may hold a part. Requests are served in the order of their arrival.
type Quota struct {
	total     pool
	perCaller int64

	mu     sync.Mutex
	shares map[string]*share // of the callers that hold or await something
}

type pool struct {
	free    *semaphore.Weighted
	waiting atomic.Int64
}

type share struct {
	pool
	requests int
}

// New returns a quota of which nothing is taken.
func New(total, perCaller int64) *Quota {
	return &Quota{total: pool{free: semaphore.NewWeighted(total)}, perCaller: perCaller, shares: map[string]*share{}}
}

// Take waits until the amount is free, both in all and in the caller's share. One that is larger takes the whole share.
func (q *Quota) Take(ctx context.Context, caller string, amount int64) (release func(), err error) {
	amount = min(amount, q.perCaller)
	own := q.join(caller)
	if err := own.take(ctx, amount); err != nil {
		q.leave(caller)
		return nil, err
	}
	releaseOwn := func() {
		own.free.Release(amount)
		q.leave(caller)
	}
	if err := q.total.take(ctx, amount); err != nil {
		releaseOwn()
		return nil, err
	}
	return sync.OnceFunc(func() {
		q.total.free.Release(amount)
		releaseOwn()
	}), nil
}

// IsAwaited reports whether a request is waiting for what the caller holds.
func (q *Quota) IsAwaited(caller string) bool {
	q.mu.Lock()
	defer q.mu.Unlock()
	own := q.shares[caller]
	return own != nil && own.waiting.Load()+q.total.waiting.Load() > 0
}

func (p *pool) take(ctx context.Context, amount int64) error {
	if p.free.TryAcquire(amount) {
		return nil
	}
	p.waiting.Add(1)
	defer p.waiting.Add(-1)
	return p.free.Acquire(ctx, amount)
}

func (q *Quota) join(caller string) *share {
	q.mu.Lock()
	defer q.mu.Unlock()
	if q.shares[caller] == nil {
		q.shares[caller] = &share{free: semaphore.NewWeighted(q.perCaller)}
	}
	q.shares[caller].requests++
	return q.shares[caller]
}

func (q *Quota) leave(caller string) {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.shares[caller].requests--
	if q.shares[caller].requests == 0 {
		delete(q.shares, caller)
	}
}
