package hooks

import (
	"github.com/pocketbase/pocketbase/core"

	"github.com/chatkeep/chatkeep/app"
	"github.com/chatkeep/chatkeep/app/channel"
	"github.com/chatkeep/chatkeep/app/chat"
)

// typedNames are the names and ids that people type, by collection.
var typedNames = map[string][]string{
	chat.Users:      {"name", "email", "externalId"},
	chat.Workspaces: {"name"},
	chat.Providers:  {"name"},
	chat.Agents:     {"name", "slug", "model"},
	channel.People:  {"name", "externalId"},
}

// bindSettings trims what is typed into the settings, and tells open tabs when they change.
func bindSettings(a *app.App) {
	for collection, fields := range typedNames {
		trim := checkRequest(func(record *core.Record) error { return chat.TrimNames(record, fields...) })
		a.OnRecordCreateRequest(collection).BindFunc(trim)
		a.OnRecordUpdateRequest(collection).BindFunc(trim)
	}

	// Deleting a provider updates its agents, so everyone hears of that too.
	afterAnyWrite(a, a.Live.ResyncAll, chat.Agents)
	afterAnyWrite(a, a.Live.ResyncAdmins, chat.Providers, channel.Bots)

	resyncAdmins := after(func(*core.Record) { a.Live.ResyncAdmins() })
	a.OnRecordAfterCreateSuccess(chat.Users).BindFunc(resyncAdmins)
	a.OnRecordAfterDeleteSuccess(chat.Users).BindFunc(resyncAdmins)
	// Most updates of a user only note their workspace, which concerns nobody else.
	a.OnRecordAfterUpdateSuccess(chat.Users).BindFunc(after(func(user *core.Record) {
		if len(chat.ChangedFields(user, user.Original(), "name", "email", "role", "externalId")) > 0 {
			a.Live.ResyncAdmins()
		}
	}))
}

// afterAnyWrite calls fn once a create, update or delete in the collections has committed.
func afterAnyWrite(a *app.App, fn func(), collections ...string) {
	hook := after(func(*core.Record) { fn() })
	a.OnRecordAfterCreateSuccess(collections...).BindFunc(hook)
	a.OnRecordAfterUpdateSuccess(collections...).BindFunc(hook)
	a.OnRecordAfterDeleteSuccess(collections...).BindFunc(hook)
}

// checkRequest makes a request hook that runs fn and then, unless it fails, the write.
func checkRequest(fn func(record *core.Record) error) func(*core.RecordRequestEvent) error {
	return func(e *core.RecordRequestEvent) error {
		if err := fn(e.Record); err != nil {
			return apiError(err)
		}
		return e.Next()
	}
}
