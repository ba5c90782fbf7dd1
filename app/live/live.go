// Package live tells connected clients which of their records have changed.
//
// A watcher keeps only the names of changed records, and each is read when its
// turn comes. So a slow client gets fewer events rather than a growing queue, and
// whatever order the commits were reported in, none ends on a stale version.
package live

import (
	"context"
	"errors"
	"sync"
	"time"

	"github.com/pocketbase/pocketbase/core"

	"github.com/chatkeep/chatkeep/app/access"
	"github.com/chatkeep/chatkeep/app/chat"
	"github.com/chatkeep/chatkeep/app/problem"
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
	app       core.App
	chats     *chat.Store
	heartbeat time.Duration

	mu       sync.RWMutex
	watchers map[string]map[*watcher]struct{} // by audience: an access.Chat.OwnerKey, or everyone
}

// NewHub returns a Hub whose watchers get a heartbeat at the given interval.
func NewHub(app core.App, chats *chat.Store, heartbeat time.Duration) *Hub {
	return &Hub{app: app, chats: chats, heartbeat: heartbeat, watchers: map[string]map[*watcher]struct{}{}}
}

// Publish reports a committed change to a session, message, task, workspace or folder.
func (h *Hub) Publish(ctx context.Context, action string, record *core.Record) {
	h.mu.RLock()
	idle := len(h.watchers) == 0
	h.mu.RUnlock()
	if idle {
		return
	}

	c := change{record.Collection().Name, record.Id}
	switch c.collection {
	case chat.Workspaces: // rare, and it may move any of the owner's chats
		h.resync(chat.AsWorkspace(record).Owner())
	case chat.Folders:
		h.resync(chat.AsFolder(record).Owner())
	case chat.Sessions:
		h.publishSession(c, action, chat.AsSession(record))
	case chat.Messages:
		h.publishMessage(ctx, c, action, chat.AsMessage(record))
	default:
		h.publishTask(ctx, c, action, chat.AsTask(record))
	}
}

// publishSession also tells those who could read the chat before it changed hands, and may see it as deleted.
func (h *Hub) publishSession(c change, action string, session *chat.Session) {
	now, former := session.Access(), session.Stored().Access()
	if action != Create && former.OwnerKey() != now.OwnerKey() {
		h.notifyReaders(former, c, action, "")
	}
	h.notifyReaders(now, c, action, "")
}

func (h *Hub) publishMessage(ctx context.Context, c change, action string, message *chat.Message) {
	session, found := h.accessOf(ctx, c, message.Session())
	if !found {
		return
	}
	if action == Create && message.Task() == "" && session.Channel == "import" {
		return // its session's update tells of it, or a client would be sent the whole export
	}
	h.notifyReaders(session, c, action, message.Role())
}

func (h *Hub) publishTask(ctx context.Context, c change, action string, task *chat.Task) {
	session, found := h.accessOf(ctx, c, task.Session())
	if found {
		h.notifyReaders(session, c, action, "")
	}
}

// accessOf finds whose chat a change belongs to. If it cannot, there is nothing more to publish.
func (h *Hub) accessOf(ctx context.Context, c change, sessionID string) (session access.Chat, found bool) {
	session, err := h.chats.Access(ctx, sessionID)
	if errors.Is(err, problem.ErrNotFound) {
		return session, false // the session's own deletion stands for everything in it
	}
	if err != nil {
		h.logError("Could not tell whose record changed", c, err)
		h.ResyncAll() // one of the watchers may have missed a change
		return session, false
	}
	return session, true
}

// notifyReaders tells those whose own the chat is, and those who watch all chats. role is a message's.
func (h *Hub) notifyReaders(session access.Chat, c change, action, role string) {
	h.mu.RLock()
	defer h.mu.RUnlock()
	for _, audience := range []string{session.OwnerKey(), everyone} {
		for w := range h.watchers[audience] {
			if w.actor.CanRead(session) && w.actor.CanSeeRole(role) {
				w.add(c, action)
			}
		}
	}
}

// Resync tells a user's watchers, and those of all chats, to load afresh.
func (h *Hub) Resync(user string) {
	h.resync(user)
	h.resync(everyone)
}

// ResyncAll tells every watcher to load afresh.
func (h *Hub) ResyncAll() { h.resyncWhere(func(access.Actor) bool { return true }) }

// ResyncAdmins tells admins' watchers to load afresh.
func (h *Hub) ResyncAdmins() { h.resyncWhere(access.Actor.IsAdmin) }

func (h *Hub) resyncWhere(concerned func(access.Actor) bool) {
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
