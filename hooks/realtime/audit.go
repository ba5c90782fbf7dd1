package realtime

import (
	"errors"
	"slices"
	"strings"

	"github.com/pocketbase/pocketbase/core"

	"github.com/chatkeep/chatkeep/app/access"
	"github.com/chatkeep/chatkeep/app/audit"
	"github.com/chatkeep/chatkeep/app/chat"
	"github.com/chatkeep/chatkeep/app/problem"
)

// auditTopics records the subscriptions that can bring an admin other people's chats.
// PocketBase ends a connection after half an hour, so one who keeps listening subscribes again.
func (h handlers) auditTopics(e *core.RealtimeSubscribeRequestEvent) error {
	if !access.ActorOf(e.Auth).ReviewsChats() {
		return e.Next()
	}
	for _, topic := range e.Subscriptions {
		if err := h.auditTopic(e.Auth, topicName(topic)); err != nil {
			return err
		}
	}
	return e.Next()
}

func (h handlers) auditTopic(login *core.Record, name string) error {
	watch := audit.Event{Action: audit.WatchChats}
	if name == allChatsTopic {
		return audit.RecordReads(h.app.App, login, watch)
	}
	if task, ok := strings.CutPrefix(name, taskTopicPrefix); ok {
		return h.app.RecordReadIn(login, chat.Tasks, task)
	}
	nameOrID, id, _ := strings.Cut(name, "/")
	collection, _ := h.app.FindCachedCollectionByNameOrId(nameOrID)
	if collection == nil || !slices.Contains(access.ChatCollections, collection.Name) {
		return nil
	}
	session, err := h.app.Chats.FindSessionID(collection.Name, id)
	if errors.Is(err, problem.ErrNotFound) { // it names all records, or one that is yet to come
		return audit.RecordReads(h.app.App, login, watch)
	}
	if err != nil {
		return err
	}
	return h.app.RecordChatReads(login, audit.ReadChat, session)
}
