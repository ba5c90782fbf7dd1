package channel

import (
	"errors"

	"github.com/pocketbase/pocketbase/core"

	"github.com/chatkeep/chatkeep/app/chat"
)

// A bot never turns to the default agent by itself, which may send its chats to another company's model.
var (
	errBotAgentGone  = chat.Invalid("agent", "my agent can no longer reply, and an admin has to give me another")
	errChatAgentGone = chat.Invalid("agent", "this chat's agent can no longer reply; send /new and your message to start a fresh chat")
)

// NoteAgentChoice keeps a bot that is about to be saved marked as having lost its
// agent, until an admin chooses one. An empty choice is the default agent.
func NoteAgentChoice(bot *core.Record, submitted chat.Fields) {
	_, chosen := submitted["agent"]
	bot.Set("agentDeleted", bot.Original().GetBool("agentDeleted") && !chosen)
}

// NoteAgentDeleted marks the bots of an agent that is about to be deleted.
func NoteAgentDeleted(tx core.App, agent string) error {
	bots, err := tx.FindAllRecords(Bots)
	for _, bot := range bots {
		if bot.GetString("agent") == agent {
			bot.Load(chat.Fields{"agent": "", "agentDeleted": true})
			err = errors.Join(err, tx.Save(bot))
		}
	}
	return err
}

// agent returns the id of the agent that the bot's new chats get, or "" for the default
// one. It reads the record afresh, since the bot restarts only a moment after a change.
func (t *turn) agent() (string, error) {
	bot, err := t.tx.App().FindRecordById(Bots, t.record.Id)
	if err != nil {
		return "", err
	}
	if bot.GetBool("agentDeleted") {
		return "", errBotAgentGone
	}
	return bot.GetString("agent"), nil
}

// explainAgent words the store's refusal of an agent for someone in a messenger.
func explainAgent(err, explanation error) error {
	if invalid, ok := errors.AsType[*chat.InvalidError](err); ok && invalid.Field == "agent" {
		return explanation
	}
	return err
}
