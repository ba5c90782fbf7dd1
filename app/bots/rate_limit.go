package bots

import (
	"context"
	"errors"
	"maps"
	"sync"
	"time"

	"github.com/cenkalti/backoff/v5"

	"github.com/chatkeep/chatkeep/app/wait"
)

// RateLimit makes the requests that share its key start at least Gap apart.
type RateLimit struct {
	Key string
	Gap time.Duration
}

// rateLimiter lets requests start in the order in which they came.
type rateLimiter struct {
	mu sync.Mutex
	// freeAt is when the next request may start, by the key of its limit.
	freeAt map[string]time.Time
}

// wait returns when all the limits let the caller's request start, or ctx has ended.
func (r *rateLimiter) wait(ctx context.Context, limits []RateLimit) error {
	for _, limit := range limits {
		wait.Sleep(ctx, time.Until(r.reserve(limit)))
	}
	// The wait for a later limit must not use up the gap of an earlier one.
	for _, limit := range limits {
		r.hold(limit.Key, limit.Gap)
	}
	return ctx.Err()
}

func (r *rateLimiter) reserve(limit RateLimit) time.Time {
	r.mu.Lock()
	defer r.mu.Unlock()
	now := time.Now()
	maps.DeleteFunc(r.freeAt, func(_ string, free time.Time) bool { return free.Before(now) })
	start, busy := r.freeAt[limit.Key]
	if !busy {
		start = now
	}
	r.freeAt[limit.Key] = start.Add(limit.Gap)
	return start
}

// hold lets no request under this key start for a while.
func (r *rateLimiter) hold(key string, d time.Duration) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if until := time.Now().Add(d); until.After(r.freeAt[key]) {
		r.freeAt[key] = until
	}
}

func newBackOff() *backoff.ExponentialBackOff {
	return &backoff.ExponentialBackOff{
		InitialInterval: time.Second, Multiplier: 2, RandomizationFactor: 0.2, MaxInterval: 2 * time.Minute,
	}
}

// pauseAfter is the next pause, or longer if the messenger has asked for that.
func pauseAfter(err error, pauses backoff.BackOff) time.Duration {
	if throttled, ok := errors.AsType[*ThrottledError](err); ok {
		return max(throttled.Wait, pauses.NextBackOff())
	}
	return pauses.NextBackOff()
}
