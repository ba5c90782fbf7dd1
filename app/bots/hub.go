package bots

import (
	"context"
	"maps"
	"slices"
	"sync"

	"github.com/pocketbase/pocketbase/core"

	"github.com/chatkeep/chatkeep/app/access"
	"github.com/chatkeep/chatkeep/app/chat"
	"github.com/chatkeep/chatkeep/app/records"
	"github.com/chatkeep/chatkeep/app/reply"
	"github.com/chatkeep/chatkeep/app/usage"
	"github.com/chatkeep/chatkeep/app/wait"
)

// Services makes a Messenger for each service, by the name of its channel.
type Services map[string]func(Settings) Messenger

// Hub keeps a worker running for each record of the bots collection.
type Hub struct {
	app      core.App
	chats    *chat.Store
	replies  *reply.Runner
	ledger   *usage.Ledger
	services Services
	changed  signal

	mu      sync.Mutex
	workers map[string]*worker // by service
}

// NewHub returns a Hub that does nothing until Run.
func NewHub(app core.App, chats *chat.Store, replies *reply.Runner, ledger *usage.Ledger, services Services) *Hub {
	return &Hub{app: app, chats: chats, ledger: ledger, replies: replies, services: services, changed: newSignal()}
}

// Reload tells the hub that a bot's record has changed.
func (h *Hub) Reload() { h.changed.notify() }

// Run returns once ctx has ended and the bots have stopped.
func (h *Hub) Run(ctx context.Context) {
	defer h.apply(ctx, nil)
	for {
		stored, err := records.All[Bot](h.app, nil)
		if err != nil {
			h.app.Logger().Error("The bots' settings cannot be read", "error", err)
		} else {
			h.apply(ctx, stored)
		}
		select {
		case <-h.changed:
		case <-ctx.Done():
			return
		}
	}
}

// apply restarts the workers whose records are not the ones that they started with.
func (h *Hub) apply(ctx context.Context, stored []*Bot) {
	next := map[string]*worker{}
	for service, w := range h.workers {
		if slices.ContainsFunc(stored, w.startedWith) {
			next[service] = w
		} else {
			w.stop()
		}
	}
	for _, bot := range stored {
		if next[bot.Service()] == nil {
			next[bot.Service()] = h.startWorker(ctx, bot)
		}
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	h.workers = next
}

// Statuses tells how each bot is doing. Only admins learn the reasons for faults.
func (h *Hub) Statuses(actor access.Actor) []Status {
	h.mu.Lock()
	defer h.mu.Unlock()
	statuses := []Status{}
	for _, service := range slices.Sorted(maps.Keys(h.workers)) {
		status := h.workers[service].currentStatus()
		if !actor.IsAdmin() {
			status = Status{Service: service, State: status.State, Identity: status.Identity}
		}
		statuses = append(statuses, status)
	}
	return statuses
}

// signal wakes a loop once, however often it was notified.
type signal chan struct{}

func newSignal() signal { return make(signal, 1) }

func (s signal) notify() { wait.Signal(s) }
