package access

import (
	"crypto/rand"
	"database/sql"
	"errors"
	"strings"

	"github.com/pocketbase/dbx"
	"github.com/pocketbase/pocketbase/core"
	"github.com/pocketbase/pocketbase/tools/security"

	"github.com/chatkeep/chatkeep/app/problem"
	"github.com/chatkeep/chatkeep/app/records"
)

// ErrSetupRefused means that a set-up link is wrong, or has been used.
const ErrSetupRefused = problem.ForbiddenError("this set-up link is not valid; " +
	"the server prints a new one at each start until it has an owner")

// Login is what the first owner signs in with.
type Login struct {
	Email    string `json:"email"`
	Password string `json:"password"`
	Name     string `json:"name"`
}

// Setup makes a fresh server's owner.
type Setup struct {
	app core.App
	// Token proves that its holder can read the server's output. It lasts until
	// it is used or the server stops.
	Token string
}

// NewSetup returns a Setup with a new token.
func NewSetup(app core.App) *Setup { return &Setup{app, rand.Text()} }

// Required reports whether the server has no owner yet.
func (s *Setup) Required() (bool, error) { return lacksOwner(s.app) }

func lacksOwner(app core.App) (bool, error) {
	owners, err := app.CountRecords(Users, dbx.HashExp{"role": Owner})
	return owners == 0, err
}

// Claim makes the owner and a superuser with the same login, both or neither.
func (s *Setup) Claim(token string, login Login) (owner *core.Record, err error) {
	if !security.Equal(token, s.Token) {
		return nil, ErrSetupRefused
	}
	name := strings.TrimSpace(login.Name)
	login.Email = strings.TrimSpace(login.Email)
	err = s.app.RunInTransaction(func(tx core.App) error {
		fresh, err := lacksOwner(tx)
		if err != nil {
			return err
		}
		if !fresh {
			return ErrSetupRefused
		}
		owner, err = saveLogin(tx, Users, login, records.Fields{"role": Owner, "name": name, "suspended": false})
		if err != nil {
			return err
		}
		_, err = saveLogin(tx, core.CollectionNameSuperusers, login, nil)
		return err
	})
	return owner, err
}

// saveLogin takes over a record with that email, such as one made by the superuser command.
func saveLogin(app core.App, collection string, login Login, fields records.Fields) (*core.Record, error) {
	c, err := app.FindCachedCollectionByNameOrId(collection)
	if err != nil {
		return nil, err
	}
	record, err := FindByEmail(app, collection, login.Email)
	if errors.Is(err, sql.ErrNoRows) {
		record, err = core.NewRecord(c), nil
	}
	if err != nil {
		return nil, err
	}
	record.Load(fields)
	record.SetEmail(login.Email)
	record.SetPassword(login.Password)
	record.SetVerified(true)
	return record, app.Save(record)
}
