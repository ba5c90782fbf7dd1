// Package keys keeps users' API keys and those keys' visitors, and turns their secrets into
// logins. What such a login may do is for package access to say.
package keys

import (
	"context"
	"crypto/rand"
	"fmt"
	"slices"
	"time"
	"unicode/utf8"

	"github.com/pocketbase/dbx"
	"github.com/pocketbase/pocketbase/core"
	"github.com/pocketbase/pocketbase/tools/security"
	"github.com/pocketbase/pocketbase/tools/types"

	"github.com/chatkeep/chatkeep/app/access"
	"github.com/chatkeep/chatkeep/app/agent"
	"github.com/chatkeep/chatkeep/app/audit"
	"github.com/chatkeep/chatkeep/app/chat"
	"github.com/chatkeep/chatkeep/app/problem"
	"github.com/chatkeep/chatkeep/app/records"
	"github.com/chatkeep/chatkeep/app/writequeue"
)

const (
	// maxKeys is for one user.
	maxKeys       = 100
	maxAgents     = 100
	maxNameLength = 200
	// hintLength is how much of a key's end is kept, for its user to tell it from others.
	hintLength = 4
)

// Service keeps keys and visitors.
type Service struct {
	app    core.App
	chats  *chat.Store
	writes *writequeue.Queue
	uses   *uses
	open   access.Open
}

// New returns a Service. It writes when keys were used in the background, through goWork.
func New(app core.App, chats *chat.Store, writes *writequeue.Queue, goWork func(func(context.Context))) *Service {
	return &Service{app: app, chats: chats, writes: writes, uses: newUses(app, goWork)}
}

// Key is what can be known of a key.
type Key struct {
	ID   string `json:"id"`
	Name string `json:"name"`
	// Secret is only in the answer to Create.
	Secret     string         `json:"key,omitempty"`
	Hint       string         `json:"hint"`
	Agents     []string       `json:"agents"`
	Visitors   bool           `json:"visitors"`
	ExpiresAt  types.DateTime `json:"expiresAt"`
	LastUsedAt types.DateTime `json:"lastUsedAt"`
	Created    types.DateTime `json:"created"`
}

// NewKey is a request for a key.
type NewKey struct {
	Name string `json:"name"`
	// Agents are ids or slugs. None means all, those added later too.
	Agents    []string `json:"agents"`
	ExpiresAt string   `json:"expiresAt"`
	Visitors  bool     `json:"visitors"`
}

// Create makes a key for a user, who is given as they were when they signed in.
func (s *Service) Create(user *access.User, wanted NewKey) (Key, error) {
	record, err := s.draft(user, wanted)
	if err != nil {
		return Key{}, err
	}
	// The secret is random and long, so a quick hash protects it as well as a slow one would.
	secret := keyPrefix + rand.Text() + rand.Text()
	record.SetHash(security.SHA256(secret))
	record.SetHint(keyPrefix + "…" + secret[len(secret)-hintLength:])
	record.SetTokenSecret(rand.Text() + rand.Text())

	err = s.writes.Transact(s.app, user.Id, func(tx core.App) error {
		if err := checkMayAdd(tx, user); err != nil {
			return err
		}
		if err := tx.Save(record); err != nil {
			return fmt.Errorf("save the key: %w", err)
		}
		return audit.Record(tx, user.Record, record.event("keys.create"))
	})
	if err != nil {
		return Key{}, err
	}
	key, err := s.keyOf(record)
	key.Secret = secret
	return key, err
}

// draft checks a request, and returns its unsaved record.
func (s *Service) draft(user *access.User, wanted NewKey) (*keyRecord, error) {
	name := records.Trim(wanted.Name)
	if name == "" || utf8.RuneCountInString(name) > maxNameLength {
		return nil, problem.Invalid("name", "a key needs a name of 1 to %d characters", maxNameLength)
	}
	if wanted.Visitors && !user.Actor().IsAdmin() {
		return nil, problem.ForbiddenError("only an admin can make a key for visitors")
	}
	expiresAt, err := parseExpiry(wanted.ExpiresAt)
	if err != nil {
		return nil, err
	}
	agents, err := agentIDs(s.app, user.Actor(), wanted.Agents)
	if err != nil {
		return nil, err
	}
	if wanted.Visitors {
		for _, id := range agents {
			if err := agent.CheckShared(s.app, id, "agents"); err != nil {
				return nil, err
			}
		}
	}
	record, err := records.New[keyRecord](s.app)
	if err != nil {
		return nil, err
	}
	record.SetOwner(user.Id)
	record.SetName(name)
	record.SetAgents(agents)
	record.SetVisitors(wanted.Visitors)
	record.SetExpiresAt(expiresAt)
	return record, nil
}

func parseExpiry(text string) (types.DateTime, error) {
	date, err := types.ParseDateTime(text)
	switch {
	case text == "":
		return types.DateTime{}, nil
	case err != nil || date.IsZero():
		return date, problem.Invalid("expiresAt", "expiresAt must be a date such as 2030-01-31T12:00:00Z")
	case !date.Time().After(time.Now()):
		return date, problem.Invalid("expiresAt", "expiresAt must lie in the future")
	default:
		return date, nil
	}
}

func agentIDs(app core.App, maker access.Actor, names []string) (ids []string, err error) {
	if len(names) > maxAgents {
		return nil, problem.Invalid("agents", "a key can name at most %d agents", maxAgents)
	}
	for _, name := range names {
		if name == "" { // FindFor would take it for the default agent
			return nil, problem.Invalid("agents", "an agent needs an id or a slug")
		}
		found, err := agent.FindFor(app, maker, name)
		if err != nil {
			reason := fmt.Sprintf("there is no agent %.200q that can reply", name)
			return nil, problem.NotFoundAsInvalid(err, "agents", reason)
		}
		if !slices.Contains(ids, found.Id) {
			ids = append(ids, found.Id)
		}
	}
	return ids, nil
}

// checkMayAdd reads the user again, or a key could slip past the change of password that revokes the others.
func checkMayAdd(tx core.App, user *access.User) error {
	current, err := records.ByID[access.User](tx, user.Id)
	if err != nil {
		return err
	}
	if current.TokenKey() != user.TokenKey() {
		return problem.UnauthorizedError("the login was revoked")
	}
	count, err := tx.CountRecords(access.Keys, dbx.HashExp{"owner": user.Id})
	if count >= maxKeys {
		return problem.Invalid("name", "you can have at most %d keys; revoke one first", maxKeys)
	}
	return problem.Wrap(err, "count the keys")
}

// List returns a user's keys, newest first. Expired ones are among them.
func (s *Service) List(user string) ([]Key, error) {
	stored, err := records.All[keyRecord](s.app, dbx.HashExp{"owner": user}, "rowid DESC")
	if err != nil {
		return nil, err
	}
	list := make([]Key, len(stored))
	for i, record := range stored {
		list[i], err = s.keyOf(record)
		if err != nil {
			return nil, err
		}
	}
	return list, nil
}

func (s *Service) keyOf(record *keyRecord) (Key, error) {
	agents, err := record.Agents()
	return Key{
		ID:         record.Id,
		Name:       record.Name(),
		Hint:       record.Hint(),
		Agents:     append([]string{}, agents...),
		Visitors:   record.Visitors(),
		ExpiresAt:  record.ExpiresAt(),
		LastUsedAt: s.uses.last(record),
		Created:    record.Created(),
	}, problem.Wrap(err, "read the key's agents")
}

// Revoke deletes one of a user's own keys. Its visitors' chats stay, for admins to read.
func (s *Service) Revoke(user *access.User, id string) error {
	return s.writes.Transact(s.app, user.Id, func(tx core.App) error {
		record, err := records.First[keyRecord](tx, dbx.HashExp{"id": id, "owner": user.Id})
		if err != nil {
			return err
		}
		if err := tx.Delete(record); err != nil {
			return fmt.Errorf("delete the key: %w", err)
		}
		return audit.Record(tx, user.Record, record.event("keys.delete"))
	})
}

func (k *keyRecord) event(action string) audit.Event {
	return audit.Event{Action: action, Target: k.Id, TargetName: k.Name(), Person: k.Owner()}
}

// RevokeAll deletes all of a user's keys.
func RevokeAll(tx core.App, user string) error {
	all, err := records.All[keyRecord](tx, dbx.HashExp{"owner": user})
	for _, record := range all {
		if err := tx.Delete(record); err != nil {
			return fmt.Errorf("delete a key: %w", err)
		}
	}
	return err
}
