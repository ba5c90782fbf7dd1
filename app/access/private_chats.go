package access

import (
	"fmt"

	"github.com/pocketbase/dbx"
	"github.com/pocketbase/pocketbase/core"

	"github.com/chatkeep/chatkeep/app/problem"
	"github.com/chatkeep/chatkeep/app/records"
)

// This file applies CHATKEEP_ADMINS_READ_CHATS. A collection's rule can read only the database, so
// the setting is copied to a hidden field of every user, where the rules and ActorOf both find it.

const (
	membersChatsField = "membersChats"
	// closed is a text and no flag, because ruleFor settles comparisons of texts ahead of the query.
	closed = "closed"
)

// ErrPrivateChats refuses an admin who asks for a member's chats by name.
const ErrPrivateChats = problem.ForbiddenError("admins cannot read members' chats on this server")

// SetAdminsReadChats stores the setting, and reports whether it has changed. It must run in a transaction.
func SetAdminsReadChats(tx core.App, allowed bool) (changed bool, err error) {
	before, err := AdminsReadChats(tx)
	if err != nil {
		return false, err
	}
	// Only what differs is written, so that a server can start on a full disk.
	setting := dbx.HashExp{"adminsReadChats": allowed}
	_, err = tx.DB().Update("chat_policy", dbx.Params(setting), dbx.Not(setting)).Execute()
	if err != nil {
		return false, fmt.Errorf("store whether admins read chats: %w", err)
	}
	wanted := dbx.HashExp{membersChatsField: membersChats(allowed)}
	_, err = tx.DB().Update(Users, dbx.Params(wanted), dbx.Not(wanted)).Execute()
	return before != allowed, problem.Wrap(err, "tell the users whether admins read chats")
}

// CopyChatPolicy gives the setting to a user who is about to be saved. It takes the stored
// one, because a command that adds users may run without the server's environment.
func CopyChatPolicy(tx core.App, user *core.Record) error {
	allowed, err := AdminsReadChats(tx)
	user.SetRaw(membersChatsField, membersChats(allowed))
	return err
}

// AdminsReadChats returns the setting with which the server last started.
func AdminsReadChats(app core.App) (allowed bool, err error) {
	err = app.DB().NewQuery(`SELECT adminsReadChats FROM chat_policy`).Row(&allowed)
	return allowed, problem.Wrap(err, "read whether admins read chats")
}

func membersChats(adminsRead bool) string {
	if adminsRead {
		return ""
	}
	return closed
}

// CheckTakeover refuses the changes to an account through which an admin would get at chats that are
// closed to them: by signing in as its user, or by taking the chats that outside agents report for them.
func (a Actor) CheckTakeover(app core.App, user *User) error {
	if !a.KeptOut || user.Id == a.ID {
		return nil
	}
	if user.IsNew() {
		return checkIDIsUnclaimed(app, user.Id)
	}
	before := user.Stored()
	switch {
	case user.GetString(core.FieldNamePassword) != "":
		return problem.ForbiddenError("chats are private here, so only a superuser can set someone else's password")
	case user.Email() != before.Email():
		return problem.ForbiddenError("chats are private here, so only a superuser can change someone else's email")
	case user.Verified() != before.Verified():
		return problem.ForbiddenError("chats are private here, so only a superuser can say whose email is verified")
	case before.ExternalID() != "" && user.ExternalID() != before.ExternalID():
		return problem.ForbiddenError("chats are private here, so only a superuser can change someone's external id")
	default:
		return nil
	}
}

// checkIDIsUnclaimed is there because a reported chat goes to the user with its id, ahead of one with that external id.
func checkIDIsUnclaimed(app core.App, id string) error {
	taken, err := records.Exists(app, `SELECT 1 FROM users WHERE externalId = ? AND externalId != ''`, id)
	if taken {
		return problem.Invalid("id", "this id is someone's external id")
	}
	return problem.Wrap(err, "look for a user with this external id")
}

// CheckReadChatsOf says why an admin may not ask for this user's chats. An unknown user has none to refuse.
func (a Actor) CheckReadChatsOf(app core.App, userID string) error {
	if !a.KeptOut || userID == "" || userID == a.ID {
		return nil
	}
	user, err := records.ByID[User](app, userID)
	if err == nil && user.Role() != Visitor {
		return ErrPrivateChats
	}
	return problem.IgnoreNotFound(err)
}
