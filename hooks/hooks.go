// Package hooks binds Chatkeep's parts to PocketBase. It has the record hooks, the scheduled jobs
// and the life cycle; routes, realtime topics and commands are in the packages below it. All of
// them translate between PocketBase and the parts, and leave decisions to the parts.
package hooks

import (
	"io/fs"

	"github.com/chatkeep/chatkeep/app"
	"github.com/chatkeep/chatkeep/hooks/api"
	"github.com/chatkeep/chatkeep/hooks/cli"
	"github.com/chatkeep/chatkeep/hooks/httpx"
	"github.com/chatkeep/chatkeep/hooks/realtime"
)

// Bind registers everything. webApp is the built user interface.
//
// Handlers of one event run in the order in which they are bound, unless they have a priority.
func Bind(a *app.App, webApp fs.FS) {
	// These come first, because they prepare a request for the hooks of its collection.
	bindPartialUpdates(a)
	bindWriteQueue(a)
	bindNameTrimming(a)

	bindUsers(a)
	bindPrivacy(a)
	bindAuditedWrites(a)
	bindSuspension(a)
	bindJoining(a)
	bindKeys(a)
	bindWorkspaces(a)
	bindGroups(a)
	bindFolders(a)
	bindBudgets(a)
	bindAgents(a)
	bindPrompts(a)
	bindTools(a)
	bindDocuments(a)
	bindChatWrites(a)
	bindChatDeletes(a)
	bindBatchedDeletes(a)
	bindUserDeletes(a)
	bindTasks(a)
	bindLiveUpdates(a)
	bindExpiry(a)
	bindInsights(a)
	bindIngest(a)
	bindPasswordChange(a)
	bindBots(a)
	bindWebhooks(a)
	bindFileSync(a)

	queries := httpx.NewQueryQuota()
	api.Bind(a, queries, webApp)
	realtime.Bind(a, queries)
	invocation := cli.Bind(a)

	bindBootstrap(a, invocation)
	bindServer(a)
	bindJobs(a)
	bindBackups(a)
}
