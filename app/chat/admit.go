package chat

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/chatkeep/chatkeep/app/access"
	"github.com/chatkeep/chatkeep/app/agent"
	"github.com/chatkeep/chatkeep/app/problem"
	"github.com/chatkeep/chatkeep/app/records"
	"github.com/chatkeep/chatkeep/app/usage"
)

// ErrTaskLimit means that a user has as many unfinished tasks as is allowed.
var ErrTaskLimit = errors.New("too many replies are under way; wait for one to finish, or stop one")

// ErrAgentClosed means that a chat's agent is not, or no longer, for the sender.
var ErrAgentClosed = problem.Invalid("agent", "you may not use this chat's agent; choose another")

// admit is the one gate that decides whether a reply may start. It returns the unsaved
// task for the named agent or else the chat's own, and moves the head to it.
func (e *Edit) admit(actor access.Actor, r TaskRequest) (*Task, error) {
	if err := e.checkSender(actor); err != nil {
		return nil, err
	}
	sender := actor
	if actor == access.Server { // it sends for someone, and has their rights
		sender = access.Actor{ID: cmp.Or(e.Session.Owner(), r.sender)}
	}
	replying, err := e.replyingAgent(sender, r.Agent)
	if err != nil {
		return nil, err
	}
	if e.opts.Ledger != nil && replying.Id != agent.GuideID {
		if err := e.opts.Ledger.Check(usage.PayerOf(sender), replying.Prices()); err != nil {
			return nil, err
		}
	}

	task, err := records.New[Task](e.app)
	if err != nil {
		return nil, err
	}
	task.Id, err = e.freeID(r.ID)
	if err != nil {
		return nil, err
	}
	task.SetSession(e.Session.Id)
	task.SetOwner(e.Session.Owner())
	task.setSender(sender)
	task.SetPrompt(r.Prompt)
	task.SetContinues(r.Continues)
	task.SetAgent(replying.Id)
	task.SetBase(replying.Base())
	task.SetProvider(replying.Provider())
	task.SetModel(replying.Model())
	task.SetStatus(Queued)

	e.Session.SetHead(task.Id)
	e.Session.SetAgent(replying.Id)
	return task, nil
}

func (e *Edit) checkSender(actor access.Actor) error {
	if err := actor.CheckSend(e.Session.Access()); err != nil {
		return err
	}
	return e.checkTaskLimit()
}

// checkTaskLimit counts by owner or, in a chat that has none, by chat. A task may wait for days
// for a person, so neither it nor those queued in its chat count against other chats.
func (e *Edit) checkTaskLimit() error {
	if e.opts.TaskLimit == 0 {
		return nil
	}
	whose := `owner = ?1`
	if e.Session.Owner() == "" {
		whose += ` AND session = ?2`
	}
	var n int
	err := records.SQL(e.app).QueryRow(`
		SELECT count(*) FROM tasks WHERE `+whose+` AND status IN ('queued', 'running') AND (
			status = 'running' OR session = ?2 OR
			NOT EXISTS (SELECT 1 FROM sessions WHERE id = tasks.session AND waiting))`,
		e.Session.Owner(), e.Session.Id).Scan(&n)
	if err != nil {
		return fmt.Errorf("count unfinished tasks: %w", err)
	}
	if n >= e.opts.TaskLimit {
		return ErrTaskLimit
	}
	return nil
}

// replyingAgent never falls back on the default agent, which could send a chat that was
// held with a local model to a hosted one.
func (e *Edit) replyingAgent(sender access.Actor, named string) (*agent.Agent, error) {
	reason := "that agent cannot reply; choose another"
	if named == "" {
		named, reason = e.Session.Agent(), "this chat's agent can no longer reply; choose another"
	}
	found, err := e.findReplying(named)
	if err != nil {
		return nil, problem.NotFoundAsInvalid(err, "agent", reason)
	}
	allowed, err := agent.MayUse(e.app, sender, found)
	switch {
	case allowed || err != nil:
		return found, err
	case found.Id != e.Session.Agent(): // as if there were no such agent
		return nil, problem.Invalid("agent", "%s", reason)
	case !sender.CanUse(found.Id):
		return nil, problem.Invalid("agent", "this key cannot use this chat's agent; choose another")
	default:
		return nil, ErrAgentClosed
	}
}

func (e *Edit) findReplying(name string) (*agent.Agent, error) {
	if e.chosen != nil && e.chosen.Id == name {
		return e.chosen, nil
	}
	return agent.FindReplying(e.app, name)
}
