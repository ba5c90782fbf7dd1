package chat

import (
	"github.com/pocketbase/pocketbase/tools/types"

	"github.com/chatkeep/chatkeep/app/access"
	"github.com/chatkeep/chatkeep/app/problem"
)

// TaskRequest asks for a reply to a message that is stored already.
type TaskRequest struct {
	// ID, if given, makes asking safe to repeat.
	ID string
	// Prompt names the user message to answer afresh.
	Prompt string
	// Continues names instead the assistant message whose text the reply begins with.
	Continues string
	// Agent is the id or slug of the agent that is to reply. Empty is the chat's own.
	Agent string

	sender string // as in Prompt
}

// StartTask creates the task for a regenerated or continued reply.
func (s *Store) StartTask(actor access.Actor, r TaskRequest) (task *Task, err error) {
	err = s.For(actor.ID).Transact(func(tx *Store) error {
		task = tx.startedBefore(actor, r)
		if task != nil {
			return nil
		}
		named, err := tx.subjectOf(actor, r)
		if err != nil {
			return err
		}
		r.Prompt = named.Id
		if r.Continues != "" {
			r.Prompt = named.Parent()
		}
		return tx.Edit(named.Session(), func(e *Edit) error {
			task, err = e.admit(actor, r)
			if err != nil {
				return err
			}
			task.SetSources(named.Sources()) // a continued reply's text cites them
			e.Session.SetLastActivity(types.NowDateTime())
			return e.saveTask(task)
		})
	})
	return task, err
}

// subjectOf returns the user message that the request answers, or the reply that it continues.
func (s *Store) subjectOf(actor access.Actor, r TaskRequest) (*Message, error) {
	if r.Continues == "" {
		message, err := s.messageWithRole(RoleUser, actor, r.Prompt)
		return message, problem.NotFoundAsInvalid(err, "prompt", "there is no such user message")
	}
	reply, err := s.messageWithRole(RoleAssistant, actor, r.Continues)
	if err != nil {
		return nil, problem.NotFoundAsInvalid(err, "continues", "there is no such finished reply")
	}
	if reply.Parent() == "" || (r.Prompt != "" && r.Prompt != reply.Parent()) {
		return nil, problem.Invalid("continues", "that reply does not answer this prompt")
	}
	return reply, nil
}
