package reply

import (
	"errors"
	"time"

	"github.com/chatkeep/chatkeep/app/agent"
	"github.com/chatkeep/chatkeep/app/chat"
	"github.com/chatkeep/chatkeep/app/model"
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

		if fault.IsAboutImages() {
			if dropped := conversation.dropEarlierImages(); dropped {
				continue
			}
		}
		var pause time.Duration
		switch {
		case fault.Fault == model.Overflow:
			if shrunk := conversation.shrink(fault); shrunk {
				continue
			}
			return t.explainOverflow(conversation, fault)
		case fault.Fault == model.Refused: // the same request would fail again, so err stays
		case conversation.client.Continuation == agent.ContinueOff && t.wroteText:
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
		if fault.MayBeAboutContent() {
			if dropped := conversation.dropUnansweredImages(); dropped {
				continue
			}
		}
		if fault.IsAboutImages() && len(conversation.prompt().images) > 0 {
			t.finishReason = finishImagesRefused
		}
		return err
	}
}

// pauseAfter waits between a fault and the next call.
func (t *task) pauseAfter(fault *model.Error, pause time.Duration) error {
	t.runner.counters.update(func(s *Stats) { s.ResumedAfterFault++ })
	if t.usage != t.savedUsage { // or a crash would lose the broken call's tokens
		t.savedUsage = t.usage
		if err := t.update(func(record *chat.Task) { record.SetUsage(t.usage) }); err != nil {
			return err
		}
	}
	if fault.Fault == model.Unreachable {
		t.setNotice("The model is unreachable; trying again. " + fault.Message)
	} else {
		t.setNotice("Retrying. " + fault.Message)
	}
	return sleep(t.ctx, pause)
}
