package keys

import (
	"cmp"
	"errors"
	"fmt"
	"time"
	"unicode/utf8"

	"github.com/pocketbase/dbx"
	"github.com/pocketbase/pocketbase/core"
	"github.com/pocketbase/pocketbase/tools/types"

	"github.com/chatkeep/chatkeep/app/access"
	"github.com/chatkeep/chatkeep/app/audit"
	"github.com/chatkeep/chatkeep/app/problem"
	"github.com/chatkeep/chatkeep/app/records"
)

// A visitor has a row in users, with no email or password, so that chats, ratings and deletes
// treat them like anyone else. Their instructions are those of a workspace that they cannot see.

const (
	defaultLifetime = time.Hour
	maxLifetime     = 24 * time.Hour

	maxExternalIDLength   = 255
	maxVisitorNameLength  = 255
	maxInstructionsLength = 100_000

	errNotForVisitors = problem.ForbiddenError("this needs a key that an admin has made for visitors")
)

// Visit is a request for a visitor's login. A nil field leaves what an earlier visit has set.
type Visit struct {
	ExternalID   string  `json:"externalId"`
	Name         *string `json:"name"`
	Instructions *string `json:"instructions"`
	// TTL is in seconds.
	TTL *int64 `json:"ttl"`
}

// VisitorLogin has the shape of PocketBase's answer to a sign-in.
type VisitorLogin struct {
	Token     string         `json:"token"`
	Record    Visitor        `json:"record"`
	ExpiresAt types.DateTime `json:"expiresAt"`
}

// Visitor is what a visitor may know of themselves.
type Visitor struct {
	ID             string         `json:"id"`
	CollectionID   string         `json:"collectionId"`
	CollectionName string         `json:"collectionName"`
	ExternalID     string         `json:"externalId"`
	Name           string         `json:"name"`
	Created        types.DateTime `json:"created"`
}

// Admit returns a login for one of a key's end users, whom it adds at their first visit.
func (s *Service) Admit(actor access.Actor, visit Visit) (login VisitorLogin, err error) {
	key, err := s.visitorKey(actor)
	if err != nil {
		return login, err
	}
	if err := visit.check(); err != nil {
		return login, err
	}
	err = s.writes.Transact(s.app, "visitors of "+key.Id, func(tx core.App) error {
		login.Record, err = s.saveVisitor(tx, key, visit)
		return err
	})
	if err != nil {
		return login, err
	}
	// A token's expiry is in whole seconds, so it is rounded up.
	until := time.Now().Add(visit.lifetime() + time.Second - 1).Truncate(time.Second)
	until = earliest(until, key.ExpiresAt().Time())
	login.ExpiresAt = records.Date(until)
	login.Token, err = newToken(visitorPrefix, key, login.Record.ID, until)
	return login, err
}

// visitorKey returns the actor's key, if that admits visitors.
func (s *Service) visitorKey(actor access.Actor) (*keyRecord, error) {
	key, err := records.First[keyRecord](s.app, dbx.HashExp{"id": actor.Key, "owner": actor.ID})
	if err != nil {
		return nil, notFoundAs(err, errNotForVisitors)
	}
	maker, err := records.ByID[access.User](s.app, key.Owner())
	if err != nil {
		return nil, notFoundAs(err, errUnknownKey)
	}
	if !admitsVisitors(key, maker) {
		return nil, errNotForVisitors
	}
	return key, nil
}

func (v Visit) check() error {
	tooLong := func(text *string, limit int) bool { return text != nil && utf8.RuneCountInString(*text) > limit }
	switch {
	case v.ExternalID == "" || tooLong(&v.ExternalID, maxExternalIDLength):
		return problem.Invalid("externalId", "a visitor needs an externalId of 1 to %d characters", maxExternalIDLength)
	case v.ExternalID != records.Trim(v.ExternalID):
		// Trimming it would let someone who signs up as "ann " read the chats of "ann".
		return problem.Invalid("externalId", "an externalId cannot begin or end with white space")
	case tooLong(v.Name, maxVisitorNameLength):
		return problem.Invalid("name", "a name can have at most %d characters", maxVisitorNameLength)
	case tooLong(v.Instructions, maxInstructionsLength):
		return problem.Invalid("instructions", "instructions can have at most %d characters", maxInstructionsLength)
	case v.TTL != nil && (*v.TTL < 1 || *v.TTL > int64(maxLifetime.Seconds())):
		return problem.Invalid("ttl", "ttl must be 1 to %.0f seconds", maxLifetime.Seconds())
	default:
		return nil
	}
}

func (v Visit) lifetime() time.Duration {
	if v.TTL == nil {
		return defaultLifetime
	}
	return time.Duration(*v.TTL) * time.Second
}

// saveVisitor writes only what has changed, since a product asks for a login on every page.
func (s *Service) saveVisitor(tx core.App, key *keyRecord, visit Visit) (Visitor, error) {
	visitor, user, err := findVisitor(tx, key, visit.ExternalID)
	if errors.Is(err, problem.ErrNotFound) {
		visitor, user, err = addVisitor(tx, key, visit)
	}
	if err != nil {
		return Visitor{}, err
	}
	if err := noteVisit(tx, visitor); err != nil {
		return Visitor{}, err
	}
	if visit.Name != nil && visit.displayName() != user.Name() {
		user.SetName(visit.displayName())
		if err := tx.SaveNoValidate(user); err != nil {
			return Visitor{}, fmt.Errorf("rename the visitor: %w", err)
		}
	}
	if visit.Instructions != nil {
		err = s.chats.In(tx).InstructFirstWorkspace(user.Id, *visit.Instructions)
	}
	return Visitor{
		ID:             user.Id,
		CollectionID:   visitor.Collection().Id,
		CollectionName: access.Visitors,
		ExternalID:     visitor.ExternalID(),
		Name:           user.Name(),
		Created:        visitor.Created(),
	}, err
}

func (v Visit) displayName() string {
	if v.Name == nil {
		return v.ExternalID
	}
	return cmp.Or(records.Trim(*v.Name), v.ExternalID)
}

func findVisitor(tx core.App, key *keyRecord, externalID string) (*visitorRecord, *access.User, error) {
	visitor, err := records.First[visitorRecord](tx, dbx.HashExp{"key": key.Id, "externalId": externalID})
	if err != nil {
		return nil, nil, err
	}
	user, err := records.ByID[access.User](tx, visitor.Id)
	if errors.Is(err, problem.ErrNotFound) { // they are being deleted, and come back as someone new
		if err := tx.Delete(visitor); err != nil {
			return nil, nil, fmt.Errorf("remove the deleted visitor: %w", err)
		}
	}
	return visitor, user, err
}

func addVisitor(tx core.App, key *keyRecord, visit Visit) (*visitorRecord, *access.User, error) {
	user, err := records.New[access.User](tx)
	if err != nil {
		return nil, nil, err
	}
	user.Id = core.GenerateDefaultRandomId()
	user.SetRole(access.Visitor)
	user.SetName(visit.displayName())
	user.RefreshTokenKey()
	if err := tx.SaveNoValidate(user); err != nil { // validation would ask for an email and a password
		return nil, nil, fmt.Errorf("save the visitor's user: %w", err)
	}

	visitor, err := records.New[visitorRecord](tx)
	if err != nil {
		return nil, nil, err
	}
	visitor.Id = user.Id
	visitor.SetUser(user.Id)
	visitor.SetKey(key.Id)
	visitor.SetLastVisit(types.NowDateTime())
	visitor.SetExternalID(visit.ExternalID)
	return visitor, user, problem.Wrap(tx.Save(visitor), "save the visitor")
}

// DeleteVisitor deletes a visitor and their chats, for an admin or for the visitor's key.
func (s *Service) DeleteVisitor(login *core.Record, id string) error {
	actor, match := access.ActorOf(login), dbx.HashExp{"id": id}
	if !actor.IsAdmin() {
		key, err := s.visitorKey(actor)
		if err != nil {
			return err
		}
		match["key"] = key.Id
	}
	if _, err := records.First[visitorRecord](s.app, match); err != nil {
		return err
	}
	user, err := records.ByID[access.User](s.app, id)
	if err != nil {
		return err
	}
	return audit.RecordWith(s.app, login, audit.Event{Action: "visitors.delete", Target: id}, func(tx core.App) error {
		return problem.Wrap(tx.Delete(user), "delete the visitor")
	})
}
