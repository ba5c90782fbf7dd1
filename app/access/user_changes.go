package access

import (
	"fmt"

	"github.com/pocketbase/pocketbase/core"

	"github.com/chatkeep/chatkeep/app/problem"
	"github.com/chatkeep/chatkeep/app/records"
)

// CheckUserChange says why the actor may not save this new or changed user. It holds
// whatever the collection's rules are, so that opening sign-up opens nothing else.
func (a Actor) CheckUserChange(user *User) error {
	before := user.Stored()
	if user.Role() != before.Role() && (user.Role() == Visitor || before.Role() == Visitor) {
		return problem.Invalid("role", "only a key makes visitors, and they cannot be given another role")
	}
	if !a.IsOwner() && user.Role() != before.Role() {
		return problem.ForbiddenError("only an owner can give or change a role")
	}
	if !a.IsAdmin() && user.ExternalID() != before.ExternalID() {
		return problem.ForbiddenError("only an admin can set an external id")
	}
	// Outside agents name a chat's user by id, so choosing one would claim their chats.
	if !a.IsAdmin() && user.IsNew() && user.Id != "" {
		return problem.ForbiddenError("only an admin can choose a user's id")
	}
	if user.Suspended() != before.Suspended() {
		return a.checkSuspension(user)
	}
	return nil
}

// checkSuspension is for a change that suspends or restores the user.
func (a Actor) checkSuspension(user *User) error {
	switch {
	case !a.CanManage(user.Stored()):
		return problem.ForbiddenError("an admin can suspend or restore a member, and an owner anyone else")
	case a.ID == user.Id && !user.IsNew():
		return problem.Invalid("suspended", "you cannot suspend yourself")
	default:
		return nil
	}
}

// CanManage reports whether the actor may change, suspend and delete the user.
func (a Actor) CanManage(user *User) bool { return a.CanGive(user.Role()) }

// CanGive reports whether the actor may make an account with this role.
func (a Actor) CanGive(role string) bool { return a.IsOwner() || a.IsAdmin() && role == Member }

// KeepingAnOwner makes a change within the transaction tx, and fails if that takes away the last
// owner who can sign in.
func KeepingAnOwner(tx core.App, change func() error) error {
	const query = `SELECT 1 FROM users WHERE role = 'owner' AND NOT suspended`
	had, err := records.Exists(tx, query)
	if err != nil {
		return fmt.Errorf("look for an owner: %w", err)
	}
	if err := change(); err != nil || !had {
		return err
	}
	has, err := records.Exists(tx, query)
	if err != nil || has {
		return problem.Wrap(err, "look for an owner")
	}
	return problem.Invalid("role", "the server needs an owner; make someone else one first")
}
