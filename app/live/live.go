// Package live tells connected clients which of their records have changed.
//
// A watcher keeps only the names of changed records, and each is read when its
// turn comes. So a slow client gets fewer events rather than a growing queue, and
// whatever order the commits were reported in, none ends on a stale version.
package live

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/pocketbase/pocketbase/core"

	"github.com/chatkeep/chatkeep/app/chat"
)

// Actions of an Event. The first three are PocketBase's.
const (
	Create    = "create"
	Update    = "update"
	Delete    = "delete"
	Heartbeat = "heartbeat"
	Resync    = "resync"
)

// maxPending is how far a watcher may fall behind before it is told to load afresh.
const maxPending = 2048

// everyone is the audience of those who watch all chats. No user has this id.
const everyone = "*"

// Event is a change to a session, message or task, or a sign of life.
type Event struct {
	Collection string `json:"collection,omitempty"`
	Action     string `json:"action"`
	Record     any    `json:"record,omitzero"`
}

// Hub routes changes to watchers by the chat's owner, so that a write costs
// nothing for the clients whom it does not concern.
type Hub struct {
	chats     *chat.Store
	heartbeat time.Duration

	mu       sync.RWMutex
	watchers map[string]map[*watcher]struct{} // by chat.Holder, or everyone
}

// NewHub returns a Hub whose watchers get a heartbeat at the given interval.
func NewHub(chats *chat.Store, heartbeat time.Duration) *Hub {
	return &Hub{chats: chats, heartbeat: heartbeat, watchers: map[string]map[*watcher]struct{}{}}
}

// Publish reports a committed change to a session, message, task or workspace.
func (h *Hub) Publish(ctx context.Context, action string, record *core.Record) {
	h.mu.RLock()
	idle := len(h.watchers) == 0
	h.mu.RUnlock()
	if idle {
		return
	}

	c := change{record.Collection().Name, record.Id}
	if c.collection == chat.Workspaces { // rare, and it may move any of the owner's chats
		h.resync(record.GetString("owner"))
		return
	}
	holder := chat.Holder(record)
	if c.collection != chat.Sessions {
		var channel string
		var err error
		holder, channel, err = h.chats.Whose(ctx, record.GetString("session"))
		if errors.Is(err, sql.ErrNoRows) || errors.Is(err, chat.ErrNotFound) {
			return // the session's own deletion stands for everything in it
		}
		if err != nil {
			h.logError("Could not tell whose record changed", c, err)
			h.ResyncAll() // one of the watchers may have missed a change
			return
		}
		if action == Create && c.collection == chat.Messages && record.GetString("task") == "" && channel == "import" {
			return // its session's update tells of it, or a client would be sent the whole export
		}
	} else if former := chat.Holder(record.Original()); former != holder && former != "" {
		h.notify(former, c, action, "")
	}
	h.notify(holder, c, action, record.GetString("role"))
	h.notify(everyone, c, action, "")
}

// Resync tells a user's watchers, and those of all chats, to load afresh.
func (h *Hub) Resync(user string) {
	h.resync(user)
	h.resync(everyone)
}

// ResyncAll tells every watcher to load afresh.
func (h *Hub) ResyncAll() { h.resyncWhere(func(chat.Actor) bool { return true }) }

// ResyncAdmins tells admins' watchers to load afresh.
func (h *Hub) ResyncAdmins() { h.resyncWhere(chat.Actor.IsAdmin) }

func (h *Hub) resyncWhere(concerned func(chat.Actor) bool) {
	h.mu.RLock()
	defer h.mu.RUnlock()
	for _, watchers := range h.watchers {
		for w := range watchers {
			if concerned(w.actor) {
				w.markStale()
			}
		}
	}
}

func (h *Hub) resync(audience string) {
	h.mu.RLock()
	defer h.mu.RUnlock()
	for w := range h.watchers[audience] {
		w.markStale()
	}
}

func (h *Hub) notify(audience string, c change, action, role string) {
	h.mu.RLock()
	defer h.mu.RUnlock()
	for w := range h.watchers[audience] {
		if w.actor.CanSeeRole(role) {
			w.add(c, action)
		}
	}
}

// Watch sends the changes to the actor's own chats, or with all to every chat,
// until ctx ends or send fails. It returns at once if the actor may not watch.
func (h *Hub) Watch(ctx context.Context, actor chat.Actor, all bool, send func(Event) error) error {
	audiences := actor.Holders()
	if all && actor.IsAdmin() {
		audiences = []string{everyone}
	} else if all || len(audiences) == 0 {
		return nil
	}
	w := &watcher{actor: actor, wake: make(chan struct{}, 1)}
	for _, audience := range audiences {
		defer h.join(audience, w)()
	}

	ticker := time.NewTicker(h.heartbeat)
	defer ticker.Stop()
	err := send(Event{Action: Heartbeat})
	for err == nil {
		select {
		case <-w.wake:
			err = h.deliver(w, send)
		case <-ticker.C:
			err = send(Event{Action: Heartbeat})
		case <-ctx.Done():
			err = ctx.Err()
		}
	}
	return err
}

func (h *Hub) join(audience string, w *watcher) (leave func()) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.watchers[audience] == nil {
		h.watchers[audience] = map[*watcher]struct{}{}
	}
	h.watchers[audience][w] = struct{}{}

	return func() {
		h.mu.Lock()
		defer h.mu.Unlock()
		if delete(h.watchers[audience], w); len(h.watchers[audience]) == 0 {
			delete(h.watchers, audience)
		}
	}
}

func (h *Hub) deliver(w *watcher, send func(Event) error) error {
	changes, actions, resync := w.take()
	for _, c := range changes {
		event, err := h.event(w.actor, c, actions[c])
		if err != nil {
			h.logError("Could not read a changed record", c, err)
			return fmt.Errorf("read %s %s: %w", c.collection, c.id, err)
		}
		if err := send(event); err != nil {
			return err
		}
	}
	if resync {
		return send(Event{Action: Resync})
	}
	return nil
}

// event describes a changed record as it is now.
func (h *Hub) event(actor chat.Actor, c change, action string) (Event, error) {
	record, err := h.read(actor, c)
	switch {
	case errors.Is(err, chat.ErrNotFound):
		return Event{c.collection, Delete, map[string]string{"id": c.id}}, nil
	case err != nil:
		return Event{}, err
	case action == Create:
		return Event{c.collection, Create, record}, nil
	default:
		return Event{c.collection, Update, record}, nil
	}
}

func (h *Hub) logError(message string, c change, err error) {
	h.chats.App().Logger().Error(message, "collection", c.collection, "id", c.id, "error", err)
}

func (h *Hub) read(actor chat.Actor, c change) (*core.Record, error) {
	switch c.collection {
	case chat.Sessions:
		return h.chats.Session(actor, c.id)
	case chat.Messages:
		return h.chats.Message(actor, c.id)
	default:
		return h.chats.Task(actor, c.id)
	}
}
