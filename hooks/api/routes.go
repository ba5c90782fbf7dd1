package api

import (
	"github.com/pocketbase/pocketbase/apis"
	"github.com/pocketbase/pocketbase/core"
	"github.com/pocketbase/pocketbase/tools/router"

	"github.com/chatkeep/chatkeep/app/access"
	"github.com/chatkeep/chatkeep/app/share"
	"github.com/chatkeep/chatkeep/hooks/httpx"
)

type routeGroup = router.RouterGroup[*core.RequestEvent]

// addRoutes lists every route, by who may call it.
func (h *handlers) addRoutes(root *routeGroup) {
	guests := root.Group("").BindFunc(translateErrors)
	signedIn := guests.Group("/api/chat").Bind(apis.RequireAuth(access.Users, core.CollectionNameSuperusers))

	h.addGuestRoutes(guests)
	h.addUserRoutes(guests.Group("").Bind(apis.RequireAuth(access.Users)))
	h.addSignedInRoutes(signedIn)
	h.addAdminRoutes(signedIn.Group("").BindFunc(requireAdmin))
}

// addGuestRoutes adds the routes that need no login. Most ask for a secret of their own.
func (h *handlers) addGuestRoutes(g *routeGroup) {
	g.GET("/api/chat/setup", h.setupStatus)
	g.POST("/api/chat/setup", h.completeSetup)
	g.POST("/api/chat/activity", h.reportActivity).Bind(apis.BodyLimit(maxActivityBytes))
	g.GET("/metrics", h.serveMetrics).Bind(apis.SkipSuccessActivityLog())
	addSecretRoute(g, share.LinkPath, h.serveSharedChat)
	addSecretRoute(g, share.FeedPath, h.serveFeed).BindFunc(h.limitRead)
}

// addUserRoutes adds the routes that are for users, and not for superusers.
func (h *handlers) addUserRoutes(g *routeGroup) {
	g.POST("/api/chat/account/email", h.changeEmail)
	g.POST("/api/chat/bots/code", h.newBotLinkCode)
	g.DELETE("/api/chat/bots/{service}/link", h.unlinkBot)
	g.POST("/api/chat/import", h.importUpload).Unbind(apis.DefaultBodyLimitMiddlewareId)
	g.GET("/api/chat/import", h.importStatus)

	g.GET("/api/chat/tool-accounts", h.listToolAccounts).BindFunc(h.limitRead)
	g.POST("/api/chat/tool-accounts/{id}/connect", h.connectToolAccount)
	g.POST("/api/chat/tool-accounts/callback", h.finishToolSignIn)
	g.DELETE("/api/chat/tool-accounts/{id}", h.disconnectToolAccount)

	g.POST("/api/ai-sdk", h.submitAISDK).BindFunc(h.countAsStream)
	g.GET("/api/ai-sdk/{chat}/stream", h.resumeAISDK).BindFunc(h.countAsStream)
	g.GET("/api/ai-sdk/{chat}/messages", h.listAISDKMessages)
	g.POST("/api/ai-sdk/{chat}/stop", h.stopAISDK)
}

// addSignedInRoutes adds the routes under /api/chat for users and superusers.
func (h *handlers) addSignedInRoutes(g *routeGroup) {
	g.GET("/boot", h.boot).BindFunc(h.limitRead)
	g.GET("/sessions", h.listSessions).BindFunc(h.limitRead)
	g.GET("/sessions/{id}/transcript", h.transcript).BindFunc(h.limitRead)
	g.GET("/search", h.search).BindFunc(h.limitRead)

	g.GET("/tasks/{id}/status", h.taskStatus).Bind(apis.SkipSuccessActivityLog()).BindFunc(h.countWaitAsStream)
	g.GET("/tasks/{id}/stream", h.streamTask).Bind(apis.SkipSuccessActivityLog()).BindFunc(h.countAsStream)
	g.POST("/tasks/{id}/cancel", h.cancelTask)
	g.POST("/tool-calls/{id}/decision", h.decideToolCall)

	g.GET("/documents/search", h.searchDocuments)
	g.GET("/documents/status", h.countDocuments).Bind(apis.SkipSuccessActivityLog()).BindFunc(h.limitRead)

	// A POST answers with a ticket for the GET.
	g.GET("/sessions/{id}/export", h.exportChat).Bind(httpx.AcceptTicket())
	g.POST("/sessions/{id}/export", h.exportChat)
	g.GET("/export", h.exportAll).Bind(httpx.AcceptTicket())
	g.POST("/export", h.exportAll)

	g.POST("/sessions/{id}/shares", h.createShare)
	g.GET("/sessions/{id}/shares", h.listShares).BindFunc(h.limitRead)
	g.GET("/sessions/{id}/shares/preview", h.previewShare).BindFunc(h.limitRead)
	g.DELETE("/shares/{id}", h.revokeShare)
	g.POST("/feeds", h.createFeed)
	g.GET("/feeds", h.listFeeds).BindFunc(h.limitRead)
	g.DELETE("/feeds/{id}", h.revokeFeed)

	g.POST("/sync", h.sync)
	g.GET("/sync", h.syncStatus)
	g.GET("/bots", h.listBots).Bind(apis.SkipSuccessActivityLog())
}

// addAdminRoutes adds the routes under /api/chat for admins.
func (h *handlers) addAdminRoutes(g *routeGroup) {
	g.GET("/overview", h.overview).BindFunc(h.limitRead)
	g.GET("/backups/status", h.backupStatus).Bind(apis.SkipSuccessActivityLog())
	g.POST("/providers/check", h.checkProvider)
	g.GET("/web-search", h.webSearchSettings)
	g.PUT("/web-search", h.chooseWebSearch)
	g.POST("/tool-servers/{id}/check", h.checkToolServer)
	g.GET("/documents/embedding", h.embeddingStatus).Bind(apis.SkipSuccessActivityLog())
	g.PATCH("/documents/embedding", h.chooseEmbedding)

	g.GET("/agents/keys", h.listAgentKeys)
	g.POST("/agents/{id}/key", h.issueAgentKey)
	g.DELETE("/agents/{id}/key", h.revokeAgentKey)

	g.POST("/sessions/{id}/summarize", h.summarize)
	g.GET("/insights", h.insightStatus)
	g.PATCH("/insights", h.configureInsights)
	g.POST("/insights/run", h.runInsights)
	g.POST("/insights/stop", h.stopInsights)
}
