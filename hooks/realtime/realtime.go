// Package realtime serves the chat/… topics on PocketBase's realtime connections, and holds
// subscriptions to their limits and to the access rules. PocketBase's own record events are
// unordered and unbounded, so each of Chatkeep's topics has one sender of its own.
package realtime

import (
	"github.com/chatkeep/chatkeep/app"
	"github.com/chatkeep/chatkeep/app/quota"
)

// Bind registers the realtime hooks. Those of one event run in the order given here.
func Bind(a *app.App, queries *quota.Quota) {
	h := handlers{a, queries}
	a.OnRealtimeConnectRequest().BindFunc(h.limitConnections)
	a.OnRealtimeConnectRequest().BindFunc(h.openConnection)

	a.OnRealtimeSubscribeRequest().BindFunc(dropBackRelationTopics)
	a.OnRealtimeSubscribeRequest().BindFunc(dropTopicsClosedToVisitors)
	a.OnRealtimeSubscribeRequest().BindFunc(limitTopics)
	a.OnRealtimeSubscribeRequest().BindFunc(h.auditTopics)
	a.OnRealtimeSubscribeRequest().BindFunc(updateSenders)

	a.OnRealtimeMessageSend().BindFunc(limitSendTime)
}

type handlers struct {
	app     *app.App
	queries *quota.Quota
}
