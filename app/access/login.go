package access

import (
	"database/sql"
	"errors"
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/pocketbase/pocketbase/core"

	"github.com/chatkeep/chatkeep/app/problem"
)

// The longest password: PocketBase counts its characters, and bcrypt its bytes.
const (
	maxPasswordLength = 71
	maxPasswordBytes  = 72
)

// ErrPasswordTooLong refuses a password that bcrypt cannot hash whole.
var ErrPasswordTooLong = problem.Invalid("password",
	"a password can have at most %d characters, and fewer if they are not plain Latin ones", maxPasswordLength)

// CheckPasswordLength names the cause, which PocketBase does not when bcrypt refuses a password.
func CheckPasswordLength(login *core.Record) error {
	password := login.GetString(core.FieldNamePassword)
	if len(password) <= maxPasswordBytes && utf8.RuneCountInString(password) <= maxPasswordLength {
		return nil
	}
	return ErrPasswordTooLong
}

// CheckEmailChange says why a user may not change their own email. Nothing proves the new
// address, and single sign-on trusts it, so it is for owners, who can set anyone else's.
func CheckEmailChange(user *User, password string) error {
	if user.Role() != Owner {
		return problem.ForbiddenError("only an owner can change their own email; ask one to change yours")
	}
	if !user.ValidatePassword(password) {
		return problem.Invalid("password", "this is not your password")
	}
	return nil
}

// ChangeEmail gives a user another email, which ends their logins. The superuser that set-up
// made follows, if it still has the same email and password; withSuperuser says whether it did.
func ChangeEmail(app core.App, user *core.Record, email, password string) (withSuperuser bool, err error) {
	email = strings.TrimSpace(email)
	twin, err := findTwin(app, user.Email(), email, password)
	if err != nil {
		return false, fmt.Errorf("find the superuser with the same login: %w", err)
	}
	err = app.RunInTransaction(func(tx core.App) error {
		if err := saveEmail(tx, user, email); err != nil {
			return err
		}
		if twin == nil {
			return nil
		}
		return saveEmail(tx, twin, email)
	})
	return twin != nil, err
}

// findTwin returns the superuser with this login, or nil if there is none or another has the new email.
func findTwin(app core.App, oldEmail, newEmail, password string) (*core.Record, error) {
	twin, err := FindByEmail(app, core.CollectionNameSuperusers, oldEmail)
	if errors.Is(err, sql.ErrNoRows) {
		return nil, nil
	}
	if err != nil || !twin.ValidatePassword(password) {
		return nil, err
	}
	other, err := FindByEmail(app, core.CollectionNameSuperusers, newEmail)
	if errors.Is(err, sql.ErrNoRows) || err == nil && other.Id == twin.Id {
		return twin, nil
	}
	return nil, err
}

func saveEmail(app core.App, login *core.Record, email string) error {
	login.IgnoreUnchangedFields(true) // it was read outside the transaction
	login.SetEmail(email)
	return app.Save(login)
}
