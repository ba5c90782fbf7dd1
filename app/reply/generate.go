package reply

import (
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/cenkalti/backoff/v5"

	"github.com/chatkeep/chatkeep/app/chat"
	"github.com/chatkeep/chatkeep/app/model"
)

const (
	// maxFaults in a row that bring no new text make a task fail.
	maxFaults = 5
	// maxResumes ends a reply whose model breaks off every time, a little further on.
	maxResumes = 50

	resumePause   = 100 * time.Millisecond
	maxRetryAfter = 10 * time.Minute
)

// generate calls the model until the reply is finished, or another call would be useless.
func (t *task) generate(conversation *conversation) error {
	retry := newRetryPolicy(t.runner.opts.UnreachableTimeout)
	for {
		t.contextStart, t.leftOut = conversation.start(), conversation.leftOut()
		before := len(t.log.Written().Text)
		err := t.call(conversation)
		fault, isFault := errors.AsType[*model.Error](err)
		if !isFault {
			return err
		}
		madeProgress := len(t.log.Written().Text) > before
		t.wroteText = t.wroteText || madeProgress

		var pause time.Duration
		switch {
		case fault.BlamesImages() && conversation.dropEarlierImages():
			continue
		case fault.Fault == model.Overflow && conversation.makeRoom(fault):
			continue
		case fault.Fault == model.Overflow:
			return t.explainOverflow(conversation, fault)
		case fault.Fault == model.Refused: // err stands
		case conversation.agent.continuation == continueOff && t.wroteText:
			return interruption(fault.Message)
		default:
			pause, err = retry.after(fault, madeProgress)
		}
		if err == nil {
			if err := t.pauseAfter(fault, pause); err != nil {
				return err
			}
			continue
		}

		// A model that cannot see may not say so, and would then fail every later turn of the chat.
		if fault.MayBeAboutContent() && conversation.dropUnansweredImages() {
			continue
		}
		if fault.BlamesImages() && len(conversation.prompt().images) > 0 {
			t.finishReason = finishImagesRefused
		}
		return err
	}
}

// pauseAfter waits between a fault and the next call.
func (t *task) pauseAfter(fault *model.Error, pause time.Duration) error {
	t.runner.tally.count(func(s *Stats) { s.ResumedAfterFault++ })
	if t.usage != t.savedUsage { // or a crash would lose the broken call's tokens
		t.savedUsage = t.usage
		if err := t.update(chat.Fields{"usage": t.usage}); err != nil {
			return err
		}
	}
	if fault.Fault == model.Unreachable {
		t.announce("The model is unreachable; trying again. " + fault.Message)
	} else {
		t.announce("Retrying. " + fault.Message)
	}
	return sleep(t.ctx, pause)
}

// retryPolicy decides whether, and when, a failed call is made again.
type retryPolicy struct {
	patience         time.Duration // with an unreachable model
	unreachableSince time.Time
	faults, resumes  int
	pauses           *backoff.ExponentialBackOff
}

func newRetryPolicy(patience time.Duration) *retryPolicy {
	return &retryPolicy{patience: patience, pauses: &backoff.ExponentialBackOff{
		InitialInterval: 500 * time.Millisecond, MaxInterval: 5 * time.Second,
		Multiplier: 2, RandomizationFactor: 0.2,
	}}
}

// after returns the pause before the next call, or the error that ends the task.
func (p *retryPolicy) after(fault *model.Error, madeProgress bool) (time.Duration, error) {
	giveUp := func(format string, args ...any) (time.Duration, error) {
		return 0, fmt.Errorf("%s (%s)", strings.TrimSuffix(fault.Message, "."), fmt.Sprintf(format, args...))
	}
	if fault.Fault == model.Unreachable {
		if p.unreachableSince.IsZero() {
			p.unreachableSince = time.Now()
		}
		left := p.patience - time.Since(p.unreachableSince)
		if left <= 0 {
			return giveUp("unreachable for %s", p.patience)
		}
		return min(p.pauses.NextBackOff(), left), nil
	}
	p.unreachableSince = time.Time{}

	pause := resumePause
	if madeProgress {
		p.faults = 0
		p.pauses.Reset()
		if p.resumes++; p.resumes > maxResumes {
			return giveUp("the reply broke off %d times", p.resumes)
		}
	} else {
		if p.faults++; p.faults >= maxFaults {
			return giveUp("tried %d times", p.faults)
		}
		pause = p.pauses.NextBackOff()
	}
	if fault.RetryAfter > maxRetryAfter {
		return giveUp("the provider asks to wait %s", fault.RetryAfter.Round(time.Second))
	}
	return max(pause, fault.RetryAfter), nil
}
