// Package openai speaks OpenAI's API on top of ordinary chats and tasks. It has what Chat
// Completions and Responses share: strict reading of requests, errors, and the start of a reply
// that a retry finds again. It also has Chat Completions itself, and the list of models.
package openai

import (
	"time"

	"github.com/pocketbase/pocketbase/core"

	"github.com/chatkeep/chatkeep/app/agent"
	"github.com/chatkeep/chatkeep/app/chat"
	"github.com/chatkeep/chatkeep/app/reply"
	"github.com/chatkeep/chatkeep/app/writequeue"
)

// retryWindow is how long after its end a reply is still given to a retry.
// One that is not to be stored is kept for just as long.
const retryWindow = 10 * time.Minute

// Service answers requests under /v1, always in the caller's own chats.
type Service struct {
	app     core.App
	chats   *chat.Store
	writes  *writequeue.Queue
	gateway *agent.Gateway
	replies *reply.Runner
	claims  claims
	refused refusals
}

// New returns a Service.
func New(
	app core.App, chats *chat.Store, writes *writequeue.Queue, gateway *agent.Gateway, replies *reply.Runner,
) *Service {
	return &Service{app: app, chats: chats, writes: writes, gateway: gateway, replies: replies}
}
