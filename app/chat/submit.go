package chat

import (
	"github.com/chatkeep/chatkeep/app/access"
	"github.com/chatkeep/chatkeep/app/problem"
)

// These bound how long one submission holds the database's writer.
const (
	maxSuppliedMessages = 4096
	maxSuppliedCalls    = 4096
	maxSuppliedFiles    = 100
)

// Submission is a program's request for a reply to messages that it supplies.
type Submission struct {
	// After is the reply to go on from. Empty starts a chat.
	After    string
	Messages []Supplied
	// Agent is the id or slug of the agent that is to reply.
	Agent    string
	Settings Settings
	// Metadata replaces the chat's, unless it is empty.
	Metadata map[string]string

	prepared []*Message
}

// MessageIDs are those that the messages of a prepared submission are stored under.
func (sub *Submission) MessageIDs() []string { return idsOf(sub.prepared) }

// PrepareSubmission is Prepare for a submission, and has to come before Submit.
func (s *Store) PrepareSubmission(actor access.Actor, sub *Submission) (discardUnused func(), err error) {
	if err := sub.check(); err != nil {
		return nil, err
	}
	var discards []func()
	discardUnused = func() {
		for _, discard := range discards {
			discard()
		}
	}
	for _, supplied := range sub.Messages {
		message, discard, err := s.For(actor.ID).prepareSupplied(supplied)
		if err != nil {
			discardUnused()
			return nil, err
		}
		sub.prepared, discards = append(sub.prepared, message), append(discards, discard)
	}
	return discardUnused, nil
}

func (sub *Submission) check() error {
	var calls, files int
	for _, m := range sub.Messages {
		calls, files = calls+len(m.Calls), files+len(m.Files)
	}
	const tooMany = "a request can add at most %d %s"
	switch {
	case len(sub.Messages) == 0 && sub.After == "":
		return problem.Invalid("messages", "a request needs at least one message")
	case len(sub.Messages) > maxSuppliedMessages:
		return problem.Invalid("messages", tooMany, maxSuppliedMessages, "messages")
	case calls > maxSuppliedCalls:
		return problem.Invalid("messages", tooMany, maxSuppliedCalls, "tool calls")
	case files > maxSuppliedFiles:
		return problem.Invalid("messages", tooMany, maxSuppliedFiles, "images and files")
	}
	for _, m := range sub.Messages {
		if err := m.check(); err != nil {
			return err
		}
	}
	return nil
}

func (s *Store) prepareSupplied(supplied Supplied) (message *Message, discardUnused func(), err error) {
	message, err = s.NewMessage()
	if err != nil {
		return nil, nil, err
	}
	message.Id = randomID()
	supplied.fill(message)
	discardUnused, err = s.Upload(message, supplied.Files)
	return message, discardUnused, err
}

// Submit stores a prepared submission's messages together with the task that will answer them.
// It returns problem.ErrNotFound if the reply to go on from is gone.
func (s *Store) Submit(actor access.Actor, sub Submission) (task *Task, err error) {
	err = s.For(actor.ID).Transact(func(tx *Store) error {
		session, parent, err := tx.placeOfSubmission(actor, sub)
		if err != nil {
			return err
		}
		if err := tx.checkResults(parent, sub.Messages); err != nil {
			return err
		}
		return tx.Edit(session, func(e *Edit) (err error) {
			task, err = e.submit(actor, sub)
			return err
		})
	})
	return task, err
}

func (s *Store) placeOfSubmission(actor access.Actor, sub Submission) (session string, parent *Message, err error) {
	if sub.After == "" {
		started, err := s.CreateSessionFor(actor, func(session *Session) {
			session.SetAgent(sub.Agent)
			session.SetUnlisted(true)
		})
		if err != nil {
			return "", nil, err
		}
		return started.Id, nil, nil
	}
	earlier, err := s.Task(actor, sub.After)
	if err != nil {
		return "", nil, err
	}
	parent, err = s.node(earlier.Session(), earlier.Id)
	return earlier.Session(), parent, err
}

func (e *Edit) submit(actor access.Actor, sub Submission) (*Task, error) {
	prompt := sub.After
	if len(sub.prepared) > 0 {
		prompt = sub.prepared[len(sub.prepared)-1].Id
	}
	task, err := e.admit(actor, TaskRequest{Prompt: prompt, Agent: sub.Agent})
	if err != nil {
		return nil, err
	}
	if len(sub.Metadata) > 0 {
		e.Session.SetMetadata(sub.Metadata)
	}
	if err := e.addSupplied(actor, sub, task); err != nil {
		return nil, err
	}
	digest, err := e.saveSettings(sub.Settings)
	if err != nil {
		return nil, err
	}
	task.setSettings(digest)
	return task, e.saveTask(task)
}

func (e *Edit) addSupplied(actor access.Actor, sub Submission, task *Task) error {
	lastQuestion := -1
	for i, m := range sub.Messages {
		if m.Role == RoleUser {
			lastQuestion = i
		}
	}
	parent := sub.After
	for i, message := range sub.prepared {
		message.SetParent(parent)
		parent = message.Id
		if i == lastQuestion && message.Id == task.Prompt() {
			message.SetTask(task.Id)
		}
		if err := e.Add(message); err != nil {
			return err
		}

		calls := sub.Messages[i].Calls
		var originals []*ToolCall
		var err error
		if len(calls) > 0 && i > lastQuestion { // providers ask for the thoughts of this turn alone
			originals, err = e.originalCalls(actor, calls)
		}
		if err == nil {
			err = e.addSuppliedCalls(message, calls, originals)
		}
		if err != nil {
			return err
		}
	}
	return nil
}
