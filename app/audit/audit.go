// Package audit keeps the append-only log of who read other people's chats, and of who
// changed people, groups, providers or keys. It holds no chat text and no secrets.
package audit

import (
	"database/sql"
	"errors"
	"fmt"

	"github.com/pocketbase/dbx"
	"github.com/pocketbase/pocketbase/core"
	"github.com/pocketbase/pocketbase/tools/types"

	"github.com/chatkeep/chatkeep/app/access"
	"github.com/chatkeep/chatkeep/app/problem"
	"github.com/chatkeep/chatkeep/app/records"
)

// Details are an event's short facts, such as the role that was given.
type Details = types.JSONMap[string]

// Event is what someone did.
type Event struct {
	// Action is a collection's name and a verb, such as users.update.
	Action string `db:"action" json:"action"`
	// Target is the id of the record that was read or changed.
	Target string `db:"target" json:"target"`
	// TargetName is what the target was called at the time. It is never a chat's title.
	TargetName string `db:"targetName" json:"targetName"`
	// Person is the id of the user whose account or chats these are.
	Person string `db:"person" json:"person"`
	// PersonName is their email. Record looks it up if it is empty.
	PersonName string  `db:"personName" json:"personName"`
	Details    Details `db:"details" json:"details"`
}

// Record appends an event to the log. login is the auth record of whoever acted, or nil for the
// server itself. Given the transaction that makes a change, both are kept or neither is.
func Record(app core.App, login *core.Record, event Event) error {
	actor, actorName, err := identify(app, login)
	if err != nil {
		return err
	}
	if event.PersonName == "" {
		event.PersonName, err = emailOf(app, event.Person)
		if err != nil {
			return err
		}
	}
	_, err = app.NonconcurrentDB().Insert("audit", dbx.Params{
		"created":    types.NowDateTime(),
		"actor":      actor,
		"actorName":  actorName,
		"superuser":  login != nil && login.IsSuperuser(),
		"action":     event.Action,
		"target":     event.Target,
		"targetName": event.TargetName,
		"person":     event.Person,
		"personName": event.PersonName,
		"details":    event.Details,
	}).Execute()
	return problem.Wrap(err, "add %s to the audit log", event.Action)
}

// Has reports whether the log has an event of this action on a person's account.
func Has(app core.App, action, person string) (bool, error) {
	found, err := records.Exists(app, `SELECT 1 FROM audit WHERE person = ? AND action = ?`, person, action)
	return found, problem.Wrap(err, "read the audit log")
}

// RecordWith makes a change and records it, both or neither.
func RecordWith(app core.App, login *core.Record, event Event, change func(tx core.App) error) error {
	return app.RunInTransaction(func(tx core.App) error {
		if err := Record(tx, login, event); err != nil {
			return err
		}
		return change(tx)
	})
}

func identify(app core.App, login *core.Record) (id, email string, err error) {
	switch {
	case login == nil:
		return "", "", nil
	case login.Collection().IsAuth():
		return login.Id, login.Email(), nil
	default: // a key's login has only its user's id
		email, err = emailOf(app, login.Id)
		return login.Id, email, err
	}
}

// emailOf is empty for nobody, and for a user who has been deleted.
func emailOf(app core.App, userID string) (email string, err error) {
	if userID == "" {
		return "", nil
	}
	err = app.DB().Select("email").From(access.Users).Where(dbx.HashExp{"id": userID}).Row(&email)
	if err != nil && !errors.Is(err, sql.ErrNoRows) {
		return "", fmt.Errorf("read the email of %s: %w", userID, err)
	}
	return email, nil
}
