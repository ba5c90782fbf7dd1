package access

import (
	"github.com/pocketbase/pocketbase/core"

	"github.com/chatkeep/chatkeep/app/records"
)

// Users is the collection of accounts.
const Users = "users"

// User is an account.
type User struct{ core.BaseRecordProxy }

// AsUser gives a record of Users its type.
func AsUser(record *core.Record) *User { return records.As[User](record) }

func (*User) CollectionName() string { return Users }

func (u *User) Name() string       { return u.GetString("name") }
func (u *User) ExternalID() string { return u.GetString("externalId") }
func (u *User) Suspended() bool    { return u.GetBool("suspended") }

func (u *User) SetName(v string)       { u.SetRaw("name", v) }
func (u *User) SetExternalID(v string) { u.SetRaw("externalId", v) }
func (u *User) SetRole(v string)       { u.SetRaw("role", v) }
func (u *User) SetSuspended(v bool)    { u.SetRaw("suspended", v) }

// Language is a tag such as "de" or "pt-BR". It is empty while the app follows the browser.
func (u *User) Language() string { return u.GetString("language") }

// Role is member unless the record says otherwise.
func (u *User) Role() string {
	if role := u.GetString("role"); role != "" {
		return role
	}
	return Member
}

// Actor is the user as one who asks.
func (u *User) Actor() Actor {
	actor := Actor{ID: u.Id, Role: u.Role()}
	actor.KeptOut = actor.IsAdmin() && u.GetString(membersChatsField) == closed
	return actor
}

// Stored is the user as it was read, before any change.
func (u *User) Stored() *User { return AsUser(u.Original()) }

// PreferredWorkspace is the one that the user last had open. The settings are their own JSON, of any shape.
func (u *User) PreferredWorkspace() string {
	settings, _ := records.JSON[records.Fields](u.Record, "settings")
	workspace, _ := settings["workspace"].(string)
	return workspace
}

// SSOGroups are the ids of the groups that the user's latest single sign-on named.
func (u *User) SSOGroups() []string {
	ids, _ := records.JSON[[]string](u.Record, "ssoGroups") // only a superuser could have written another shape
	return ids
}

func (u *User) SetSSOGroups(ids []string) { u.Set("ssoGroups", ids) }
