package reply

import (
	"errors"
	"time"

	"github.com/chatkeep/chatkeep/app/agent"
	"github.com/chatkeep/chatkeep/app/chat"
	"github.com/chatkeep/chatkeep/app/model"
	"github.com/chatkeep/chatkeep/app/wait"
)

// errRebuild asks for a step's conversation to be built anew.
var errRebuild = errors.New("the request's documents have changed")

// generate calls the model until the step is finished, or another call would be useless.
func (t *task) generate(conversation *conversation) (model.Result, error) {
	retry := newRetryPolicy(t.runner.opts.UnreachableTimeout)
	for {
		t.contextStart, t.leftOut = conversation.start(), conversation.leftOut()
		before := len(t.log.Written().Text)
		began := time.Now()
		result, err := t.call(conversation)
		if conversation.client.Pool != nil { // it may have waited all night for a worker
			retry.leaveOut(time.Since(began))
		}
		fault, isFault := errors.AsType[*model.Error](err)
		if !isFault {
			return result, err
		}
		madeProgress := len(t.log.Written().Text) > before
		t.wroteText = t.wroteText || madeProgress
		if err := t.answerFault(conversation, fault, retry, madeProgress); err != nil {
			return result, err
		}
	}
}

// answerFault returns nil once the model can be called again.
func (t *task) answerFault(c *conversation, fault *model.Error, retry *retryPolicy, madeProgress bool) error {
	if fault.IsAboutImages() && !c.keepsHistory {
		if dropped := c.dropEarlierImages(); dropped {
			return nil
		}
	}
	var pause time.Duration
	var err error
	switch {
	case fault.Fault == model.Overflow:
		return t.answerOverflow(c, fault)
	case fault.Fault == model.Refused: // the same request would fail again
		err = fault
	case c.client.Continuation == agent.ContinueOff && t.wroteText:
		return interruption(fault.Message)
	default:
		pause, err = retry.after(fault, madeProgress)
	}
	if err == nil {
		return t.pauseAfter(fault, pause)
	}

	// A model that cannot see may not say so, and would then fail every later turn of the chat.
	if fault.MayBeAboutContent() {
		if dropped := !c.keepsHistory && c.dropUnansweredImages() || c.dropResultImages(); dropped {
			return nil
		}
	}
	t.noteRefusal(fault)
	if fault.IsAboutImages() && len(c.prompt().images) > 0 {
		t.finishReason = finishImagesRefused
	}
	return err
}

func (t *task) answerOverflow(c *conversation, fault *model.Error) error {
	changed, err := t.shrinkDocuments(c)
	if err != nil {
		return err
	}
	if changed {
		return errRebuild
	}
	if shrunk := c.shrink(fault); shrunk {
		return nil
	}
	return t.explainOverflow(c, fault)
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
	return wait.Sleep(t.ctx, pause)
}
