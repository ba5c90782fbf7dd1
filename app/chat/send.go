package chat

import (
	"cmp"
	"database/sql"
	"errors"
	"regexp"
	"strings"

	"github.com/pocketbase/dbx"
	"github.com/pocketbase/pocketbase/core"
	"github.com/pocketbase/pocketbase/tools/filesystem"
	"github.com/pocketbase/pocketbase/tools/types"
)

const maxPromptBytes = 2 << 20

var (
	idPattern  = regexp.MustCompile(`^[a-z0-9]{15}$`)
	errIDTaken = &InvalidError{"id", "this id is taken"}
)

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
}

// Send stores a user message together with the task that will answer it, and
// returns the message. Every channel starts its replies here.
func (s *Store) Send(actor Actor, p Prompt) (message *core.Record, err error) {
	if err := p.check(); err != nil {
		return nil, err
	}
	err = s.For(actor.ID).Transact(func(tx *Store) error {
		if message = tx.repeated(actor, Messages, p.ID); message != nil && message.GetString("role") == RoleUser {
			return nil
		}
		if message, err = tx.NewRecord(Messages); err != nil {
			return err
		}
		message.Id = p.ID
		if err := tx.claimID(message); err != nil {
			return err
		}
		message.Load(Fields{"role": RoleUser, "content": p.Content, "files": p.Files, "replaces": p.Replaces, "clientId": p.ClientID})
		noteFileNames(message, p.Files)

		session, parent, err := tx.place(actor, p)
		if err != nil {
			return err
		}
		return tx.Edit(session.Id, func(e *Edit) error {
			task, err := e.newTask(actor, "", message.Id, p.Agent)
			if err != nil {
				return err
			}
			if e.Session.GetString("title") == "" {
				e.Session.Set("untitled", true)
			}
			message.Load(Fields{"parent": parent, "task": task.Id})
			if err := e.Add(message); err != nil {
				return err
			}
			return e.app.Save(task)
		})
	})
	return message, err
}

func (p Prompt) check() error {
	if strings.TrimSpace(p.Content) == "" && len(p.Files) == 0 {
		return Invalid("content", "a message needs text or a file")
	}
	if len(p.Content) > maxPromptBytes {
		return Invalid("content", "a message can hold at most %d MB of text", maxPromptBytes>>20)
	}
	return checkAttachments(p.Files)
}

// place finds the session and the parent that a prompt goes under.
func (s *Store) place(actor Actor, p Prompt) (session *core.Record, parent string, err error) {
	if p.Replaces != "" {
		old, err := s.spokenBy(RoleUser, actor, p.Replaces)
		if err == nil && p.Session != "" && p.Session != old.GetString("session") {
			err = ErrNotFound
		}
		if err != nil {
			return nil, "", blame(err, "replaces", "this chat has no such user message")
		}
		if p.Parent != "" && p.Parent != cmp.Or(old.GetString("parent"), old.GetString("session")) {
			return nil, "", Invalid("parent", "an edit goes under the same message as the one that it replaces")
		}
		session, err = s.Session(actor, old.GetString("session"))
		return session, old.GetString("parent"), err
	}
	if p.Session == "" {
		session, err = s.StartSession(actor, Fields{"agent": p.Agent})
	} else {
		session, err = s.Session(actor, p.Session)
	}
	if err != nil {
		return nil, "", blame(err, "session", noSuchChat)
	}
	parent, err = s.parentIn(session, actor, p.Parent)
	return session, parent, err
}

// parentIn checks the parent that a sender has named.
func (s *Store) parentIn(session *core.Record, actor Actor, named string) (string, error) {
	switch named {
	case "":
		return session.GetString("head"), nil
	case session.Id:
		return "", nil
	}
	// A task's tool message hangs beside the branch, and nothing goes under it.
	var role string
	err := s.app.DB().NewQuery(`
		SELECT role FROM messages WHERE id = {:id} AND session = {:session} AND (role != 'tool' OR task = '')
		UNION ALL
		SELECT 'assistant' FROM tasks WHERE id = {:id} AND session = {:session} AND ` + unfinished).
		Bind(dbx.Params{"id": named, "session": session.Id}).Row(&role)
	if errors.Is(err, sql.ErrNoRows) || (err == nil && !actor.CanSeeRole(role)) {
		return "", Invalid("parent", "this chat has no such message")
	}
	return named, err
}

// Retake asks for another reply to a message.
type Retake struct {
	// ID, if given, makes asking safe to repeat.
	ID string
	// Prompt names the user message to answer afresh.
	Prompt string
	// Continues names instead the assistant message whose text the reply begins with.
	Continues string
	// Agent is the id or slug of the agent that is to reply. Empty is the chat's own.
	Agent string
}

// Retake creates the task for a regenerated or continued reply.
func (s *Store) Retake(actor Actor, r Retake) (task *core.Record, err error) {
	err = s.For(actor.ID).Transact(func(tx *Store) error {
		task = tx.repeated(actor, Tasks, r.ID)
		if task != nil && task.GetString("continues") == r.Continues && (r.Continues != "" || task.GetString("prompt") == r.Prompt) {
			return nil
		}
		session, prompt, err := tx.retakePlace(actor, r)
		if err != nil {
			return err
		}
		return tx.Edit(session, func(e *Edit) error {
			if task, err = e.newTask(actor, r.ID, prompt, r.Agent); err != nil {
				return err
			}
			task.Set("continues", r.Continues)
			e.Session.Set("lastActivity", types.NowDateTime())
			return e.app.Save(task)
		})
	})
	return task, err
}

func (s *Store) retakePlace(actor Actor, r Retake) (session, prompt string, err error) {
	if r.Continues == "" {
		message, err := s.spokenBy(RoleUser, actor, r.Prompt)
		if err != nil {
			return "", "", blame(err, "prompt", "there is no such user message")
		}
		return message.GetString("session"), message.Id, nil
	}
	message, err := s.spokenBy(RoleAssistant, actor, r.Continues)
	if err != nil {
		return "", "", blame(err, "continues", "there is no such finished reply")
	}
	prompt = message.GetString("parent")
	if prompt == "" || (r.Prompt != "" && r.Prompt != prompt) {
		return "", "", Invalid("continues", "that reply does not answer this prompt")
	}
	return message.GetString("session"), prompt, nil
}

// newTask returns an unsaved task for the named agent or else the chat's, and moves the head to it.
func (e *Edit) newTask(actor Actor, id, prompt, named string) (*core.Record, error) {
	if err := actor.maySend(e.Session); err != nil {
		return nil, err
	}
	owner := e.Session.GetString("owner")
	if err := e.checkTaskLimit(owner); err != nil {
		return nil, err
	}
	agent, err := e.chosenAgent(named)
	if err != nil {
		return nil, err
	}
	task, err := e.NewRecord(Tasks)
	if err != nil {
		return nil, err
	}
	task.Id = id
	if err := e.claimID(task); err != nil {
		return nil, err
	}
	task.Load(Fields{
		"session": e.Session.Id, "owner": owner, "prompt": prompt,
		"agent": agent.Id, "model": agent.GetString("model"), "status": Queued,
		"provider": agent.GetString("provider"),
	})
	e.Session.Load(Fields{"head": task.Id, "agent": agent.Id})
	return task, nil
}

// chosenAgent never falls back on the default agent, which could send a chat that was
// held with a local model to a hosted one.
func (e *Edit) chosenAgent(named string) (*core.Record, error) {
	reason := "that agent cannot reply; choose another"
	if named == "" {
		named, reason = e.Session.GetString("agent"), "this chat's agent can no longer reply; choose another"
	}
	if named == "" {
		return nil, &InvalidError{"agent", reason}
	}
	agent, err := e.replyingAgent(named)
	return agent, blame(err, "agent", reason)
}

// checkTaskLimit counts by owner or, in a chat that has none, by chat.
func (e *Edit) checkTaskLimit(owner string) error {
	if e.opts.TaskLimit == 0 {
		return nil
	}
	whose := dbx.HashExp{"owner": owner}
	if owner == "" {
		whose["session"] = e.Session.Id
	}
	n, err := e.app.CountRecords(Tasks, whose, dbx.NewExp(unfinished))
	if err == nil && n >= int64(e.opts.TaskLimit) {
		return ErrTaskLimit
	}
	return err
}

// repeated returns the record with this id if it is in one of the actor's own
// chats. On any doubt it returns nil, and claimID then refuses a taken id.
func (s *Store) repeated(actor Actor, collection, id string) *core.Record {
	if id == "" {
		return nil
	}
	if actor != Server {
		actor.Role = Member // an admin can read other people's messages, but did not send them
	}
	record, _ := s.inReadableChat(actor, collection, id)
	return record
}

// claimID gives a new message or task an id, or checks the one it was given.
// The two share one id space: a task whose id a message had taken could never end.
func (s *Store) claimID(record *core.Record) error {
	if record.Id == "" {
		record.Id = core.GenerateDefaultRandomId()
		return nil
	}
	if !idPattern.MatchString(record.Id) {
		return Invalid("id", "an id is 15 characters of a-z and 0-9")
	}
	taken, err := s.exists(
		`SELECT 1 FROM messages WHERE id = {:id} UNION ALL SELECT 1 FROM tasks WHERE id = {:id}`,
		dbx.Params{"id": record.Id})
	if err == nil && taken {
		return errIDTaken
	}
	return err
}

// spokenBy returns a message of the given role that the actor may read.
func (s *Store) spokenBy(role string, actor Actor, id string) (*core.Record, error) {
	message, err := s.Message(actor, id)
	if err == nil && message.GetString("role") != role {
		return nil, ErrNotFound
	}
	return message, err
}
