package reply

import (
	"cmp"
	"strings"

	"github.com/chatkeep/chatkeep/app/agent"
	"github.com/chatkeep/chatkeep/app/chat"
	"github.com/chatkeep/chatkeep/app/model"
)

const continueInstruction = "Your reply was cut off. Continue exactly where it stopped. " +
	"Do not repeat anything or add an introduction."

// conversation is the part of a branch that is sent to the model.
type conversation struct {
	client *agent.Client
	system string
	user   string
	turns  []*turn // oldest first; the last is the prompt
	// trimmed says that older turns were left out.
	trimmed bool
	// maxTokens is the cap on the reply, which may have been lowered from the agent's.
	maxTokens int

	// isSupplied says that a program sent the turns, keepsHistory that none of them may
	// be left out, and needsTools that the program's own functions are among the tools.
	isSupplied, keepsHistory, needsTools bool

	tools []model.Tool
	// toolNotices tell the model which of its tools are missing.
	toolNotices []string
	// shortened says that the results of tools were cut, and resultImagesRefused that their images were.
	shortened, resultImagesRefused bool
}

func (c *conversation) size() size {
	total := c.sizeWithoutTurns()
	for _, turn := range c.turns {
		total = total.plus(turn.size())
	}
	return total
}

func (c *conversation) sizeWithoutTurns() size {
	total := sizeOf(c.system)
	for _, tool := range c.tools {
		total = total.plus(sizeOf(tool.Name + tool.Description + string(tool.Schema)))
	}
	return total
}

func (c *conversation) history() []*turn { return c.turns[:len(c.turns)-1] }
func (c *conversation) prompt() *turn    { return c.turns[len(c.turns)-1] }

func (c *conversation) canDropTurns() bool { return len(c.history()) > 0 && !c.keepsHistory }

// start is the id of the oldest message sent, or "" if no older turns were left out.
func (c *conversation) start() string {
	if c.trimmed {
		return c.turns[0].id
	}
	return ""
}

// request asks for the next step, or for the rest of it if soFar is not empty.
func (c *conversation) request(soFar string) model.Request {
	var messages []model.Message
	for _, turn := range c.history() {
		answer := model.Message{Role: model.Assistant, Text: turn.answer}
		if answer.Text == "" && !c.isSupplied {
			answer.Text = noReply
		}
		messages = append(append(messages, turn.messages()...), answer)
	}
	messages = append(messages, c.prompt().messages()...)
	if soFar != "" {
		messages = append(messages, model.Message{Role: model.Assistant, Text: soFar})
		if c.client.Continuation != agent.ContinuePrefill {
			messages = append(messages, model.Message{Role: model.User, Text: continueInstruction})
		}
	}
	request := c.client.Request
	if c.maxTokens != c.client.MaxTokens {
		request = request.WithMaxTokens(c.maxTokens)
	}
	request.System = joinStep(c.system, strings.Join(c.toolNotices, "\n"))
	request.Tools, request.NeedsTools = c.tools, c.needsTools
	request.Choices.ForcedTool = functionName(request.Choices.ForcedTool)
	request.User = c.user
	request.Messages = messages
	return request
}

// userOf is the stable id by which a provider can tell a chat's user from others.
func userOf(session chat.Brief) string { return cmp.Or(session.Owner, session.ID) }
