package chat

import (
	"cmp"
	"slices"
	"strings"

	"github.com/pocketbase/pocketbase/core"
	"github.com/pocketbase/pocketbase/tools/types"
	"github.com/spf13/cast"

	"github.com/chatkeep/chatkeep/app/access"
	"github.com/chatkeep/chatkeep/app/agent"
	"github.com/chatkeep/chatkeep/app/problem"
	"github.com/chatkeep/chatkeep/app/records"
)

const (
	noSuchChat    = "there is no such chat"
	noSuchMessage = "this chat has no such message"
)

// The session fields that a request may set. All others follow from the chat's messages.
var (
	userFields = []string{
		"title", "workspace", "agent", "quick", "pinned", "archived", "origin", "workflow", "toolsOff",
		"metadata", "unlisted", "folder",
	}
	visitorFields = []string{"title", "agent", "quick", "pinned", "archived", "metadata"}
	serverFields  = append([]string{
		"owner", "channel", "reported", "forAdmins", "sessionKey", "externalUser",
		"lastActivity", "summary", "insights", "summaryAt",
	}, userFields...)
)

func writableFields(actor access.Actor) []string {
	switch {
	case actor == access.Server:
		return serverFields
	case actor.IsVisitor():
		return visitorFields
	default:
		return userFields
	}
}

// CreateSession creates a chat on the server's own authority. fill sets its fields.
func (s *Store) CreateSession(fill func(*Session)) (*Session, error) {
	return s.CreateSessionFor(access.Server, fill)
}

// CreateSessionFor creates a chat of the actor's own, with an agent that they may use. fill sets its other fields.
func (s *Store) CreateSessionFor(actor access.Actor, fill func(*Session)) (*Session, error) {
	session, err := s.newSession(actor, fill)
	if err != nil {
		return nil, err
	}
	return session, s.Transact(func(tx *Store) error {
		return tx.edit(session, func(e *Edit) error { return e.fillDefaults(actor) })
	})
}

// newSession returns an unsaved chat, which still needs fillDefaults.
func (s *Store) newSession(actor access.Actor, fill func(*Session)) (*Session, error) {
	session, err := records.New[Session](s.app)
	if err != nil {
		return nil, err
	}
	session.SetOwner(actor.ID)
	session.SetKey(actor.Key)
	session.SetExternalUser(actor.ExternalID)
	session.SetUnlisted(actor.Key != "")
	fill(session)
	session.SetChannel(cmp.Or(session.Channel(), "api"))
	if session.LastActivity().IsZero() {
		session.SetLastActivity(types.NowDateTime())
	}
	if session.Id == "" {
		session.Id = core.GenerateDefaultRandomId()
	}
	return session, nil
}

// StartSession creates a chat from those of a request's fields that the actor may set.
// If they give the id of a chat of their own, it returns that one.
func (s *Store) StartSession(actor access.Actor, submitted records.Fields) (session *Session, err error) {
	id, channel := cast.ToString(submitted["id"]), submitted["channel"]
	err = s.For(actor.ID).Transact(func(tx *Store) error {
		session, err = tx.createdBefore(actor, id)
		if session != nil || err != nil {
			return err
		}
		if actor != access.Server && !slices.Contains([]any{nil, "", "web", "api"}, channel) {
			return problem.Invalid("channel", "the channel must be web or api")
		}
		session, err = tx.CreateSessionFor(actor, func(session *Session) {
			session.Id = id
			session.SetChannel(cast.ToString(channel))
			session.apply(submitted, writableFields(actor))
		})
		return err
	})
	return session, err
}

// UpdateSession applies those of a request's fields that the actor may set, and no others.
func (s *Store) UpdateSession(actor access.Actor, id string, submitted records.Fields) (session *Session, err error) {
	err = s.For(actor.ID).Edit(id, func(e *Edit) error {
		session = e.Session
		if !actor.CanRead(session.Access()) {
			return problem.ErrNotFound
		}
		changed := session.apply(submitted, append(slices.Clip(writableFields(actor)), "head"))
		check := actor.CheckChange
		if len(changed) == 0 || slices.Equal(changed, []string{"archived"}) {
			check = actor.CheckRemove
		}
		if err := check(session.Access()); err != nil {
			return err
		}

		if _, given := submitted["head"]; given {
			if err := e.switchBranch(actor); err != nil {
				return err
			}
		}
		// The admin UI submits every field, so also the folder that a chat is leaving.
		_, namesFolder := submitted["folder"]
		keepsFolder := namesFolder && session.Folder() != "" && !slices.Contains(changed, "folder")
		if keepsFolder && slices.Contains(changed, "workspace") && actor != access.Server {
			return errFolderElsewhere
		}
		if slices.Contains(changed, "title") {
			if session.Title() == "" {
				return problem.Invalid("title", "a title cannot be blank")
			}
			session.SetUntitled(false)
		}
		if actor.Owns(session.Access()) {
			session.SetEditedAt(types.NowDateTime())
		}
		return e.fillDefaults(actor)
	})
	return session, err
}

// apply sets the allowed fields, and names those that it changed.
func (s *Session) apply(submitted records.Fields, allowed []string) (changed []string) {
	for _, name := range allowed {
		value, given := submitted[name]
		if !given {
			continue
		}
		if name == "title" {
			value = records.Trim(cast.ToString(value))
		}
		before := s.GetString(name)
		s.Set(name, value)
		if s.GetString(name) != before {
			changed = append(changed, name)
		}
	}
	return changed
}

// HandOver gives a chat another owner, or with "" none. It moves to their first workspace.
func (s *Store) HandOver(id, owner string) error {
	return s.Edit(id, func(e *Edit) error {
		e.Session.SetOwner(owner)
		return e.checkWorkspace()
	})
}

// NameSession replaces the title that a chat took from its first message, unless
// someone has renamed it since. An empty title makes the present one final.
func (s *Store) NameSession(id, title string) error {
	return s.Edit(id, func(e *Edit) error {
		if e.Session.Untitled() && title != "" {
			e.Session.SetTitle(excerpt(title, titleLength))
		}
		e.Session.SetUntitled(false)
		return nil
	})
}

// switchBranch descends from the head, as it was just set, to the newest leaf.
func (e *Edit) switchBranch(actor access.Actor) error {
	head := e.Session.Head()
	// The admin UI submits every field, so also the empty head of a chat that has since begun.
	isStaleForm := head == "" && actor == access.Server
	if head != e.stored().Head() && !isStaleForm {
		if _, err := e.visibleNode(actor, e.Session.Id, head); err != nil {
			return problem.NotFoundAsInvalid(err, "head", noSuchMessage)
		}
	}
	leaf, err := e.newestLeaf(e.Session.Id, head)
	e.Session.SetHead(leaf)
	return err
}

// fillDefaults fills in what the session lacks, and checks what it newly points at.
func (e *Edit) fillDefaults(actor access.Actor) error {
	e.Session.SetOrigin(cmp.Or(e.Session.Origin(), "user"))
	if err := e.checkFolder(); err != nil {
		return err
	}
	if err := e.checkWorkspace(); err != nil {
		return err
	}
	if metadata := e.Session.Metadata(); metadata != "" && !strings.HasPrefix(metadata, "{") {
		return problem.Invalid("metadata", "metadata must be a JSON object")
	}
	return e.checkAgent(actor)
}

// checkWorkspace moves the chat to its owner's first workspace, unless it is in one of theirs.
func (e *Edit) checkWorkspace() error {
	owner, wanted := e.Session.Owner(), e.Session.Workspace()
	owned, err := e.OwnsWorkspace(owner, wanted)
	if err != nil || owned {
		return err
	}
	if wanted != "" && wanted != e.stored().Workspace() {
		return errNoSuchWorkspace
	}
	first, err := e.firstWorkspace(owner, "")
	e.Session.SetWorkspace(first)
	e.Session.SetFolder("")
	return err
}

// checkAgent turns a newly chosen slug into an id, and the choice of none into the default agent.
func (e *Edit) checkAgent(actor access.Actor) error {
	wanted := e.Session.Agent()
	if e.Session.Reported() || (!e.Session.IsNew() && wanted == e.stored().Agent()) {
		return nil
	}
	chosen, err := agent.FindFor(e.app, actor, wanted)
	if err != nil {
		return problem.NotFoundAsInvalid(err, "agent", "there is no such agent that can reply")
	}
	e.Session.SetAgent(chosen.Id)
	if !chosen.IsOwn() {
		e.chosen = chosen
	}
	return nil
}
