package live

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/pocketbase/pocketbase/core"

	"github.com/chatkeep/chatkeep/app/access"
	"github.com/chatkeep/chatkeep/app/chat"
	"github.com/chatkeep/chatkeep/app/problem"
)

// Watch sends the changes to the actor's own chats, or with all to every chat that they may read,
// until ctx ends or send fails. It returns at once if the actor may not watch.
func (h *Hub) Watch(ctx context.Context, actor access.Actor, all bool, send func(Event) error) error {
	audiences := actor.OwnerKeys()
	if all && actor.ReviewsChats() {
		audiences = []string{everyone}
	} else if all || len(audiences) == 0 {
		return nil
	}
	w := &watcher{actor: actor, wake: make(chan struct{}, 1)}
	for _, audience := range audiences {
		leave := h.join(audience, w)
		defer leave()
	}

	ticker := time.NewTicker(h.heartbeat)
	defer ticker.Stop()
	if err := send(Event{Action: Heartbeat}); err != nil {
		return err
	}
	for {
		var err error
		select {
		case <-w.wake:
			err = h.deliver(w, send)
		case <-ticker.C:
			err = send(Event{Action: Heartbeat})
		case <-ctx.Done():
			err = ctx.Err()
		}
		if err != nil {
			return err
		}
	}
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
		delete(h.watchers[audience], w)
		if len(h.watchers[audience]) == 0 {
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
func (h *Hub) event(actor access.Actor, c change, action string) (Event, error) {
	record, err := h.read(actor, c)
	switch {
	case errors.Is(err, problem.ErrNotFound):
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
	h.app.Logger().Error(message, "collection", c.collection, "id", c.id, "error", err)
}

// read leaves it to the store whether the actor may see the record now.
func (h *Hub) read(actor access.Actor, c change) (core.RecordProxy, error) {
	switch c.collection {
	case chat.Sessions:
		return h.chats.Session(actor, c.id)
	case chat.Messages:
		return h.chats.Message(actor, c.id)
	default:
		return h.chats.Task(actor, c.id)
	}
}
