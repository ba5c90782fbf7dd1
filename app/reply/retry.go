package reply

import (
	"fmt"
	"strings"
	"time"

	"github.com/cenkalti/backoff/v5"

	"github.com/chatkeep/chatkeep/app/model"
)

const (
	// maxFaults in a row that bring no new text make a task fail.
	maxFaults = 5
	// maxResumes ends a reply whose model breaks off every time, a little further on.
	maxResumes = 50

	resumePause   = 100 * time.Millisecond
	maxRetryAfter = 10 * time.Minute

	// rateLimitWait covers two turns of a limit by the minute, since other replies may use up the first.
	rateLimitWait = 130 * time.Second
	// maxRateLimitPause is long because providers count refused requests too.
	maxRateLimitPause = 15 * time.Second
)

// retryPolicy decides whether, and when, a failed call is made again.
type retryPolicy struct {
	unreachableTimeout      time.Duration
	unreachableSince        time.Time
	limitedSince            time.Time
	faults, resumes, limits int
	pauses                  *backoff.ExponentialBackOff
}

func newRetryPolicy(unreachableTimeout time.Duration) *retryPolicy {
	return &retryPolicy{unreachableTimeout: unreachableTimeout, pauses: &backoff.ExponentialBackOff{
		InitialInterval: 500 * time.Millisecond, MaxInterval: 5 * time.Second,
		Multiplier: 2, RandomizationFactor: 0.2,
	}}
}

// leaveOut keeps a time from counting as one for which the model was unreachable.
func (p *retryPolicy) leaveOut(d time.Duration) {
	if !p.unreachableSince.IsZero() {
		p.unreachableSince = p.unreachableSince.Add(d)
	}
}

// after returns the pause before the next call, or the error that ends the task.
func (p *retryPolicy) after(fault *model.Error, madeProgress bool) (time.Duration, error) {
	giveUp := func(format string, args ...any) (time.Duration, error) {
		return 0, fmt.Errorf("%s (%s)", strings.TrimSuffix(fault.Message, "."), fmt.Sprintf(format, args...))
	}
	if fault.Fault == model.Unsent {
		return p.pauses.NextBackOff(), nil
	}
	if fault.Fault == model.Unreachable {
		if p.unreachableSince.IsZero() {
			p.unreachableSince = time.Now()
		}
		left := p.unreachableTimeout - time.Since(p.unreachableSince)
		if left <= 0 {
			return giveUp("unreachable for %s", p.unreachableTimeout)
		}
		return min(p.pauses.NextBackOff(), left), nil
	}
	p.unreachableSince = time.Time{}

	pause := resumePause
	switch {
	case madeProgress:
		p.faults, p.limits = 0, 0
		p.pauses.Reset()
		p.resumes++
		if p.resumes > maxResumes {
			return giveUp("the reply broke off %d times", p.resumes)
		}
	case fault.RateLimited:
		if p.limits == 0 {
			p.limitedSince = time.Now()
		}
		p.limits++
		waited := time.Since(p.limitedSince)
		if waited >= rateLimitWait && p.limits >= maxFaults {
			return giveUp("rate-limited for %s", waited.Round(time.Second))
		}
		pause = p.pauses.NextBackOff()
		if fault.RetryAfter == 0 {
			pause = max(pause, min(waited/4, maxRateLimitPause))
		}
	default:
		p.faults++
		if p.faults >= maxFaults {
			return giveUp("tried %d times", p.faults)
		}
		pause = p.pauses.NextBackOff()
	}
	if fault.RetryAfter > maxRetryAfter {
		return giveUp("the provider asks to wait %s", fault.RetryAfter.Round(time.Second))
	}
	return max(pause, fault.RetryAfter), nil
}
