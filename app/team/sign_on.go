package team

import (
	"database/sql"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/pocketbase/dbx"
	"github.com/pocketbase/pocketbase/core"
	"github.com/pocketbase/pocketbase/tools/auth"

	"github.com/chatkeep/chatkeep/app/access"
	"github.com/chatkeep/chatkeep/app/audit"
	"github.com/chatkeep/chatkeep/app/problem"
	"github.com/chatkeep/chatkeep/app/records"
)

const (
	errNoAccount     = problem.ForbiddenError("there is no account for this email; ask an admin for an invite")
	errUnverified    = problem.ForbiddenError("the identity provider has not said that your email is verified")
	errLinkedToOther = problem.ForbiddenError("this account is linked to another identity at this provider")
	errNoSubject     = problem.ForbiddenError("the identity provider has not said who you are")
)

// Identity is someone for whom an OAuth2 provider has vouched.
type Identity struct {
	Provider string
	// User has an email only if the provider has verified it.
	User *auth.AuthUser
	// Login is the request's, if it has one. A user who is signed in links the identity to their own account.
	Login *core.Record
}

// SignOn returns the identity's account, with its groups up to date. It makes one for an address that is
// invited, or at one of the domains. The user is nil if that is left to an operator's own create rule.
func (s *Service) SignOn(identity Identity) (user *access.User, isNew bool, err error) {
	// All who lack a subject would share the account of the first.
	if identity.User.Id == "" {
		return nil, false, errNoSubject
	}
	user, err = findAccount(s.app, identity)
	if errors.Is(err, problem.ErrNotFound) {
		user, isNew, err = s.addAccount(identity)
	}
	if err != nil || user == nil {
		return nil, isNew, err
	}
	if user.Suspended() {
		return nil, false, access.ErrSuspended
	}

	isTheirs := identity.User.Email != "" && sameLetters(identity.User.Email, user.Email())
	if isTheirs {
		// PocketBase compares the two exactly, and until they match voids the password at every sign-in.
		identity.User.Email = user.Email()
	}
	// A member can link any identity to their account, such as one with groups of their own making.
	if s.opts.GroupsClaim != "" && (isTheirs || s.isAtDomain(identity.User.Email)) {
		err = s.updateGroups(user, identity.User.RawUser)
	}
	return user, isNew, err
}

// findAccount goes by PocketBase's order: an earlier link, the request's login, and then the email.
func findAccount(app core.App, identity Identity) (*access.User, error) {
	users, err := app.FindCachedCollectionByNameOrId(access.Users)
	if err != nil {
		return nil, fmt.Errorf("find the collection of users: %w", err)
	}
	link, err := app.FindFirstExternalAuthByExpr(dbx.HashExp{
		"collectionRef": users.Id, "provider": identity.Provider, "providerId": identity.User.Id,
	})
	switch {
	case err == nil:
		return records.ByID[access.User](app, link.RecordRef())
	case !errors.Is(err, sql.ErrNoRows):
		return nil, fmt.Errorf("look up the identity: %w", err)
	case identity.Login != nil && identity.Login.Collection().Id == users.Id:
		return unlinked(app, identity.Login, identity.Provider)
	}

	found, err := access.FindByEmail(app, access.Users, identity.User.Email)
	if errors.Is(err, sql.ErrNoRows) || err == nil && !sameLetters(found.Email(), identity.User.Email) {
		return nil, problem.ErrNotFound
	}
	if err != nil {
		return nil, err
	}
	return unlinked(app, found, identity.Provider)
}

// unlinked refuses an account that has an identity at the provider already, as when a leaver's address
// has gone to someone new. PocketBase drops the links of an unverified account instead.
func unlinked(app core.App, account *core.Record, provider string) (*access.User, error) {
	links, err := app.FindAllExternalAuthsByRecord(account)
	if err != nil {
		return nil, fmt.Errorf("list the account's identities: %w", err)
	}
	atProvider := func(link *core.ExternalAuth) bool { return link.Provider() == provider }
	if account.Verified() && slices.ContainsFunc(links, atProvider) {
		return nil, errLinkedToOther
	}
	return access.AsUser(account), nil
}

func (s *Service) addAccount(identity Identity) (user *access.User, isNew bool, err error) {
	draft, err := records.New[access.User](s.app)
	if err != nil {
		return nil, false, err
	}
	draft.SetEmail(identity.User.Email)
	draft.SetName(fmt.Sprintf("%.255s", records.Trim(identity.User.Name)))
	draft.SetVerified(true)
	draft.SetRandomPassword() // slow, and so outside the transaction

	err = s.writes.Transact(s.app, "single sign-on", func(tx core.App) error {
		user, err = findAccount(tx, identity) // another tab may have been quicker
		if !errors.Is(err, problem.ErrNotFound) {
			return err
		}
		user, isNew = draft, true
		return s.saveAccount(tx, draft, identity.Provider)
	})
	isStranger := errors.Is(err, errNoAccount) || errors.Is(err, errUnverified)
	if isStranger && !access.RefusesGuests(draft.Collection().CreateRule) { // an operator has opened sign-up
		return nil, true, nil
	}
	return user, isNew, err
}

func (s *Service) saveAccount(tx core.App, user *access.User, provider string) error {
	if user.Email() == "" {
		return errUnverified
	}
	invites, err := records.All[inviteRecord](tx, invitesTo(user.Email()), "rowid DESC")
	if err != nil {
		return err
	}
	for _, invite := range invites {
		switch err := checkUsable(tx, invite); {
		case err == nil:
			return join(tx, user, invite)
		case !errors.Is(err, errInviteGone) && !errors.Is(err, errInviteExpired):
			return err
		}
	}

	if !s.isAtDomain(user.Email()) {
		return errNoAccount
	}
	if err := tx.Save(user); err != nil {
		return fmt.Errorf("save the account: %w", err)
	}
	return audit.Record(tx, user.Record, audit.Event{
		Action: "users.create", Target: user.Id, Person: user.Id,
		Details: audit.Details{"role": user.Role(), "provider": provider},
	})
}

// isAtDomain takes no subdomain for its parent, since those often belong to other people.
func (s *Service) isAtDomain(email string) bool {
	_, domain, _ := strings.Cut(email, "@")
	return slices.ContainsFunc(s.opts.Domains, func(listed string) bool { return sameLetters(listed, domain) })
}

// sameLetters ignores case. Unlike strings.EqualFold, it does not take the Kelvin sign for a k,
// with which one address could pass for another.
func sameLetters(a, b string) bool {
	//nolint:staticcheck // see above
	return strings.ToLower(a) == strings.ToLower(b) && strings.ToUpper(a) == strings.ToUpper(b)
}
