package access

import (
	"github.com/pocketbase/pocketbase/core"

	"github.com/chatkeep/chatkeep/app/problem"
	"github.com/chatkeep/chatkeep/app/records"
)

// A suspension renews the user's token key, which ends their logins, file tokens and download tickets
// for good. Keys, feeds, share links and bot links stay, and each checks for it whenever it is used.

// ErrSuspended refuses a sign-in that is otherwise right.
const ErrSuspended = problem.ForbiddenError("this account is suspended; an admin can restore it")

// IsSuspended reports whether one of the users is suspended, or is a visitor of a suspended user's key.
func IsSuspended(app core.App, ids ...string) (bool, error) {
	suspended, err := records.Exists(app, `SELECT 1 FROM json_each(?) AS asked
		LEFT JOIN visitors ON visitors.id = asked.value LEFT JOIN keys ON keys.id = visitors.key
		WHERE EXISTS (SELECT 1 FROM users WHERE id = asked.value AND suspended)
			OR EXISTS (SELECT 1 FROM users WHERE id = keys.owner AND suspended)`, records.JSONList(ids))
	return suspended, problem.Wrap(err, "look for a suspension")
}

// IsBeingSuspended reports whether the change that is being saved, or has just been, suspends the user.
func (u *User) IsBeingSuspended() bool { return u.Suspended() && !u.Stored().Suspended() }
