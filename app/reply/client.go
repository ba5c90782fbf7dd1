package reply

import (
	"errors"
	"time"

	"github.com/chatkeep/chatkeep/app/agent"
	"github.com/chatkeep/chatkeep/app/chat"
	"github.com/chatkeep/chatkeep/app/problem"
	"github.com/chatkeep/chatkeep/app/records"
)

const noticeProviderBusy = "Waiting for the model, which is busy with other replies"

var errOtherProvider = errors.New("the agent has been given another provider since this reply was asked for; " +
	"regenerate it to send the chat there")

var errOtherBase = errors.New("your agent has been given another base since this reply was asked for; regenerate it")

// clientFor returns a task's agent, with the model that the task was created for. It refuses
// one that has changed its provider: a chat meant for a local model must not go to a hosted one.
func (r *Runner) clientFor(record *chat.Task, readDelay func() time.Duration) (*agent.Client, error) {
	client, err := r.gateway.Client(record.Agent(), readDelay)
	if err != nil {
		return nil, err
	}
	if client.Owner != "" && client.Owner != record.Owner() { // someone has taken a deleted agent's id
		return nil, agent.ErrDeleted
	}
	if client.BaseID != record.Base() { // or one base's model would run with another's prices, limits and tools
		return nil, errOtherBase
	}
	if intended := record.Provider(); intended != "" && intended != client.ProviderID {
		return nil, errOtherProvider
	}
	client.Request.Model = record.Model()
	return client, r.gateway.CheckUse(record.Sender(), client)
}

// checkAccess ends a long run whose sender has left the agent's groups. One whose agent
// is deleted goes on, as it does with the settings that it began with.
func (t *task) checkAccess() error {
	current, err := records.ByID[agent.Agent](t.runner.app, t.record.Agent())
	if err != nil {
		return problem.IgnoreNotFound(err)
	}
	current.SetBase(t.record.Base()) // the run goes on with that one, whichever its owner has chosen since
	return agent.CheckUse(t.runner.app, t.record.Sender(), current)
}

// acquireSlot waits for a place at the provider, and tells readers if that takes time.
func (t *task) acquireSlot(slot *agent.Slot) error {
	return slot.Acquire(t.ctx, func() { t.setNotice(noticeProviderBusy) })
}
