// Package review finds chats and sums them up: lists, filters, search, the first screen
// and the admins' overview. It only reads.
package review

import (
	"github.com/pocketbase/pocketbase/core"

	"github.com/chatkeep/chatkeep/app/chat"
)

// Service answers questions about many chats at once.
type Service struct {
	app   core.App
	chats *chat.Store
}

// New returns a Service on app's database.
func New(app core.App, chats *chat.Store) *Service { return &Service{app, chats} }
