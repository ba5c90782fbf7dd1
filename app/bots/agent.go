package bots

import (
	"errors"
	"fmt"

	"github.com/pocketbase/dbx"
	"github.com/pocketbase/pocketbase/core"

	"github.com/chatkeep/chatkeep/app/chat"
	"github.com/chatkeep/chatkeep/app/problem"
	"github.com/chatkeep/chatkeep/app/records"
)

// A bot never turns to the default agent by itself, which may send its chats to another company's model.
var (
	errBotAgentGone  = problem.Invalid("agent", "my agent can no longer reply, and an admin has to give me another")
	errChatAgentGone = problem.Invalid("agent",
		"this chat's agent can no longer reply; send /new and your message to start a fresh chat")
	errAgentClosed = problem.Invalid("agent",
		"this chat's agent is only for some groups; link your account, or ask an admin to add you to one")
)

// NoteAgentChoice keeps a bot that is about to be saved marked as having lost its
// agent, until an admin chooses one. An empty choice is the default agent.
func NoteAgentChoice(bot *Bot, submitted records.Fields) {
	_, chosen := submitted["agent"]
	bot.SetAgentDeleted(bot.Stored().AgentDeleted() && !chosen)
}

// NoteAgentDeleted marks the bots of an agent that is about to be deleted.
func NoteAgentDeleted(tx core.App, agentID string) error {
	affected, err := records.All[Bot](tx, dbx.HashExp{"agent": agentID})
	if err != nil {
		return err
	}
	for _, bot := range affected {
		bot.SetAgent("")
		bot.SetAgentDeleted(true)
		if err := tx.Save(bot); err != nil {
			return fmt.Errorf("take the agent from the %s bot: %w", bot.Service(), err)
		}
	}
	return nil
}

// agentID returns the id of the agent that the bot's new chats get, or "" for the default
// one. It reads the record afresh, since the bot restarts only a moment after a change.
func (u *updateTx) agentID() (string, error) {
	bot, err := records.ByID[Bot](u.tx, u.bot.Id)
	if err != nil {
		return "", err
	}
	if bot.AgentDeleted() {
		return "", errBotAgentGone
	}
	return bot.Agent(), nil
}

// explainAgent words the store's refusal of an agent for someone in a messenger.
func explainAgent(err, explanation error) error {
	if errors.Is(err, chat.ErrAgentClosed) {
		return errAgentClosed
	}
	if invalid, ok := errors.AsType[*problem.InvalidError](err); ok && invalid.Field == "agent" {
		return explanation
	}
	return err
}
