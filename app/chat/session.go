package chat

import (
	"errors"
	"slices"
	"strings"

	"github.com/pocketbase/dbx"
	"github.com/pocketbase/pocketbase/core"
	"github.com/pocketbase/pocketbase/tools/types"
)

const noSuchChat = "there is no such chat"

// Fields are values for a record, by field name.
type Fields = map[string]any

// The session fields that may be set. All others follow from the chat's messages.
var (
	userFields   = []string{"title", "workspace", "agent", "quick", "pinned", "archived", "origin", "workflow"}
	serverFields = append([]string{
		"owner", "channel", "reported", "forAdmins", "sessionKey", "externalUser",
		"lastActivity", "summary", "insights", "summaryAt",
	}, userFields...)
)

func (a Actor) sessionFields() []string {
	if a == Server {
		return serverFields
	}
	return userFields
}

// StartSession creates a session from those fields that the actor may set. If
// they give the id of a session of their own, it returns that one.
func (s *Store) StartSession(actor Actor, fields Fields) (session *core.Record, err error) {
	err = s.For(actor.ID).Transact(func(tx *Store) error {
		id, _ := fields["id"].(string)
		if session, err = tx.repeatedSession(actor, id); session != nil || err != nil {
			return err
		}
		if session, err = tx.NewRecord(Sessions); err != nil {
			return err
		}
		session.Id = id
		session.Set("owner", actor.ID)
		if channel := fields["channel"]; channel == "web" || channel == "api" {
			session.Set("channel", channel)
		} else if actor != Server && channel != nil && channel != "" {
			return Invalid("channel", "the channel must be web or api")
		}
		assign(session, fields, actor.sessionFields())
		setDefault(session, "channel", "api")
		setDefault(session, "lastActivity", types.NowDateTime())
		if err := tx.settle(session); err != nil {
			return err
		}
		return (&Edit{Store: tx, Session: session}).save()
	})
	return session, err
}

// repeatedSession returns the actor's own session of that id, or nil if the id is free.
func (s *Store) repeatedSession(actor Actor, id string) (*core.Record, error) {
	if id == "" {
		return nil, nil
	}
	session, err := s.find(Sessions, id)
	if err == nil && actor.Owns(session) {
		return session, nil
	}
	if err == nil {
		return nil, errIDTaken
	}
	if !errors.Is(err, ErrNotFound) {
		return nil, err
	}
	// A new chat under this id would inherit what is left of the deleted one.
	buried, err := s.exists(`SELECT 1 FROM purges WHERE session = {:id}`, dbx.Params{"id": id})
	if err == nil && buried {
		err = errIDTaken
	}
	return nil, err
}

// UpdateSession applies those fields that the actor may set, and no others.
func (s *Store) UpdateSession(actor Actor, id string, fields Fields) (session *core.Record, err error) {
	err = s.For(actor.ID).Edit(id, func(e *Edit) error {
		if session = e.Session; !actor.CanRead(session) {
			return ErrNotFound
		}
		changed := assign(session, fields, append(slices.Clip(actor.sessionFields()), "head"))
		allowed := actor.mayChange
		if len(changed) == 0 || slices.Equal(changed, []string{"archived"}) {
			allowed = actor.MayRemove
		}
		if err := allowed(session); err != nil {
			return err
		}

		if _, given := fields["head"]; given {
			if err := e.switchBranch(actor); err != nil {
				return err
			}
		}
		if slices.Contains(changed, "title") {
			if session.GetString("title") == "" {
				return Invalid("title", "a title cannot be blank")
			}
			session.Set("untitled", false)
		}
		if actor.Owns(session) {
			session.Set("editedAt", types.NowDateTime())
		}
		return e.settle(session)
	})
	return session, err
}

// switchBranch descends from the head, as it was just set, to the newest leaf.
func (e *Edit) switchBranch(actor Actor) error {
	head := e.Session.GetString("head")
	if head != e.Session.Original().GetString("head") {
		node, err := e.node(e.Session.Id, head)
		if err == nil && !actor.CanSeeRole(node.GetString("role")) {
			err = ErrNotFound
		}
		// The admin UI submits every field, so also the empty head of a chat that has since begun.
		if err != nil && (head != "" || actor != Server) {
			return blame(err, "head", "this chat has no such message")
		}
	}
	leaf, err := e.newestLeaf(e.Session.Id, head)
	e.Session.Set("head", leaf)
	return err
}

// NameSession replaces the title that a chat took from its first message, unless
// someone has renamed it since. An empty title makes the present one final.
func (s *Store) NameSession(id, title string) error {
	return s.Edit(id, func(e *Edit) error {
		if e.Session.GetBool("untitled") && title != "" {
			e.Session.Set("title", excerpt(title, titleLength))
		}
		e.Session.Set("untitled", false)
		return nil
	})
}

// settle fills in a session's defaults and checks what it newly points at.
func (s *Store) settle(session *core.Record) error {
	setDefault(session, "origin", "user")
	if err := s.settleWorkspace(session); err != nil {
		return err
	}
	wanted := session.GetString("agent")
	if session.GetBool("reported") || (!session.IsNew() && wanted == session.Original().GetString("agent")) {
		return nil
	}
	agent, err := s.replyingAgent(wanted)
	if err != nil {
		return blame(err, "agent", "there is no such agent that can reply")
	}
	session.Set("agent", agent.Id)
	return nil
}

func (s *Store) settleWorkspace(session *core.Record) error {
	owner, wanted := session.GetString("owner"), session.GetString("workspace")
	owned, err := s.OwnsWorkspace(owner, wanted)
	if err != nil || owned {
		return err
	}
	if wanted != "" && wanted != session.Original().GetString("workspace") {
		return Invalid("workspace", "there is no such workspace")
	}
	first, err := s.firstWorkspace(owner, "")
	session.Set("workspace", first)
	return err
}

// assign sets the allowed fields on a record, and names those that it changed.
func assign(record *core.Record, fields Fields, allowed []string) (changed []string) {
	for _, name := range allowed {
		if value, given := fields[name]; given {
			if text, isText := value.(string); isText && name == "title" {
				value = strings.TrimSpace(text)
			}
			before := record.GetString(name)
			record.Set(name, value)
			if record.GetString(name) != before {
				changed = append(changed, name)
			}
		}
	}
	return changed
}

func setDefault(record *core.Record, field string, value any) {
	if record.GetString(field) == "" {
		record.Set(field, value)
	}
}
