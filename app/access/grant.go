package access

import (
	"fmt"
	"slices"
	"time"

	"github.com/pocketbase/pocketbase/core"
)

// The collections of the logins that come from a key.
const (
	Keys     = "keys"
	Visitors = "visitors"
)

// grantField is where a login carries its Grant. No collection can have a field of this name.
const grantField = "@grant"

// Grant is what a key allows its bearer, or one of its visitors.
type Grant struct {
	Actor Actor
	// Maker is the id of the user whose key it is.
	Maker string
	// Until is zero for a grant that does not expire.
	Until time.Time
}

// Login returns the grant as the auth record of a request. The record is never stored.
//
// It has the user's id, so rules find what they own. But it is not of Users: PocketBase reads a
// rule's @request.auth.role from the database, and would give an admin's key an admin's rights.
// So a key or a visitor also gets nothing from a rule or a route that does not name its collection.
func (g Grant) Login(app core.App) (*core.Record, error) {
	name := Keys
	if g.Actor.IsVisitor() {
		name = Visitors
	}
	collection, err := app.FindCachedCollectionByNameOrId(name)
	if err != nil {
		return nil, fmt.Errorf("find the collection %s: %w", name, err)
	}
	login := core.NewRecord(collection)
	login.Id = g.Actor.ID
	// These two are for ruleFor.
	login.SetRaw("role", g.Actor.Role)
	login.SetRaw(membersChatsField, "")
	login.SetRaw(grantField, g)
	return login, nil
}

// GrantOf returns the grant behind an auth record, which may be nil. A person's own login has none.
func GrantOf(auth *core.Record) (grant Grant, ok bool) {
	if auth != nil {
		grant, ok = auth.GetRaw(grantField).(Grant)
	}
	return grant, ok
}

// OpenToVisitors reports whether a collection holds chats. In any other a visitor's login counts for
// nothing, or an operator's own rule such as @request.auth.id != "" would let every customer in.
func OpenToVisitors(c *core.Collection) bool {
	return slices.Contains(ChatCollections, c.Name)
}

// agentField names, by collection, the field with the agent that a record belongs to. A rule cannot
// tell which of a user's keys is in use, so a key's limit on agents is applied beside the rules.
var agentField = map[string]string{"documents": "agent"}

// IsWithinLimit reports whether a record belongs to no agent, or to one that the actor's key allows.
func (a Actor) IsWithinLimit(record *core.Record) bool {
	agent := record.GetString(agentField[record.Collection().Name])
	return agent == "" || a.CanUse(agent)
}

// withinLimit is IsWithinLimit for a list.
func (a Actor) withinLimit(c *core.Collection) condition {
	field := agentField[c.Name]
	if field == "" || a.agents == "" {
		return always
	}
	return condition(fmt.Sprintf(`(%[1]s = "" || %[2]q ~ %[1]s)`, field, a.agents)) // ids have one length
}
