package access

import (
	"fmt"

	"github.com/pocketbase/dbx"
	"github.com/pocketbase/pocketbase/core"

	"github.com/chatkeep/chatkeep/app/problem"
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
	return nil
}

// CheckOwnerRemains refuses to let the last owner go, by deletion or demotion.
func CheckOwnerRemains(app core.App, leaving *User) error {
	if leaving.Stored().Role() != Owner {
		return nil
	}
	others, err := app.CountRecords(Users, dbx.HashExp{"role": Owner}, dbx.Not(dbx.HashExp{"id": leaving.Id}))
	if err != nil {
		return fmt.Errorf("count the owners: %w", err)
	}
	if others == 0 {
		return problem.Invalid("role", "the server needs an owner; make someone else one first")
	}
	return nil
}
