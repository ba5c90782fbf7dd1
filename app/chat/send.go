package chat

import (
	"cmp"
	"database/sql"
	"errors"
	"strings"

	"github.com/pocketbase/dbx"
	"github.com/pocketbase/pocketbase/tools/filesystem"

	"github.com/chatkeep/chatkeep/app/access"
	"github.com/chatkeep/chatkeep/app/problem"
	"github.com/chatkeep/chatkeep/app/records"
)

const maxPromptBytes = 2 << 20

// Prompt is a message that asks for a reply.
type Prompt struct {
	// ID, if given, makes sending safe to repeat.
	ID string
	// Session is the chat to write in; empty starts one.
	Session string
	// Parent is the message or task to go under, or the chat's own id for its start.
	// Empty is the chat's head.
	Parent string
	// Agent is the id or slug of the agent that is to reply. Empty is the chat's own.
	Agent   string
	Content string
	Files   []*filesystem.File
	// Replaces names the user message that this one is an edit of.
	Replaces string
	// ClientID is what the sender's own software calls the message.
	ClientID string
	// Sender is the user for whom the server sends in a chat that has no owner, if there is one.
	Sender string

	prepared *Message
}

// Prepare checks a prompt and stores its files, which takes too long for a transaction. Send does
// so by itself, so this is for a caller that sends inside a transaction of its own. Afterwards only
// the prompt's place and agent may change. For discardUnused, see Upload.
func (s *Store) Prepare(actor access.Actor, p *Prompt) (discardUnused func(), err error) {
	if p.prepared != nil {
		return func() {}, nil
	}
	if err := p.check(); err != nil {
		return nil, err
	}
	if len(p.Files) > 0 {
		if err := s.foreseeRefusal(actor, *p); err != nil {
			return nil, err
		}
	}
	message, err := s.NewMessage()
	if err != nil {
		return nil, err
	}
	message.Id = p.ID
	if !records.IDPattern.MatchString(p.ID) { // it names the folder of the files
		message.Id, err = s.freeID(p.ID)
		if err != nil {
			return nil, err
		}
	}
	message.SetRole(RoleUser)
	message.SetContent(p.Content)
	message.SetClientID(p.ClientID)
	noteFileNames(message, p.Files)
	p.prepared = message
	return s.For(actor.ID).Upload(message, p.Files)
}

// foreseeRefusal spares the work of storing files for a send that its transaction would refuse.
func (s *Store) foreseeRefusal(actor access.Actor, p Prompt) error {
	if p.Session == "" || p.Replaces != "" {
		return nil
	}
	session, err := s.Session(actor, p.Session)
	if err != nil {
		return problem.NotFoundAsInvalid(err, "session", noSuchChat)
	}
	return (&Edit{Store: s, Session: session}).checkSender(actor)
}

// Send stores a user message together with the task that will answer it, and
// returns the message. Every channel starts its replies here.
func (s *Store) Send(actor access.Actor, p Prompt) (*Message, error) {
	if len(p.Files) > 0 { // a repeat need not store them again
		if earlier := s.sentBefore(actor, p.ID); earlier != nil {
			return earlier, nil
		}
	}
	discardUnused, err := s.Prepare(actor, &p)
	if err != nil {
		return nil, err
	}
	defer discardUnused()

	sent := p.prepared
	err = s.For(actor.ID).Transact(func(tx *Store) error {
		if earlier := tx.sentBefore(actor, p.ID); earlier != nil {
			sent = earlier
			return nil
		}
		return tx.addPrompt(actor, p, p.prepared)
	})
	if err != nil {
		return nil, err
	}
	return sent, nil
}

func (p Prompt) check() error {
	if strings.TrimSpace(p.Content) == "" && len(p.Files) == 0 {
		return problem.Invalid("content", "a message needs text or a file")
	}
	if len(p.Content) > maxPromptBytes {
		return problem.Invalid("content", "a message can hold at most %d MB of text", maxPromptBytes>>20)
	}
	return CheckAttachments(p.Files...)
}

func (s *Store) addPrompt(actor access.Actor, p Prompt, message *Message) error {
	if _, err := s.freeID(p.ID); err != nil {
		return err
	}
	session, parent, err := s.placeOf(actor, p)
	if err != nil {
		return err
	}
	return s.edit(session, func(e *Edit) error {
		if session.IsNew() {
			if err := e.fillDefaults(actor); err != nil {
				return err
			}
		}
		task, err := e.admit(actor, TaskRequest{Prompt: message.Id, Agent: p.Agent, sender: p.Sender})
		if err != nil {
			return err
		}
		if e.Session.Title() == "" {
			e.Session.SetUntitled(true)
		}
		message.SetParent(parent)
		message.SetReplaces(p.Replaces)
		message.SetTask(task.Id)
		if err := e.Add(message); err != nil {
			return err
		}
		return e.saveTask(task)
	})
}

// placeOf returns the session that a prompt goes in, which may be an unsaved one, and the id of its parent.
func (s *Store) placeOf(actor access.Actor, p Prompt) (session *Session, parent string, err error) {
	if p.Replaces != "" {
		return s.placeOfEdit(actor, p)
	}
	if p.Session == "" {
		session, err = s.newSession(actor, func(session *Session) { session.SetAgent(p.Agent) })
	} else {
		session, err = s.storedSession(actor, p.Session)
	}
	if err != nil {
		return nil, "", problem.NotFoundAsInvalid(err, "session", noSuchChat)
	}
	switch p.Parent {
	case "":
		return session, session.Head(), nil
	case session.Id:
		return session, "", nil
	default:
		return session, p.Parent, s.checkParent(actor, session.Id, p.Parent)
	}
}

func (s *Store) placeOfEdit(actor access.Actor, p Prompt) (session *Session, parent string, err error) {
	old, err := s.messageWithRole(RoleUser, actor, p.Replaces)
	if err == nil && p.Session != "" && p.Session != old.Session() {
		err = problem.ErrNotFound
	}
	if err != nil {
		return nil, "", problem.NotFoundAsInvalid(err, "replaces", "this chat has no such user message")
	}
	if p.Parent != "" && p.Parent != cmp.Or(old.Parent(), old.Session()) {
		return nil, "", problem.Invalid("parent", "an edit goes under the same message as the one that it replaces")
	}
	session, err = records.ByID[Session](s.app, old.Session())
	return session, old.Parent(), err
}

// checkParent reads no text, since it runs in every send's transaction.
func (s *Store) checkParent(actor access.Actor, session, parent string) error {
	var role string
	err := s.app.DB().NewQuery(`
		SELECT role FROM messages WHERE id = {:id} AND session = {:session} AND ` + notAside + `
		UNION ALL
		SELECT 'assistant' FROM tasks WHERE id = {:id} AND session = {:session} AND ` + unfinished).
		Bind(dbx.Params{"id": parent, "session": session}).Row(&role)
	if errors.Is(err, sql.ErrNoRows) || (err == nil && !actor.CanSeeRole(role)) {
		return problem.Invalid("parent", noSuchMessage)
	}
	return problem.Wrap(err, "read the parent")
}
