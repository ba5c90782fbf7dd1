package reply

import (
	"fmt"
	"net/http"
	"slices"

	"github.com/chatkeep/chatkeep/app/model"
)

const (
	// largeShare says that a third of a request is a large part of it.
	largeShare = 3
	// minMaxTokens is the least that a cap on the reply is lowered to.
	minMaxTokens = 256
)

// leftOut lists what the request lacks, apart from the oldest turns.
func (c *conversation) leftOut() (all []Omission) {
	for _, turn := range c.turns {
		all = append(all, turn.leftOut...)
	}
	if c.maxTokens != c.client.MaxTokens {
		all = append(all, Omission{Reason: maxTokensLowered, MaxTokens: c.maxTokens})
	}
	if c.shortened {
		const detail = "Some tool results were shortened for the model, to fit its context. They are stored whole."
		all = append(all, Omission{Reason: resultsShortened, Detail: detail})
	}
	if c.resultImagesRefused {
		const detail = "The model did not take the images that tools returned."
		all = append(all, Omission{Reason: imagesRefused, Detail: detail})
	}
	return all[max(0, len(all)-maxOmissions):]
}

// noteTooLong records on a turn that the one before it was passed over.
func (t *turn) noteTooLong(skipped *turn) {
	t.leftOut = append(t.leftOut, Omission{Reason: tooLong, Message: skipped.id})
}

// shrink answers a refusal for length, and reports false if it has nothing left to give up.
// Many servers count the cap on the reply as part of the request, so the larger of the two is reduced.
func (c *conversation) shrink(fault *model.Error) bool {
	canLowerCap := c.maxTokens > minMaxTokens && c.client.Request.Choices.MaxTokens == 0
	unanswered := c.promptToPassOver()
	switch {
	case canLowerCap && c.capOutweighsMessages(fault):
		c.halveMaxTokens()
	case unanswered >= 0 && c.canDropTurns():
		c.passOver(unanswered)
		c.restoreCapUnlessBlamed(fault)
	case c.shouldShortenResults():
		c.shortenResults()
		c.restoreCapUnlessBlamed(fault)
	case c.canDropTurns():
		c.dropOldestTurns()
		c.restoreCapUnlessBlamed(fault)
	case canLowerCap && fault.CountsMaxTokens():
		c.halveMaxTokens()
	default:
		return false
	}
	return true
}

func (c *conversation) capOutweighsMessages(fault *model.Error) bool {
	isAboutBytes := fault.Status == http.StatusRequestEntityTooLarge
	return !isAboutBytes && c.maxTokens > c.size().tokens
}

func (c *conversation) halveMaxTokens() { c.maxTokens = max(c.maxTokens/2, minMaxTokens) }

// restoreCapUnlessBlamed undoes a lowering that did not help, since this server may not count the cap at all.
func (c *conversation) restoreCapUnlessBlamed(fault *model.Error) {
	if !fault.CountsMaxTokens() {
		c.maxTokens = c.client.MaxTokens
	}
}

// promptToPassOver returns the index of the longest message that got no answer, if such messages are a
// large part of the request, or else -1. One that is too long by itself would crowd out all before it.
func (c *conversation) promptToPassOver() int {
	longest, longestTokens, unanswered := 0, 0, 0
	for i, turn := range c.history() {
		if turn.failure == nil {
			continue
		}
		tokens := turn.size().tokens
		unanswered += tokens
		if tokens > longestTokens {
			longest, longestTokens = i, tokens
		}
	}
	if unanswered == 0 || unanswered*largeShare < c.size().tokens {
		return -1
	}
	return longest
}

// passOver leaves out one turn of the history, and notes that on the turn after it.
func (c *conversation) passOver(i int) {
	dropped, next := c.turns[i], c.turns[i+1]
	for _, earlier := range dropped.leftOut {
		if earlier.Reason == tooLong {
			next.leftOut = append(next.leftOut, earlier)
		}
	}
	next.noteTooLong(dropped)
	c.turns = slices.Delete(c.turns, i, i+1)
}

// dropOldestTurns leaves out the oldest third or so, but never the prompt.
func (c *conversation) dropOldestTurns() {
	total, dropped := c.size().tokens, 0
	for len(c.turns) > 1 && dropped*largeShare <= total {
		dropped += c.turns[0].size().tokens
		c.turns = c.turns[1:]
	}
	c.trimmed = true
}

// dropUnansweredImages leaves out the images of earlier messages that got no answer,
// and reports whether there were any.
func (c *conversation) dropUnansweredImages() (dropped bool) {
	for _, turn := range c.history() {
		if turn.failure != nil && len(turn.images) > 0 {
			turn.dropImages()
			dropped = true
		}
	}
	return dropped
}

// dropEarlierImages leaves out the images that are likeliest to be the cause of a refusal.
// The prompt's own stay, since an answer that passed over them would mislead.
func (c *conversation) dropEarlierImages() (dropped bool) {
	dropped = c.dropUnansweredImages() || c.dropResultImages()
	if dropped {
		return true
	}
	for _, turn := range c.history() {
		if len(turn.images) > 0 {
			turn.dropImages()
			dropped = true
		}
	}
	return dropped
}

// explainOverflow is the error of a request that is refused for length with all given up that can be.
func (t *task) explainOverflow(c *conversation, fault *model.Error) error {
	isAgentsCap := t.settings.Choices.MaxTokens == 0
	if t.log.Written().Text == "" && isAgentsCap && c.capOutweighsMessages(fault) && fault.CountsMaxTokens() {
		const what = "The agent's limit on a reply (maxTokens) is too large for this model."
		return fmt.Errorf("%s %w", what, fault)
	}
	return t.overflow(fault.Message)
}

// overflow is the error of a task that does not fit even without any history.
func (t *task) overflow(detail string) error {
	what := "This message is too long for the model's context. Shorten it, or choose another agent."
	if t.keepsHistory() {
		what = "This conversation is too long for the model's context. Shorten it, or choose another agent."
	}
	if t.log.Written().Text == "" && t.opening.lastStep == 0 {
		t.finishReason = finishOverflow
	} else {
		what = "This reply has filled the model's context, and cannot go on."
	}
	return fmt.Errorf("%s %s", what, detail)
}
