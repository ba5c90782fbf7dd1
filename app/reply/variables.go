package reply

import (
	"fmt"
	"time"

	"github.com/chatkeep/chatkeep/app/access"
	"github.com/chatkeep/chatkeep/app/agent"
	"github.com/chatkeep/chatkeep/app/chat"
	"github.com/chatkeep/chatkeep/app/problem"
	"github.com/chatkeep/chatkeep/app/records"
)

// fillVariables fills in the variables of an agent's or a workspace's instructions.
func (t *task) fillVariables(instructions string) (string, error) {
	if !agent.HasVariables(instructions) {
		return instructions, nil
	}
	if t.variables == nil {
		variables, err := t.storeVariables()
		if err != nil {
			return "", fmt.Errorf("store the values for the instructions: %w", err)
		}
		t.variables = variables
	}
	return t.variables.Fill(instructions), nil
}

// storeVariables keeps the values with the task, so that each step gets the same, after a restart too.
func (t *task) storeVariables() (agent.Variables, error) {
	user, err := records.ByID[access.User](t.runner.app, t.record.Owner())
	if problem.IgnoreNotFound(err) != nil {
		return nil, err
	}
	variables := agent.VariablesAt(time.Now(), user)
	return variables, t.runner.chats.UpdateTask(t.id, func(stored *chat.Task) { stored.SetVariables(variables) })
}
