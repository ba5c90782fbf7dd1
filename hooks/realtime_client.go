package hooks

import (
	"slices"
	"strings"
	"sync/atomic"

	"github.com/pocketbase/pocketbase/apis"
	"github.com/pocketbase/pocketbase/core"
	"github.com/pocketbase/pocketbase/tools/subscriptions"
)

const topicPrefix = "chat/"

// realtimeClient answers quickly while it has only Chatkeep's topics. For each record
// that is saved, PocketBase asks every client about six of its own.
type realtimeClient struct {
	subscriptions.Client
	hasOtherTopics atomic.Bool
}

func isOtherTopic(topic string) bool { return !strings.HasPrefix(topic, topicPrefix) }

func (c *realtimeClient) Subscribe(topics ...string) {
	if slices.ContainsFunc(topics, isOtherTopic) {
		c.hasOtherTopics.Store(true)
	}
	c.Client.Subscribe(topics...)
}

func (c *realtimeClient) Subscriptions(prefixes ...string) map[string]subscriptions.SubscriptionOptions {
	if !c.hasOtherTopics.Load() && len(prefixes) == 1 && isOtherTopic(prefixes[0]) {
		return nil
	}
	topics := c.Client.Subscriptions(prefixes...)
	if len(topics) > 0 && !isSuperuser(loginOf(c)) {
		deferFilters(topics)
	}
	return topics
}

// loginOf is nil for a guest. It follows changes to the login, which PocketBase keeps up to date.
func loginOf(client subscriptions.Client) *core.Record {
	auth, _ := client.Get(apis.RealtimeClientAuthKey).(*core.Record)
	return auth
}

func isSuperuser(auth *core.Record) bool { return auth != nil && auth.IsSuperuser() }
