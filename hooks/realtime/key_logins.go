package realtime

import (
	"context"
	"slices"
	"strings"

	"github.com/pocketbase/pocketbase/apis"
	"github.com/pocketbase/pocketbase/core"

	"github.com/chatkeep/chatkeep/app/access"
)

// dropTopicsClosedToVisitors drops them silently, because refusing one would fail all of a client's topics.
func dropTopicsClosedToVisitors(e *core.RealtimeSubscribeRequestEvent) error {
	if access.ActorOf(e.Auth).IsVisitor() {
		e.Subscriptions = slices.DeleteFunc(e.Subscriptions, func(topic string) bool {
			if !isOtherTopic(topic) {
				return false
			}
			name, _, _ := strings.Cut(topicName(topic), "/")
			collection, err := e.App.FindCachedCollectionByNameOrId(name)
			return err != nil || !access.OpenToVisitors(collection)
		})
	}
	return e.Next()
}

// watchGrant closes the connection when the key or the visitor's token that it has subscribed with
// ends. PocketBase keeps track only of logins that are stored.
func (c *connection) watchGrant() {
	if c.stopWatching != nil {
		c.stopWatching()
		c.stopWatching = nil
	}
	grant, ok := access.GrantOf(loginOf(c))
	if !ok {
		return
	}
	ctx, stop := c.app.Keys.Watch(c.ctx, grant)
	keepOpen := context.AfterFunc(ctx, func() {
		c.Unset(apis.RealtimeClientAuthKey)
		c.disconnect()
		stop()
	})
	c.stopWatching = func() {
		keepOpen()
		stop()
	}
}
