package access

import (
	"slices"

	"github.com/pocketbase/dbx"

	"github.com/chatkeep/chatkeep/app/problem"
)

// This file is the whole policy for chats, for Go code and for SQL. The collection API
// goes by rules that migrations store, and chats_test.go fails if those say anything else.

// ChatCollections hold chats and their parts.
var ChatCollections = []string{"sessions", "messages", "tasks", "tool_calls", "feedback"}

// InsightFields are what a model has written about a chat, for its reviewers.
var InsightFields = []string{"summary", "insights", "summaryAt"}

// Chat is all that access to a chat depends on.
type Chat struct {
	Owner, Channel string
	// ForAdmins makes the chat every admin's own.
	ForAdmins bool
	// Reported means that it took place at an outside agent.
	Reported bool
	// Group means that it is held with a bot where several people read it.
	Group bool
	// ByVisitor means that its owner is a visitor. Only such a chat has both a key and an external user.
	ByVisitor bool
}

// IsMembers reports whether the chat belongs to someone with an account, whatever their role.
func (c Chat) IsMembers() bool { return c.Owner != "" && !c.ByVisitor }

// NoMembersChat is the opposite of IsMembers, as an SQL condition on sessions.
const NoMembersChat = "(sessions.owner = '' OR (sessions.key != '' AND sessions.externalUser != ''))"

// allAdmins is the owner key of the chats that are every admin's own. No user has this id.
const allAdmins = "admins"

// OwnerKey says whose own the chat is: its owner's, all admins', or with "" nobody's.
// The search index and the realtime topics file a chat under it.
func (c Chat) OwnerKey() string {
	if c.ForAdmins {
		return allAdmins
	}
	return c.Owner
}

// OwnerKeys lists the owner keys that make a chat the actor's own.
func (a Actor) OwnerKeys() []string {
	switch {
	case a.ID == "":
		return nil
	case a.IsAdmin():
		return []string{a.ID, allAdmins}
	default:
		return []string{a.ID}
	}
}

// Owns reports whether the chat is the actor's own.
func (a Actor) Owns(c Chat) bool { return slices.Contains(a.OwnerKeys(), c.OwnerKey()) }

// OwnChats is Owns as an SQL condition on sessions.
func (a Actor) OwnChats() dbx.Expression {
	if a.ID == "" { // or the chats without an owner would match
		return dbx.NewExp("FALSE")
	}
	owned := dbx.HashExp{"owner": a.ID}
	if slices.Contains(a.OwnerKeys(), allAdmins) {
		return dbx.Or(owned, dbx.NewExp("forAdmins = TRUE"))
	}
	return owned
}

// ReviewsChats reports whether the actor may list, search and watch chats beyond their own. CanRead says which.
func (a Actor) ReviewsChats() bool { return a.IsAdmin() }

// WithoutReview returns an admin as the member that they also are.
func (a Actor) WithoutReview() Actor {
	if a.ID != "" && a.IsAdmin() {
		a.Role, a.KeptOut = Member, false
	}
	return a
}

// CanRead reports whether the actor may read and rate the chat.
func (a Actor) CanRead(c Chat) bool {
	isClosed := a.KeptOut && c.IsMembers()
	return a.Owns(c) || (a.ReviewsChats() && !isClosed)
}

// ReadableChats is CanRead as an SQL condition on sessions.
func (a Actor) ReadableChats() dbx.Expression {
	switch {
	case !a.ReviewsChats():
		return a.OwnChats()
	case a.KeptOut:
		return dbx.Or(a.OwnChats(), dbx.NewExp(NoMembersChat))
	default:
		return dbx.NewExp("TRUE")
	}
}

// SeesInsights reports whether the actor may see the InsightFields of a chat that they can read.
// A product's customer must not learn what it makes of them.
func (a Actor) SeesInsights() bool { return !a.IsVisitor() }

// IsAdminOnly reports whether messages of this role are hidden from members, in their own chats too.
func IsAdminOnly(messageRole string) bool { return messageRole == "tool" || messageRole == "system" }

// CanSeeRole reports whether the actor may see messages of this role, in a chat that they can read.
func (a Actor) CanSeeRole(messageRole string) bool { return a.IsAdmin() || !IsAdminOnly(messageRole) }

// SeesAllFeedback reports whether the actor may see others' ratings, and not only their own.
func (a Actor) SeesAllFeedback() bool { return a.IsAdmin() }

// VisibleFeedback is the SQL condition on a readable chat's feedback that the actor may see.
func (a Actor) VisibleFeedback() dbx.Expression {
	if a.SeesAllFeedback() {
		return dbx.NewExp("TRUE")
	}
	return RatedBy(a.ID)
}

// RatedBy is the SQL condition on the author of a message's or a chat's feedback.
// The plus keeps SQLite from going through all of that author's ratings.
func RatedBy(author string) dbx.Expression {
	return dbx.NewExp("+author = {:ratedBy}", dbx.Params{"ratedBy": author})
}

// CanPublish reports whether the actor may make a public link to the chat. Of the chats
// that they read, admins may publish only their own and those that are nobody's.
func (a Actor) CanPublish(c Chat) bool {
	return a.Owns(c) || (a.ID != "" && a.IsAdmin() && c.OwnerKey() == "")
}

const (
	errReported  = problem.ForbiddenError("this chat was reported by an outside agent, and takes only ratings")
	errNotYours  = problem.ForbiddenError("only its owner can change this chat")
	errElsewhere = problem.ForbiddenError("this chat lives in another app; write there")
)

// CheckChange says why the actor may not change a chat that they can read.
func (a Actor) CheckChange(c Chat) error {
	switch {
	case a == Server:
		return nil
	case c.Reported:
		return errReported
	case !a.Owns(c):
		return errNotYours
	default:
		return nil
	}
}

// CheckRemove says why the actor may not archive or delete a chat that they can read, or stop its reply.
func (a Actor) CheckRemove(c Chat) error {
	if a.IsAdmin() && (c.Reported || c.Owner == "") {
		return nil
	}
	return a.CheckChange(c)
}

// CheckSend says why the actor may not start a reply in a chat that they can read.
func (a Actor) CheckSend(c Chat) error {
	if c.Reported {
		return errReported
	}
	if a != Server && c.Group {
		return errElsewhere
	}
	return a.CheckChange(c)
}
