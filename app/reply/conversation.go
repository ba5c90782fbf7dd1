package reply

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/pocketbase/pocketbase/core"

	"github.com/chatkeep/chatkeep/app/chat"
	"github.com/chatkeep/chatkeep/app/model"
)

const (
	// Without a context size, the model's refusal finds the limit from here down.
	defaultBudget = 1_000_000
	// maxRequestBytes bounds a request's text and images together, but for the prompt's own images.
	maxRequestBytes = 24 << 20

	goOnRequest = "Your reply was cut off. Continue exactly where it stopped. Do not repeat anything or add an introduction."
)

var errOverAllowance = errors.New("the request needs more memory than it was allowed")

// conversation is the part of a branch that is sent to the model.
type conversation struct {
	agent  *agent
	system string
	user   string
	turns  []*turn // oldest first; the last is the prompt
	// trimmed says that older turns were left out.
	trimmed bool
	// maxTokens is the cap on the reply, which may have been lowered from the agent's.
	maxTokens int
}

// gather collects the newest turns that fit the agent's context. It returns
// errOverAllowance rather than hold more than allowance bytes of text.
func (t *task) gather(agent *agent, allowance int) (*conversation, error) {
	chats := t.runner.chats
	session, err := chats.Session(chat.Server, t.record.GetString("session"))
	if err != nil {
		return nil, err
	}
	workspace, err := chats.WorkspaceInstructions(session)
	if err != nil {
		return nil, err
	}
	c := &conversation{
		agent:     agent,
		system:    strings.TrimSpace(agent.instructions + "\n\n" + workspace),
		user:      userOf(session),
		maxTokens: agent.maxTokens,
	}

	used := sizeOf(c.system).plus(size{tokens: sizeOf(t.log.Written().Text).tokens})
	for next, err := range turnsBefore(chats, session.Id, t.record.GetString("prompt")) {
		if err != nil {
			return nil, err
		}
		if agent.hasRefusedImagesOf(next) {
			next.dropImages()
		}
		if len(next.textFiles) > 0 && used.plus(next.size()).textBytes <= allowance {
			if err := next.readTextFiles(chats); err != nil {
				return nil, err
			}
		}
		total := used.plus(next.size())
		if len(c.turns) == 0 {
			if err := t.checkPrompt(agent, total); err != nil {
				return nil, err
			}
		} else if !agent.hasRoomFor(total, 1) {
			if next.failure != nil && !agent.hasRoomFor(next.size(), largeShare) {
				c.turns[len(c.turns)-1].noteTooLong(next)
				continue
			}
			c.trimmed = true
			break
		}
		if total.textBytes > allowance {
			return nil, errOverAllowance
		}
		c.turns, used = append(c.turns, next), total
	}
	if len(c.turns) == 0 {
		return nil, errors.New("this reply has no user message to answer")
	}
	slices.Reverse(c.turns)
	return c, nil
}

func (t *task) checkPrompt(agent *agent, s size) error {
	if s.textBytes > maxRequestBytes {
		return t.overflow(fmt.Sprintf("With its files, it holds over %d MB of text.", maxRequestBytes>>20))
	}
	if agent.contextSize > 0 && s.tokens > agent.contextSize {
		return t.overflow(fmt.Sprintf("It takes about %d tokens, and the context holds %d.", s.tokens, agent.contextSize))
	}
	return nil
}

func (c *conversation) size() size {
	total := sizeOf(c.system)
	for _, turn := range c.turns {
		total = total.plus(turn.size())
	}
	return total
}

func (c *conversation) history() []*turn { return c.turns[:len(c.turns)-1] }
func (c *conversation) prompt() *turn    { return c.turns[len(c.turns)-1] }

// start is the id of the oldest message sent, or "" if no older turns were left out.
func (c *conversation) start() string {
	if c.trimmed {
		return c.turns[0].id
	}
	return ""
}

// request asks for the reply, or for the rest of it if sofar is not empty.
func (c *conversation) request(sofar string) model.Request {
	var messages []model.Message
	for _, turn := range c.history() {
		answer := model.Message{Role: model.Assistant, Text: cmp.Or(turn.answer, noReply)}
		messages = append(messages, turn.userMessage(), answer)
	}
	messages = append(messages, c.prompt().userMessage())
	if sofar != "" {
		messages = append(messages, model.Message{Role: model.Assistant, Text: sofar})
		if c.agent.continuation != continuePrefill {
			messages = append(messages, model.Message{Role: model.User, Text: goOnRequest})
		}
	}
	request := c.agent.request
	if c.maxTokens != c.agent.maxTokens {
		request = request.WithMaxTokens(c.maxTokens)
	}
	request.System, request.User, request.Messages = c.system, c.user, messages
	return request
}

// userOf is the stable id by which a provider can tell a chat's user from others.
func userOf(session *core.Record) string { return cmp.Or(session.GetString("owner"), session.Id) }
