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
	open := func(prefix string, logins ...string) *routeGroup {
		return guests.Group(prefix).Bind(requireLogin(logins...))
	}
	const superusers = core.CollectionNameSuperusers
	signedIn := open("/api/chat", access.Users, superusers, access.Keys)

	h.addGuestRoutes(guests)
	h.addChatRoutes(open("/api/chat", access.Users, superusers, access.Keys, access.Visitors))
	h.addAISDKRoutes(open("/api/ai-sdk", access.Users, access.Keys, access.Visitors))
	h.addImportRoutes(open("/api/chat", access.Users, access.Keys))
	h.addAccountRoutes(open("/api/chat", access.Users))
	h.addOwnerRoutes(open("/api/chat", access.Users, superusers).BindFunc(requireOwner))
	h.addLinkRoutes(open("/api/chat", access.Users, superusers))
	h.addSignedInRoutes(signedIn)
	h.addAdminRoutes(signedIn.Group("").BindFunc(requireAdmin))
	h.addOpenAIRoutes(root)
}

// addGuestRoutes adds the routes that need no login. Most ask for a secret of their own.
func (h *handlers) addGuestRoutes(g *routeGroup) {
	g.GET("/api/chat/setup", h.setupStatus)
	g.POST("/api/chat/setup", h.completeSetup)
	g.POST("/api/chat/invites/check", h.checkInvite)
	g.POST("/api/chat/invites/accept", h.acceptInvite)
	g.POST("/api/chat/activity", h.reportActivity).Bind(apis.BodyLimit(maxActivityBytes))
	g.GET("/openapi.json", h.serveOpenAPI).BindFunc(h.limitRead)
	g.GET("/metrics", h.serveMetrics).Bind(apis.SkipSuccessActivityLog())
	addSecretRoute(g, share.LinkPath, h.serveSharedChat)
	addSecretRoute(g, share.FeedPath, h.serveFeed).BindFunc(h.limitRead)
}

// addChatRoutes adds the routes under /api/chat that every login may call, a visitor's too.
func (h *handlers) addChatRoutes(g *routeGroup) {
	g.GET("/sessions", h.listSessions).BindFunc(h.limitRead)
	g.GET("/sessions/{id}/transcript", h.transcript).BindFunc(h.auditChat, h.limitRead)
	g.GET("/search", h.search).BindFunc(h.limitRead)

	tasks := g.Group("/tasks/{id}").BindFunc(h.auditTask)
	tasks.GET("/status", h.taskStatus).Bind(apis.SkipSuccessActivityLog()).BindFunc(h.countWaitAsStream)
	tasks.GET("/stream", h.streamTask).Bind(apis.SkipSuccessActivityLog()).BindFunc(h.countAsStream)
	tasks.POST("/cancel", h.cancelTask)
	g.POST("/tool-calls/{id}/decision", h.decideToolCall)
}

// addAISDKRoutes adds the routes under /api/ai-sdk, for all who have chats of their own.
func (h *handlers) addAISDKRoutes(g *routeGroup) {
	g.POST("", h.submitAISDK).BindFunc(h.countAsStream)
	g.GET("/{chat}/stream", h.resumeAISDK).BindFunc(h.countAsStream)
	g.GET("/{chat}/messages", h.listAISDKMessages)
	g.POST("/{chat}/stop", h.stopAISDK)
}

// addImportRoutes adds the routes under /api/chat for users and their keys.
func (h *handlers) addImportRoutes(g *routeGroup) {
	g.POST("/import", h.importUpload).Unbind(apis.DefaultBodyLimitMiddlewareId)
	g.GET("/import", h.importStatus)
}

// addAccountRoutes adds the routes under /api/chat for users alone.
func (h *handlers) addAccountRoutes(g *routeGroup) {
	g.POST("/account/email", h.changeEmail)
	g.POST("/account/sign-out", h.signOutEverywhere)
	g.POST("/bots/code", h.newBotLinkCode)
	g.DELETE("/bots/{service}/link", h.unlinkBot)

	g.POST("/keys", h.createKey)
	g.GET("/keys", h.listKeys).BindFunc(h.limitRead)
	g.DELETE("/keys/{id}", h.revokeKey)

	g.GET("/tool-accounts", h.listToolAccounts).BindFunc(h.limitRead)
	g.POST("/tool-accounts/{id}/connect", h.connectToolAccount)
	g.POST("/tool-accounts/callback", h.finishToolSignIn)
	g.DELETE("/tool-accounts/{id}", h.disconnectToolAccount)
}

// addOwnerRoutes adds the routes under /api/chat for owners and superusers.
func (h *handlers) addOwnerRoutes(g *routeGroup) {
	g.POST("/move-in", h.uploadMoveIn).Unbind(apis.DefaultBodyLimitMiddlewareId)
	g.GET("/move-in", h.moveInStatus).Bind(apis.SkipSuccessActivityLog())
	g.POST("/move-in/{id}/start", h.startMoveIn)
	g.DELETE("/move-in/{id}", h.stopMoveIn)
}

// addLinkRoutes adds the routes under /api/chat for users and superusers. They give out secret
// addresses, which a key does not get, since those would outlive it.
func (h *handlers) addLinkRoutes(g *routeGroup) {
	// These answer with a ticket for the GET.
	g.POST("/sessions/{id}/export", h.exportChat)
	g.POST("/export", h.exportAll)

	g.POST("/sessions/{id}/shares", h.createShare).BindFunc(h.auditChat)
	g.GET("/sessions/{id}/shares", h.listShares).BindFunc(h.auditChat, h.limitRead)
	g.GET("/sessions/{id}/shares/preview", h.previewShare).BindFunc(h.auditChat, h.limitRead)
	g.DELETE("/shares/{id}", h.revokeShare)
	g.POST("/feeds", h.createFeed)
	g.GET("/feeds", h.listFeeds).BindFunc(h.limitRead)
	g.DELETE("/feeds/{id}", h.revokeFeed)
}

// addSignedInRoutes adds the routes under /api/chat for users, their keys and superusers.
func (h *handlers) addSignedInRoutes(g *routeGroup) {
	g.GET("/boot", h.boot).BindFunc(h.limitRead)
	g.GET("/budgets", h.listBudgets).BindFunc(h.limitRead)
	g.GET("/usage", h.reportUsage).BindFunc(h.limitRead)
	g.POST("/sessions/batch", h.changeSessions)
	g.GET("/sessions/{id}/export", h.exportChat).Bind(httpx.AcceptTicket())
	g.GET("/export", h.exportAll).Bind(httpx.AcceptTicket())

	g.GET("/documents/search", h.searchDocuments)
	g.GET("/documents/status", h.countDocuments).Bind(apis.SkipSuccessActivityLog()).BindFunc(h.limitRead)

	g.POST("/sync", h.sync)
	g.GET("/sync", h.syncStatus)
	g.GET("/bots", h.listBots).Bind(apis.SkipSuccessActivityLog())

	g.POST("/visitors", h.admitVisitor)
	g.DELETE("/visitors/{id}", h.deleteVisitor)
}

// addAdminRoutes adds the routes under /api/chat for admins.
func (h *handlers) addAdminRoutes(g *routeGroup) {
	g.GET("/overview", h.overview).BindFunc(h.limitRead)
	g.GET("/audit", h.listAudit).BindFunc(h.limitRead)
	g.GET("/budgets/keys", h.listBudgetKeys).BindFunc(h.limitRead)
	g.GET("/backups/status", h.backupStatus).Bind(apis.SkipSuccessActivityLog())
	g.POST("/providers/check", h.checkProvider)
	g.GET("/pools", h.listPools).Bind(apis.SkipSuccessActivityLog())
	g.GET("/web-search", h.webSearchSettings)
	g.PUT("/web-search", h.chooseWebSearch)
	g.POST("/tool-servers/{id}/check", h.checkToolServer)
	g.GET("/documents/embedding", h.embeddingStatus).Bind(apis.SkipSuccessActivityLog())
	g.PATCH("/documents/embedding", h.chooseEmbedding)
	g.POST("/webhook-deliveries/{id}/resend", h.resendDelivery)

	g.POST("/invites", h.createInvite)
	g.GET("/invites", h.listInvites).BindFunc(h.limitRead)
	g.DELETE("/invites/{id}", h.revokeInvite)
	g.GET("/users/{id}/belongings", h.countBelongings).BindFunc(h.limitRead)

	g.GET("/agents/keys", h.listAgentKeys)
	g.POST("/agents/{id}/key", h.issueAgentKey)
	g.DELETE("/agents/{id}/key", h.revokeAgentKey)

	g.POST("/sessions/{id}/summarize", h.summarize).BindFunc(h.auditChat)
	g.GET("/insights", h.insightStatus)
	g.PATCH("/insights", h.configureInsights)
	g.POST("/insights/run", h.runInsights)
	g.POST("/insights/stop", h.stopInsights)
}
