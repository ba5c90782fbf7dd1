// Package realtime serves the chat/… topics on PocketBase's realtime connections, and holds
// subscriptions to their limits and to the access rules. PocketBase's own record events are
// unordered and unbounded, so each of Chatkeep's topics has one sender of its own.
package realtime

import (
	"math"

	"github.com/pocketbase/pocketbase/core"
	"github.com/pocketbase/pocketbase/tools/hook"

	"github.com/chatkeep/chatkeep/app"
)

// Bind registers the realtime hooks. Those of one event run in the order given here.
func Bind(a *app.App) {
	h := handlers{a}
	a.OnRealtimeConnectRequest().BindFunc(h.limitConnections)
	a.OnRealtimeConnectRequest().BindFunc(h.openConnection)

	a.OnRealtimeSubscribeRequest().BindFunc(dropBackRelationTopics)
	a.OnRealtimeSubscribeRequest().BindFunc(limitTopics)
	a.OnRealtimeSubscribeRequest().BindFunc(updateSenders)

	a.OnRealtimeMessageSend().BindFunc(limitSendTime)
	a.OnRecordEnrich().Bind(&hook.Handler[*core.RecordEnrichEvent]{Priority: math.MinInt, Func: h.applyDeferredFilter})
}

type handlers struct{ app *app.App }
