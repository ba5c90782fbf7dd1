package hooks

import (
	"slices"
	"strings"

	"github.com/pocketbase/pocketbase/core"
	"github.com/pocketbase/pocketbase/tools/subscriptions"

	"github.com/chatkeep/chatkeep/app"
	"github.com/chatkeep/chatkeep/app/channel"
	"github.com/chatkeep/chatkeep/app/chat"
)

// bindGuards closes the ways around the access rules that PocketBase leaves open.
func bindGuards(a *app.App) {
	// A negative filter on a back-relation skips the related collection's list rule,
	// and so reveals hidden rows one guess at a time.
	a.OnServe().BindFunc(func(e *core.ServeEvent) error {
		e.Router.BindFunc(func(e *core.RequestEvent) error {
			if e.Request.URL.RawQuery != "" && !e.HasSuperuserAuth() && usesBackRelation(e.Request.URL.Query().Get) {
				return e.BadRequestError("Only superusers can use back-relations (_via_).", nil)
			}
			return e.Next()
		})
		return e.Next()
	})
	// Refusing one topic would fail all of a client's topics, so such a one is dropped.
	a.OnRealtimeSubscribeRequest().BindFunc(func(e *core.RealtimeSubscribeRequestEvent) error {
		if !e.HasSuperuserAuth() {
			e.Subscriptions = slices.DeleteFunc(e.Subscriptions, topicUsesBackRelation)
		}
		return e.Next()
	})

	// An update writes every column of a record that it read outside the transaction,
	// so saving a profile could undo a change of role made at the same time.
	a.OnRecordUpdateRequest(chat.Users, chat.Workspaces, chat.Providers, chat.Agents, channel.Bots, channel.People).BindFunc(func(e *core.RecordRequestEvent) error {
		e.Record.IgnoreUnchangedFields(true)
		return e.Next()
	})
}

func usesBackRelation(param func(name string) string) bool {
	for _, name := range []string{"filter", "sort", "expand"} {
		if strings.Contains(param(name), "_via_") {
			return true
		}
	}
	return false
}

// topicUsesBackRelation reads a topic's options exactly as PocketBase will.
func topicUsesBackRelation(topic string) bool {
	scratch := subscriptions.NewDefaultClient()
	scratch.Subscribe(topic)
	query := scratch.Subscriptions()[topic].Query
	return usesBackRelation(func(name string) string { return query[name] })
}
