package access

import (
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"
)

var errWrong = errors.New("wrong password")

func right() error { return nil }
func wrong() error { return errWrong }

func TestThrottleStopsGuessesAcrossAccountsForAWindow(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		throttle := NewThrottle()
		for i := range failuresPerAddress {
			if err := throttle.Try("here", fmt.Sprint(i), wrong); !errors.Is(err, errWrong) {
				t.Fatalf("after %d failures: %v", i, err)
			}
		}
		if !errors.Is(throttle.Try("here", "ann", right), ErrThrottled) || throttle.Try("there", "ann", right) != nil {
			t.Error("the limit is not the address's own")
		}
		time.Sleep(throttleWindow + time.Second)
		if err := throttle.Try("here", "ann", right); err != nil {
			t.Errorf("after the window: %v", err)
		}
	})
}

func TestThrottleWithSignInsAllAtOnce(t *testing.T) {
	for name, c := range map[string]struct {
		signIn func() error
		tried  int64
	}{
		"guesses are cut off at the limit": {wrong, failuresPerAccount},
		"good ones all get their turn":     {right, 300},
	} {
		synctest.Test(t, func(t *testing.T) {
			throttle := NewThrottle()
			var tried atomic.Int64
			var callers sync.WaitGroup
			for range 300 {
				callers.Go(func() {
					_ = throttle.Try("here", "ann", func() error {
						tried.Add(1)
						time.Sleep(50 * time.Millisecond)
						return c.signIn()
					})
				})
			}
			callers.Wait()
			if tried.Load() != c.tried {
				t.Errorf("%s: %d were tried, want %d", name, tried.Load(), c.tried)
			}
		})
	}
}
