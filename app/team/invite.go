package team

import (
	"cmp"
	"crypto/rand"
	"database/sql"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/pocketbase/dbx"
	"github.com/pocketbase/pocketbase/core"
	"github.com/pocketbase/pocketbase/tools/security"
	"github.com/pocketbase/pocketbase/tools/types"

	"github.com/chatkeep/chatkeep/app/access"
	"github.com/chatkeep/chatkeep/app/audit"
	"github.com/chatkeep/chatkeep/app/problem"
	"github.com/chatkeep/chatkeep/app/records"
)

const (
	inviteLifetime = 7 * 24 * time.Hour
	// joinPath ends in a fragment, which reaches no proxy's or server's log.
	joinPath = "/join#"

	maxInvites      = 1000
	maxInviteGroups = 100

	errRoleTooHigh = problem.ForbiddenError("only an owner can invite an admin or an owner, or revoke such an invite")
)

// NewInvite is a request for an invite. All of it is optional.
type NewInvite struct {
	// Email is the only one that the account can get. Without it, whoever has the link chooses.
	Email string `json:"email"`
	Role  string `json:"role"`
	// Groups are ids or names.
	Groups []string `json:"groups"`
}

// Invite is what can be known of an invite.
type Invite struct {
	ID string `json:"id"`
	// URL is only in the answer that makes the invite.
	URL       string         `json:"url,omitempty"`
	Email     string         `json:"email"`
	Role      string         `json:"role"`
	Groups    []string       `json:"groups"`
	Inviter   string         `json:"inviter"`
	ExpiresAt types.DateTime `json:"expiresAt"`
	Created   types.DateTime `json:"created"`
}

// Invite makes a link that is good for one account. login is an admin's, and base the server's address.
func (s *Service) Invite(login *core.Record, wanted NewInvite, base string) (Invite, error) {
	record, err := records.New[inviteRecord](s.app)
	if err != nil {
		return Invite{}, err
	}
	// The token is random and long, so a quick hash protects it as well as a slow one would.
	token := rand.Text()
	record.SetHash(security.SHA256(token))
	record.SetEmail(records.Trim(wanted.Email))
	record.SetRole(cmp.Or(wanted.Role, access.Member))
	record.SetInviter(access.ActorOf(login).ID)
	record.SetExpiresAt(types.NowDateTime().Add(inviteLifetime))

	err = s.writes.Transact(s.app, login.Id, func(tx core.App) error {
		if err := checkInvite(tx, login, record); err != nil {
			return err
		}
		groups, err := groupIDs(tx, wanted.Groups)
		if err != nil {
			return err
		}
		record.SetGroups(groups)
		if err := tx.Save(record); err != nil {
			return fmt.Errorf("save the invite: %w", err)
		}
		return audit.Record(tx, login, record.event("invites.create"))
	})
	if err != nil {
		return Invite{}, err
	}
	invite := record.describe()
	invite.URL = base + joinPath + token
	return invite, nil
}

// checkInvite reads the inviter again, or an invite could slip past the change that voids their others.
func checkInvite(tx core.App, login *core.Record, invite *inviteRecord) error {
	if !slices.Contains([]string{access.Member, access.Admin, access.Owner}, invite.Role()) {
		return problem.Invalid("role", "a role is member, admin or owner")
	}
	if !login.IsSuperuser() {
		inviter, err := readAgain(tx, login)
		if err != nil {
			return err
		}
		if !inviter.Actor().CanGive(invite.Role()) {
			return errRoleTooHigh
		}
	}

	_, err := access.FindByEmail(tx, access.Users, invite.Email())
	if err == nil {
		return problem.Invalid("email", "this email has an account already")
	}
	if !errors.Is(err, sql.ErrNoRows) {
		return err
	}

	count, err := tx.CountRecords(invitesCollection)
	if count >= maxInvites {
		return problem.Invalid("invites", "there can be at most %d unused invites; revoke some first", maxInvites)
	}
	return problem.Wrap(err, "count the invites")
}

func groupIDs(app core.App, names []string) (ids []string, err error) {
	if len(names) > maxInviteGroups {
		return nil, problem.Invalid("groups", "an invite can name at most %d groups", maxInviteGroups)
	}
	for _, name := range names {
		group, err := records.ByID[access.Group](app, name)
		if errors.Is(err, problem.ErrNotFound) {
			group, err = access.FindGroup(app, name)
		}
		if err != nil {
			return nil, problem.NotFoundAsInvalid(err, "groups", fmt.Sprintf("there is no group %.200q", name))
		}
		ids = append(ids, group.Id)
	}
	return ids, nil
}

// ListInvites returns the unused invites, newest first. Expired ones are among them.
func (s *Service) ListInvites() ([]Invite, error) {
	stored, err := records.All[inviteRecord](s.app, nil, "rowid DESC")
	list := make([]Invite, len(stored))
	for i, record := range stored {
		list[i] = record.describe()
	}
	return list, err
}

// RevokeInvite deletes an invite that the admin could have made.
func (s *Service) RevokeInvite(login *core.Record, id string) error {
	return s.writes.Transact(s.app, login.Id, func(tx core.App) error {
		record, err := records.ByID[inviteRecord](tx, id)
		if err != nil {
			return err
		}
		if !access.ActorOf(login).CanGive(record.Role()) {
			return errRoleTooHigh
		}
		if err := tx.Delete(record); err != nil {
			return fmt.Errorf("delete the invite: %w", err)
		}
		return audit.Record(tx, login, record.event("invites.delete"))
	})
}

// VoidInvites is for a user who has just been saved. It deletes those of their invites that they could not
// make now, or that someone with their old password may have made. It also deletes the invites to their
// address, with which they could come back after they are deleted.
func VoidInvites(tx core.App, user *access.User) error {
	const hash = core.FieldNamePassword + ":hash"
	changed := records.Changed(user.Record, user.Original(), "email", "role", "suspended", hash)
	if len(changed) == 0 || user.Actor().IsVisitor() {
		return nil
	}
	concerned, err := records.All[inviteRecord](tx, dbx.Or(dbx.HashExp{"inviter": user.Id}, invitesTo(user.Email())))
	for _, invite := range concerned {
		if invite.Inviter() == user.Id && mayInvite(user, invite) && !slices.Contains(changed, hash) {
			continue
		}
		if err := tx.Delete(invite); err != nil {
			return fmt.Errorf("void an invite: %w", err)
		}
	}
	return err
}

func mayInvite(inviter *access.User, invite *inviteRecord) bool {
	return !inviter.Suspended() && inviter.Actor().CanGive(invite.Role())
}

func invitesTo(email string) dbx.Expression {
	return dbx.NewExp("email != '' AND email = {:email} COLLATE NOCASE", dbx.Params{"email": email})
}

func (i *inviteRecord) describe() Invite {
	return Invite{
		ID: i.Id, Email: i.Email(), Role: i.Role(), Groups: append([]string{}, i.Groups()...),
		Inviter: i.Inviter(), ExpiresAt: i.ExpiresAt(), Created: i.Created(),
	}
}

func (i *inviteRecord) event(action string) audit.Event {
	return audit.Event{Action: action, Target: i.Id, TargetName: i.Email(), Details: audit.Details{"role": i.Role()}}
}
