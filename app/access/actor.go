// Package access decides who someone is and what they may read: actors and their roles,
// accounts, the policy for chats, and the rows that a caller's filter may see.
package access

import (
	"slices"
	"strings"

	"github.com/pocketbase/pocketbase/core"
)

// Users' roles.
const (
	Owner  = "owner"
	Admin  = "admin"
	Member = "member"
	// Visitor is an end user of a product that holds a key. Nobody else can be given this role.
	Visitor = "visitor"

	superuser = "superuser"
)

// Actor is who asks. The zero Actor is a guest.
type Actor struct {
	// ID is a user's id. Guests and the server have none.
	ID   string
	Role string
	// Key is the id of the API key that the actor uses, or is a visitor of. With one, nobody is more than a member.
	Key string
	// ExternalID is what the key's holder calls a visitor.
	ExternalID string
	// KeptOut marks an admin on a server where admins do not read members' chats.
	KeptOut bool

	// agents are the ids of those that the key is limited to. They are one text, so that actors can be compared.
	agents string
}

// Server is Chatkeep itself, or a PocketBase superuser. It may do anything that
// leaves the data consistent.
var Server = Actor{Role: superuser}

// ActorOf returns the actor behind an auth record, which may be nil.
func ActorOf(auth *core.Record) Actor {
	if grant, ok := GrantOf(auth); ok {
		return grant.Actor
	}
	switch {
	case auth == nil:
		return Actor{}
	case auth.IsSuperuser():
		return Server
	case auth.Collection().Name == Users:
		return AsUser(auth).Actor()
	default:
		return Actor{}
	}
}

// IsAdmin includes owners and the server.
func (a Actor) IsAdmin() bool { return a.Role == Admin || a.IsOwner() }

// IsOwner includes the server.
func (a Actor) IsOwner() bool { return a.Role == Owner || a == Server }

// IsVisitor reports whether the actor has their own chats and nothing else.
func (a Actor) IsVisitor() bool { return a.Role == Visitor }

// LimitedTo returns the actor who may use these agents alone. An empty list is no limit.
func (a Actor) LimitedTo(agentIDs []string) Actor {
	a.agents = strings.Join(agentIDs, " ")
	return a
}

// CanUse reports whether the actor may have an agent reply.
func (a Actor) CanUse(agentID string) bool {
	return a.agents == "" || slices.Contains(strings.Fields(a.agents), agentID)
}
