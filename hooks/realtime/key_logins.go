package realtime

import (
	"context"

	"github.com/pocketbase/pocketbase/apis"

	"github.com/chatkeep/chatkeep/app/access"
)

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
