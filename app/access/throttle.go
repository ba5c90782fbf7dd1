package access

import (
	"errors"
	"fmt"
	"strings"
	"sync"
	"time"
)

const (
	throttleWindow = time.Minute
	// Failed sign-ins that an address may make in a window: at one account, and in all.
	failuresPerAccount = 10
	failuresPerAddress = 100
)

// ErrThrottled means that a sign-in was not even tried.
var ErrThrottled = errors.New("too many failed sign-ins")

// Throttle slows down the guessing of passwords. It counts only failures, so that
// people who share an address do not lock each other out by signing in.
type Throttle struct {
	mu                 sync.Mutex
	ended              sync.Cond // a sign-in has ended
	since              time.Time
	failures, underWay map[quota]int
}

// quota is a limit on an address's failures at one identity or, without one, at all.
type quota struct {
	address, identity string
	limit             int
}

// NewThrottle returns a Throttle that has seen no failure.
func NewThrottle() *Throttle {
	t := &Throttle{failures: map[quota]int{}, underWay: map[quota]int{}}
	t.ended.L = &t.mu
	return t
}

// Try runs signIn and returns its error, unless the address has failed too often.
func (t *Throttle) Try(address, identity string, signIn func() error) (err error) {
	quotas := []quota{
		{address, fmt.Sprintf("%.255s", strings.ToLower(identity)), failuresPerAccount},
		{address, "", failuresPerAddress},
	}
	if !t.enter(quotas) {
		return ErrThrottled
	}
	defer func() { t.leave(quotas, err != nil) }()
	return signIn()
}

// enter waits while the sign-ins under way could use up a quota, or guesses sent
// all at once would pass before the first had failed.
func (t *Throttle) enter(quotas []quota) bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	for ; ; t.ended.Wait() {
		if time.Since(t.since) > throttleWindow {
			clear(t.failures) // which also bounds the memory
		}
		crowded := false
		for _, q := range quotas {
			if t.failures[q] >= q.limit {
				return false
			}
			crowded = crowded || t.failures[q]+t.underWay[q] >= q.limit
		}
		if !crowded {
			break
		}
	}
	for _, q := range quotas {
		t.underWay[q]++
	}
	return true
}

func (t *Throttle) leave(quotas []quota, failed bool) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if len(t.failures) == 0 {
		t.since = time.Now()
	}
	for _, q := range quotas {
		t.underWay[q]--
		if t.underWay[q] == 0 {
			delete(t.underWay, q)
		}
		if failed {
			t.failures[q]++
		}
	}
	t.ended.Broadcast()
}
