// Package hooks binds Chatkeep's parts to PocketBase: routes, record hooks, realtime
// topics, cron jobs and commands. It translates, and decides as little as it can.
package hooks

import (
	"io/fs"

	"github.com/pocketbase/pocketbase/apis"
	"github.com/pocketbase/pocketbase/core"
	"github.com/pocketbase/pocketbase/tools/router"

	"github.com/chatkeep/chatkeep/app"
	"github.com/chatkeep/chatkeep/app/chat"
)

// Bind registers everything. webApp is the built user interface.
func Bind(a *app.App, webApp fs.FS) {
	bindGuards(a)
	bindLimits(a)
	bindFairness(a)
	bindSetup(a)
	bindUsers(a)
	bindAgents(a)
	bindWrites(a)
	bindDeletes(a)
	bindTasks(a)
	bindHistory(a)
	bindSearch(a)
	bindOverview(a)
	bindTopics(a)
	bindExpiry(a)
	bindImport(a)
	bindAISDK(a)
	bindExport(a)
	bindInsights(a)
	bindShares(a)
	bindIngest(a)
	bindFeeds(a)
	bindBots(a)
	bindMetrics(a)
	bindOperations(a)
	bindWebApp(a, webApp)
	bindServer(a)
}

type routeGroup = router.RouterGroup[*core.RequestEvent]

// routes adds routes under prefix, open to guests, with their errors translated.
func routes(a *app.App, prefix string, add func(*routeGroup)) {
	a.OnServe().BindFunc(func(e *core.ServeEvent) error {
		add(e.Router.Group(prefix).BindFunc(func(e *core.RequestEvent) error { return apiError(e.Next()) }))
		return e.Next()
	})
}

// chatRoutes adds routes under /api/chat for those who are signed in.
func chatRoutes(a *app.App, add func(*routeGroup)) {
	routes(a, "/api/chat", func(group *routeGroup) {
		add(group.Bind(apis.RequireAuth(chat.Users, core.CollectionNameSuperusers)))
	})
}

// adminRoutes adds routes under /api/chat for admins.
func adminRoutes(a *app.App, add func(*routeGroup)) {
	chatRoutes(a, func(group *routeGroup) {
		add(group.BindFunc(func(e *core.RequestEvent) error {
			if !chat.ActorOf(e.Auth).IsAdmin() {
				return chat.ForbiddenError("only admins can do this")
			}
			return e.Next()
		}))
	})
}

// thenInTransaction makes a record hook that lets the write happen and then runs
// fn, with both in one transaction.
func thenInTransaction(a *app.App, fn func(tx *chat.Store, record *core.Record) error) func(*core.RecordEvent) error {
	return func(e *core.RecordEvent) error {
		return inTransaction(e, func() error {
			if err := e.Next(); err != nil {
				return err
			}
			return fn(a.Chats.In(e.App), e.Record)
		})
	}
}

// inTransaction runs fn with a transaction as the event's app.
func inTransaction(e *core.RecordEvent, fn func() error) error {
	outer := e.App
	defer func() { e.App = outer }()
	return outer.RunInTransaction(func(tx core.App) error {
		e.App = tx
		return fn()
	})
}

// before makes a record hook that runs fn and then, unless it fails, the write.
func before(a *app.App, fn func(chats *chat.Store, record *core.Record) error) func(*core.RecordEvent) error {
	return func(e *core.RecordEvent) error {
		if err := fn(a.Chats.In(e.App), e.Record); err != nil {
			return apiError(err)
		}
		return e.Next()
	}
}

// after makes a record hook that tells fn of a committed write.
func after(fn func(record *core.Record)) func(*core.RecordEvent) error {
	return func(e *core.RecordEvent) error {
		fn(e.Record)
		return e.Next()
	}
}

// onAgentDelete runs fn in the transaction that deletes an agent, while others still point at it.
func onAgentDelete(a *app.App, fn func(tx core.App, agent *core.Record) error) {
	a.OnRecordDeleteExecute(chat.Agents).BindFunc(func(e *core.RecordEvent) error {
		return inTransaction(e, func() error {
			if err := fn(e.App, e.Record); err != nil {
				return err
			}
			return e.Next()
		})
	})
}
