package realtime

import (
	"slices"
	"sync/atomic"

	"github.com/pocketbase/pocketbase/apis"
	"github.com/pocketbase/pocketbase/core"
	"github.com/pocketbase/pocketbase/tools/subscriptions"
)

// client is a connection as PocketBase's record events see it. It hides the topics' filters from
// them, and answers quickly while it has only Chatkeep's topics: for each record that is saved,
// PocketBase asks every client about six topics of its own.
type client struct {
	subscriptions.Client
	hasOtherTopics atomic.Bool
}

func (c *client) Subscribe(topics ...string) {
	if slices.ContainsFunc(topics, isOtherTopic) {
		c.hasOtherTopics.Store(true)
	}
	c.Client.Subscribe(topics...)
}

func (c *client) Subscriptions(prefixes ...string) map[string]subscriptions.SubscriptionOptions {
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
func loginOf(c subscriptions.Client) *core.Record {
	auth, _ := c.Get(apis.RealtimeClientAuthKey).(*core.Record)
	return auth
}

func isSuperuser(auth *core.Record) bool { return auth != nil && auth.IsSuperuser() }
