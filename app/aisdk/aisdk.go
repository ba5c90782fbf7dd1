// Package aisdk speaks the Vercel AI SDK's chat protocol on top of ordinary chats
// and tasks. The SDK makes up its own ids: a chat's is kept as its sessionKey, and
// a user message's as its clientId.
package aisdk

import (
	"context"
	"errors"

	"github.com/pocketbase/dbx"
	"github.com/pocketbase/pocketbase/core"

	"github.com/chatkeep/chatkeep/app/access"
	"github.com/chatkeep/chatkeep/app/chat"
	"github.com/chatkeep/chatkeep/app/problem"
	"github.com/chatkeep/chatkeep/app/records"
	"github.com/chatkeep/chatkeep/app/reply"
	"github.com/chatkeep/chatkeep/app/writequeue"
)

// Service answers the SDK's requests, always in the caller's own chats.
type Service struct {
	app        core.App
	chats      *chat.Store
	writes     *writequeue.Queue
	replies    *reply.Runner
	deliveries *deliveries
}

// New returns a Service.
func New(app core.App, chats *chat.Store, writes *writequeue.Queue, replies *reply.Runner) *Service {
	return &Service{app: app, chats: chats, writes: writes, replies: replies, deliveries: newDeliveries()}
}

// Submit stores what a request asks for, and returns the reply to it.
func (s *Service) Submit(user access.Actor, r Request) (Reply, error) {
	if answered := r.answered(); answered != nil {
		task, err := s.decide(user, r, answered)
		return Reply{Task: task, Held: answered.Parts}, err
	}
	task, err := s.send(user, r)
	return Reply{Task: task}, err
}

// send stores a request's prompt, and returns the task that answers it.
func (s *Service) send(user access.Actor, r Request) (task string, err error) {
	prompt, err := r.prompt()
	if err != nil {
		return "", err
	}
	if len(prompt.Files) > 0 && !s.isStored(user, r, prompt) {
		discardUnused, err := s.chats.Prepare(user, &prompt)
		if err != nil {
			return "", err
		}
		defer discardUnused()
	}
	err = s.writes.Transact(s.app, user.ID, func(tx core.App) error {
		task, err = s.submit(tx, user, r, prompt)
		return err
	})
	return task, err
}

// isStored foresees whether submit will do without a new message, and so without its files.
// A failure to read shows there.
func (s *Service) isStored(user access.Actor, r Request, prompt chat.Prompt) bool {
	session, err := findSession(s.app, user, r.ID)
	if err != nil {
		return false
	}
	known, err := findPrompt(s.app, s.chats, session, prompt.ClientID)
	return err == nil && (r.Trigger == triggerRegenerate || isRepeat(r, prompt, known))
}

func isRepeat(r Request, prompt chat.Prompt, known *chat.Message) bool {
	return r.MessageID == "" && known.Content() == prompt.Content
}

// submit tells a new message from a regenerate, a repeat and an edit, by the id that the SDK gave it.
func (s *Service) submit(tx core.App, user access.Actor, r Request, prompt chat.Prompt) (task string, err error) {
	chats := s.chats.In(tx)
	session, err := openSession(tx, chats, user, r)
	if err != nil {
		return "", err
	}
	prompt.Session = session.Id
	known, err := findPrompt(tx, chats, session, prompt.ClientID)
	switch {
	case errors.Is(err, problem.ErrNotFound): // a new message, or a regenerate after a send that never arrived
	case err != nil:
		return "", err
	case r.Trigger == triggerRegenerate:
		started, err := chats.StartTask(user, chat.TaskRequest{Prompt: known.Id})
		if err != nil {
			return "", err
		}
		return started.Id, nil
	case isRepeat(r, prompt, known):
		return known.Task(), nil
	default: // an edit keeps its id
		prompt.Replaces = known.Id
	}
	message, err := chats.Send(user, prompt)
	if err != nil {
		return "", err
	}
	return message.Task(), nil
}

// Pending returns the task that a resuming client has to be sent, or "".
func (s *Service) Pending(user access.Actor, chatID string) (string, error) {
	session, err := findSession(s.app, user, chatID)
	if err != nil {
		return "", problem.IgnoreNotFound(err)
	}
	task, err := s.chats.Task(user, session.Head())
	if err != nil {
		return "", problem.IgnoreNotFound(err)
	}
	mayLackText := s.deliveries.resume(task.Id)
	if mayLackText || task.IsUnfinished() {
		return task.Id, nil
	}
	return "", nil
}

// Stop cancels a chat's unfinished replies, or only the one given, and counts them.
func (s *Service) Stop(ctx context.Context, user access.Actor, chatID, only string) (int, error) {
	session, err := findSession(s.app, user, chatID)
	if err != nil {
		return 0, problem.IgnoreNotFound(err)
	}
	match := dbx.HashExp{"session": session.Id}
	if only != "" {
		match["id"] = only
	}
	tasks, err := s.chats.UnfinishedTasks(match)
	return len(tasks), errors.Join(err, s.replies.CancelAll(ctx, tasks))
}

// openSession finds or starts the request's chat, and gives it the agent asked for.
func openSession(tx core.App, chats *chat.Store, user access.Actor, r Request) (*chat.Session, error) {
	session, err := findSession(tx, user, r.ID)
	if errors.Is(err, problem.ErrNotFound) {
		return chats.CreateSessionFor(user, func(session *chat.Session) {
			session.SetSessionKey(r.ID)
			session.SetAgent(r.Agent)
		})
	}
	if err != nil || r.Agent == "" {
		return session, err
	}
	return chats.UpdateSession(user, session.Id, records.Fields{"agent": r.Agent})
}
