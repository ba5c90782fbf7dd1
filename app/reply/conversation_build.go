package reply

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/chatkeep/chatkeep/app/agent"
)

const (
	// defaultBudget is the tokens that a prompt may take if the agent has no context size.
	// The real limit is then found by shrinking the request each time the model refuses it.
	defaultBudget = 1_000_000
	// maxRequestBytes bounds a request's text and images together, but for the prompt's own images.
	maxRequestBytes = 24 << 20
)

var errOverAllowance = errors.New("the request needs more memory than it was allowed")

// buildConversation collects the newest turns that fit the agent's context. It returns
// errOverAllowance rather than hold more than allowance bytes of text.
func (t *task) buildConversation(client *agent.Client, allowance int) (*conversation, error) {
	workspace, err := t.workspaceInstructions()
	if err != nil {
		return nil, err
	}
	c := &conversation{
		client:    client,
		system:    strings.TrimSpace(client.Instructions + "\n\n" + workspace),
		user:      t.user(),
		maxTokens: client.MaxTokens,
		tools:     t.tools.forModel(),

		isSupplied:   t.record.HasSettings(),
		keepsHistory: t.keepsHistory(),
		needsTools:   len(t.settings.Functions) > 0,
	}

	used := c.sizeWithoutTurns().plus(size{tokens: sizeOf(t.log.Written().Text).tokens})
	for next, err := range turnsBefore(t.runner.chats, t.session.ID, t.record.Prompt()) {
		if err != nil {
			return nil, err
		}
		if next.hadImagesRefusedBy(client) && !c.keepsHistory {
			next.dropImages()
		}
		if err := t.addDocuments(next, allowance-used.textBytes); err != nil {
			return nil, err
		}
		// The results of earlier turns leave half of the request to what people and the model have said.
		c.shortenOldest(callsOf(next.steps), used.plus(next.size()), func(s size) bool { return c.hasRoomFor(s, 2) })
		total := used.plus(next.size())
		if len(c.turns) == 0 || c.keepsHistory {
			if err := t.checkPrompt(client, total); err != nil {
				return nil, err
			}
		} else if !c.hasRoomFor(total, 1) {
			// A large message that got no answer is passed over, so that it does not cut off all before it.
			if next.failure != nil && !c.hasRoomFor(next.size(), largeShare) {
				c.turns[len(c.turns)-1].noteTooLong(next)
				continue
			}
			c.trimmed = true
			break
		}
		if total.textBytes > allowance {
			return nil, errOverAllowance
		}
		c.turns = append(c.turns, next)
		used = total
	}
	if len(c.turns) == 0 {
		return nil, errors.New("this reply has no user message to answer")
	}
	slices.Reverse(c.turns)
	return c, t.addOwnSteps(c, allowance)
}

// addOwnSteps adds those of the task's finished steps that the conversation lacks, and the tools now on offer.
func (t *task) addOwnSteps(c *conversation, allowance int) error {
	c.tools, c.toolNotices = t.tools.forModel(), t.tools.offer.Notices
	if t.opening.lastStep == 0 {
		return nil
	}
	prompt, known := c.prompt(), 0
	if len(prompt.steps) > prompt.earlierSteps {
		known = prompt.steps[len(prompt.steps)-1].number
	}
	steps, _, err := stepsOf(t.runner.chats, t.id, t.opening.Text, known)
	if err != nil {
		return err
	}
	prompt.steps = append(prompt.steps, steps...)
	c.fit()
	if c.size().textBytes > allowance && allowance < maxRequestBytes {
		return errOverAllowance
	}
	return nil
}

// checkPrompt refuses a prompt that is too large even without any history.
func (t *task) checkPrompt(client *agent.Client, s size) error {
	if s.textBytes > maxRequestBytes {
		return t.overflow(fmt.Sprintf("With its files, it holds over %d MB of text.", maxRequestBytes>>20))
	}
	if !client.ContextAsked && client.ContextSize > 0 && s.tokens > client.ContextSize {
		detail := fmt.Sprintf("It takes about %d tokens, and the context holds %d.", s.tokens, client.ContextSize)
		return t.overflow(detail)
	}
	return nil
}

// hasRoomFor reports whether a request could hold s so many times.
func (c *conversation) hasRoomFor(s size, times int) bool {
	return s.tokens*times <= promptBudget(c.client) && (s.textBytes+s.imageBytes)*times <= maxRequestBytes
}

// promptBudget is the part of the context that is not kept free for the reply.
func promptBudget(client *agent.Client) int {
	if client.ContextSize == 0 {
		return defaultBudget
	}
	reserve := client.ContextSize / 4
	if client.Request.MaxTokens > 0 {
		reserve = min(client.Request.MaxTokens, client.ContextSize/2)
	}
	return client.ContextSize - reserve
}
