// Package wait has goroutines wait for a time, or for each other.
package wait

import (
	"context"
	"time"
)

// Sleep returns nil after d, or the cause of ctx if that ends first.
func Sleep(ctx context.Context, d time.Duration) error {
	select {
	case <-time.After(d):
		return nil
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}

// Signal fills a channel that has room for one value, and never waits.
func Signal(c chan<- struct{}) {
	select {
	case c <- struct{}{}:
	default:
	}
}

// Drain empties such a channel, and reports whether it was full.
func Drain(c <-chan struct{}) bool {
	select {
	case <-c:
		return true
	default:
		return false
	}
}
