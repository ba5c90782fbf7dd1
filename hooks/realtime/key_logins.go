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

// watchLogin closes the connection when the login that it has subscribed with ends. PocketBase
// would leave it open, and keeps no track of keys and visitors' tokens at all.
func (c *connection) watchLogin() {
	if c.stopWatching != nil {
		c.stopWatching()
		c.stopWatching = nil
	}
	var (
		ctx  context.Context
		stop func()
	)
	if grant, ok := access.GrantOf(loginOf(c)); ok {
		ctx, stop = c.app.Keys.Watch(c.ctx, grant)
	} else if actor := c.currentActor(); actor.ID != "" {
		ctx, stop = c.app.Team.Watch(c.ctx, actor)
	} else {
		return
	}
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
