// Package access decides who someone is and what they may read: actors and their roles,
// accounts, the policy for chats, and the rows that a caller's filter may see.
package access

import "github.com/pocketbase/pocketbase/core"

// Users' roles.
const (
	Owner  = "owner"
	Admin  = "admin"
	Member = "member"

	superuser = "superuser"
)

// Actor is who asks. The zero Actor is a guest.
type Actor struct {
	// ID is a user's id. Guests and the server have none.
	ID   string
	Role string
}

// Server is Chatkeep itself, or a PocketBase superuser. It may do anything that
// leaves the data consistent.
var Server = Actor{Role: superuser}

// ActorOf returns the actor behind an auth record, which may be nil.
func ActorOf(auth *core.Record) Actor {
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
