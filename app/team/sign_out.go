package team

import (
	"context"
	"fmt"

	"github.com/pocketbase/pocketbase/core"

	"github.com/chatkeep/chatkeep/app/access"
	"github.com/chatkeep/chatkeep/app/audit"
	"github.com/chatkeep/chatkeep/app/problem"
	"github.com/chatkeep/chatkeep/app/records"
)

const errLoginEnded = problem.UnauthorizedError("the login was revoked")

// Watch returns a context that ends when a user is signed out everywhere or suspended, with a
// problem.UnauthorizedError as its cause. The caller must call stop.
func (s *Service) Watch(ctx context.Context, user access.Actor) (_ context.Context, stop func()) {
	ctx, cancel := s.open.Watch(ctx, access.Grant{Actor: user})
	return ctx, func() { cancel(nil) }
}

// EndLogins ends what is open under the logins of a user whose token key has been renewed.
func (s *Service) EndLogins(user string) {
	s.open.End(errLoginEnded, func(login *access.Grant) bool { return login.Actor.ID == user })
}

// SignOutEverywhere ends all of a user's logins, the one that asks too. Their keys and replies go on.
func (s *Service) SignOutEverywhere(login *access.User) error {
	err := s.writes.Transact(s.app, login.Id, func(tx core.App) error {
		user, err := readAgain(tx, login.Record)
		if err != nil {
			return err
		}
		user.RefreshTokenKey()
		// An account that no longer passes the collection's checks must still be able to do this.
		if err := tx.SaveNoValidate(user); err != nil {
			return fmt.Errorf("renew the token key: %w", err)
		}
		return audit.Record(tx, login.Record, audit.Event{Action: "users.signOut", Target: user.Id, Person: user.Id})
	})
	if err == nil {
		s.EndLogins(login.Id)
	}
	return err
}

// readAgain returns the user behind a login as they are now, unless the login has ended meanwhile.
func readAgain(tx core.App, login *core.Record) (*access.User, error) {
	user, err := records.ByID[access.User](tx, login.Id)
	if problem.IgnoreNotFound(err) != nil {
		return nil, err
	}
	if user == nil || user.TokenKey() != login.TokenKey() {
		return nil, errLoginEnded
	}
	return user, nil
}
