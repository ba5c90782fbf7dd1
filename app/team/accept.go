package team

import (
	"cmp"
	"errors"
	"fmt"
	"time"

	"github.com/pocketbase/dbx"
	"github.com/pocketbase/pocketbase/core"
	"github.com/pocketbase/pocketbase/tools/security"

	"github.com/chatkeep/chatkeep/app/access"
	"github.com/chatkeep/chatkeep/app/audit"
	"github.com/chatkeep/chatkeep/app/problem"
	"github.com/chatkeep/chatkeep/app/records"
)

const (
	errInviteGone    = problem.ForbiddenError("this invite has been used or revoked; ask for a new one")
	errInviteExpired = problem.ForbiddenError("this invite has expired; ask for a new one")
)

// Offer is what the holder of an invite's link may know of it.
type Offer struct {
	// Email is empty if the holder chooses it.
	Email string `json:"email"`
	Role  string `json:"role"`
	// NeedsPassword is false where signing in with a password is turned off.
	NeedsPassword bool `json:"needsPassword"`
}

// Acceptance is a request for the account that an invite offers.
type Acceptance struct {
	access.Login
	Token string `json:"token"`
}

// CheckInvite returns what a token is good for, and does not use it up.
func (s *Service) CheckInvite(token string) (Offer, error) {
	invite, err := byToken(s.app, token)
	if err != nil {
		return Offer{}, err
	}
	users, err := s.app.FindCachedCollectionByNameOrId(access.Users)
	if err != nil {
		return Offer{}, fmt.Errorf("find the collection of users: %w", err)
	}
	return Offer{Email: invite.Email(), Role: invite.Role(), NeedsPassword: users.PasswordAuth.Enabled}, nil
}

// AcceptInvite makes the account and uses the invite up, both or neither.
func (s *Service) AcceptInvite(wanted Acceptance) (*access.User, error) {
	// Hashing a password is slow, so it comes after a first look at the token and before the transaction.
	offer, err := s.CheckInvite(wanted.Token)
	if err != nil {
		return nil, err
	}
	user, err := s.draftAccount(offer, wanted.Login)
	if err != nil {
		return nil, err
	}
	return user, s.writes.Transact(s.app, invitesCollection, func(tx core.App) error {
		invite, err := byToken(tx, wanted.Token)
		if err != nil {
			return err
		}
		return join(tx, user, invite)
	})
}

func (s *Service) draftAccount(offer Offer, login access.Login) (*access.User, error) {
	email := records.Trim(login.Email)
	if offer.Email != "" && email != "" && !sameLetters(email, offer.Email) {
		return nil, problem.Invalid("email", "this invite is for another email")
	}
	user, err := records.New[access.User](s.app)
	if err != nil {
		return nil, err
	}
	user.SetName(records.Trim(login.Name))
	user.SetEmail(cmp.Or(offer.Email, email))
	adminsRead, err := access.AdminsReadChats(s.app)
	if err != nil {
		return nil, err
	}
	// Nobody vouches for an address that the holder chose, and where chats are private, the holder may be the admin.
	// If its real owner then comes by single sign-on or a code, PocketBase voids an unverified account's password.
	user.SetVerified(offer.Email != "" && adminsRead)
	if !offer.NeedsPassword {
		user.SetRandomPassword()
		return user, nil
	}
	user.SetPassword(login.Password)
	return user, access.CheckPasswordLength(user.Record)
}

// byToken returns an invite that can be used now.
func byToken(app core.App, token string) (*inviteRecord, error) {
	invite, err := records.First[inviteRecord](app, dbx.HashExp{"hash": security.SHA256(token)})
	if errors.Is(err, problem.ErrNotFound) {
		return nil, errInviteGone
	}
	if err != nil {
		return nil, err
	}
	return invite, checkUsable(app, invite)
}

func checkUsable(app core.App, invite *inviteRecord) error {
	if !invite.ExpiresAt().Time().After(time.Now()) {
		return errInviteExpired
	}
	if invite.Inviter() == "" {
		return nil
	}
	// A deleted user's row goes at once, and their invites later.
	inviter, err := records.ByID[access.User](app, invite.Inviter())
	if errors.Is(err, problem.ErrNotFound) || err == nil && !mayInvite(inviter, invite) {
		return errInviteGone
	}
	return err
}

// join saves a new user with an invite's role and groups, and deletes the invite.
func join(tx core.App, user *access.User, invite *inviteRecord) error {
	if err := tx.Delete(invite); err != nil {
		return fmt.Errorf("use the invite up: %w", err)
	}
	user.SetRole(invite.Role())
	if err := tx.Save(user); err != nil {
		return fmt.Errorf("save the account: %w", err)
	}
	groups, err := records.All[access.Group](tx, records.In("id", invite.Groups()))
	if err != nil {
		return err
	}
	for _, group := range groups {
		group.AddMembers(user.Id)
		if err := saveMembers(tx, group); err != nil {
			return err
		}
	}
	event := invite.event("invites.accept")
	event.Person = user.Id
	return audit.Record(tx, user.Record, event)
}

// saveMembers skips validation, which fails while a group still lists someone whose delete is under way.
func saveMembers(tx core.App, group *access.Group) error {
	return problem.Wrap(tx.SaveNoValidate(group), "save the members of a group")
}
