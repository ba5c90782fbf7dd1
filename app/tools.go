package app

import (
	"github.com/chatkeep/chatkeep/app/history"
	"github.com/chatkeep/chatkeep/app/outbound"
	"github.com/chatkeep/chatkeep/app/tool"
	"github.com/chatkeep/chatkeep/app/tool/mcp"
	"github.com/chatkeep/chatkeep/app/tool/web"
)

// toolParts are the parts that offer and run tools.
type toolParts struct {
	Tools       *tool.Executor
	ToolServers *mcp.Registry
	Web         *web.Server
}

// buildTools runs after the chats, the gateway and the documents are built, and before the runner is.
func (a *App) buildTools() {
	guarded := outbound.NewClient(a.Config.OutboundAllow)
	a.ToolServers = mcp.NewRegistry(a.PocketBase, guarded.Transport)
	a.Tools = tool.NewExecutor(a.ToolServers, a.Config.ToolTimeout)
	a.Tools.Register(tool.Documents, a.Documents)
	a.Web = web.New(a.PocketBase, web.Options{SearXNGURL: a.Config.SearXNGURL, Guarded: guarded, Reader: a.Extractor})
	a.Tools.Register(tool.Web, a.Web)
	a.Tools.Register(tool.History, history.New(a.Chats, a.Review))
}

// startTools runs before the runner takes up unfinished tasks.
func (a *App) startTools() error { return a.ToolServers.Start(a.Config.MCPConfig) }
