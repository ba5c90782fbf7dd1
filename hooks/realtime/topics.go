package realtime

import (
	"context"
	"encoding/json/v2"
	"strings"

	"github.com/pocketbase/pocketbase/tools/subscriptions"

	"github.com/chatkeep/chatkeep/app/access"
	"github.com/chatkeep/chatkeep/app/live"
	"github.com/chatkeep/chatkeep/app/reply"
	"github.com/chatkeep/chatkeep/hooks/httpx"
)

const (
	topicPrefix     = "chat/"
	ownChatsTopic   = topicPrefix + "me"
	allChatsTopic   = topicPrefix + "all"
	taskTopicPrefix = topicPrefix + "tasks/"
)

// isOtherTopic reports whether a topic is PocketBase's to serve.
func isOtherTopic(topic string) bool { return !strings.HasPrefix(topic, topicPrefix) }

// topicName leaves out the topic's options, which may hold a token.
func topicName(topic string) string {
	name, _, _ := strings.Cut(topic, "?")
	return name
}

// sender serves one topic of one connection, for as long as the login stays that of its actor.
type sender struct {
	connection *connection
	actor      access.Actor
	topic      string
}

// run never refuses a topic, because that would fail all of the client's topics.
func (s sender) run(ctx context.Context) error {
	name := topicName(s.topic)
	if id, ok := strings.CutPrefix(name, taskTopicPrefix); ok {
		return s.followTask(ctx, id)
	}
	if name == ownChatsTopic || name == allChatsTopic {
		return s.watchChats(ctx, name == allChatsTopic)
	}
	return nil
}

func (s sender) followTask(ctx context.Context, id string) error {
	return s.connection.app.Replies.Follow(ctx, s.actor, id, "", func(event reply.Event) error {
		if event.Type == reply.Tick {
			return s.checkLogin()
		}
		data, err := event.AppendJSON(nil)
		if err != nil {
			return err
		}
		if event.Status == reply.Unknown { // the task may have gone with its reader's account
			return s.sendToAnyone(ctx, data)
		}
		return s.send(ctx, data)
	})
}

func (s sender) watchChats(ctx context.Context, all bool) error {
	return s.connection.app.Live.Watch(ctx, s.actor, all, func(event live.Event) error {
		data, err := json.Marshal(event)
		if err != nil {
			return err
		}
		return s.send(ctx, data)
	})
}

func (s sender) checkLogin() error {
	if s.connection.currentActor() != s.actor {
		return httpx.ErrLoginChanged
	}
	return nil
}

func (s sender) send(ctx context.Context, data []byte) error {
	if err := s.checkLogin(); err != nil {
		return err
	}
	return s.sendToAnyone(ctx, data)
}

// sendToAnyone is PocketBase's Client.Send, except that it can be cancelled.
func (s sender) sendToAnyone(ctx context.Context, data []byte) error {
	select {
	case s.connection.Channel() <- subscriptions.Message{Name: s.topic, Data: data}:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}
