package openapi

import (
	"github.com/chatkeep/chatkeep/app/audit"
	"github.com/chatkeep/chatkeep/app/backup"
	"github.com/chatkeep/chatkeep/app/bots"
	"github.com/chatkeep/chatkeep/app/insight"
	"github.com/chatkeep/chatkeep/app/model"
	"github.com/chatkeep/chatkeep/app/pool"
)

func insightRoutes() section {
	return section{name: "Insights", page: "insights", operations: []operation{{
		route: "POST /api/chat/sessions/{id}/summarize", id: "summarize", summary: "Write a chat's insights now",
		who: admins, answer: record("sessions"),
	}, {
		route: "GET /api/chat/insights", id: "getInsightStatus", summary: "Read the settings and the backlog",
		who: admins, answer: insight.Status{},
	}, {
		route: "PATCH /api/chat/insights", id: "configureInsights", summary: "Turn them on or off, or choose an agent",
		who: admins, body: object{"enabled?": boolean, "agent?": text}, answer: insight.Status{},
	}, {
		route: "POST /api/chat/insights/run", id: "runInsights", summary: "Start a batch",
		who: admins, query: object{"retry?": boolean}, answer: insight.Status{},
	}, {
		route: "POST /api/chat/insights/stop", id: "stopInsights", summary: "Stop the batch",
		who: admins, answer: insight.Status{},
	}}}
}

func botRoutes() section {
	return section{name: "Bots", page: "bots", operations: []operation{{
		route: "GET /api/chat/bots", id: "listBots", summary: "Read how each bot is doing",
		answer: items(bots.Status{}),
	}, {
		route: "POST /api/chat/bots/code", id: "createBotLinkCode", summary: "Get a code that links your messenger",
		who: users, answer: bots.LinkCode{},
	}, {
		route: "DELETE /api/chat/bots/{service}/link", id: "unlinkBot", summary: "End your link", who: users,
	}}}
}

func serverRoutes() section {
	signedIn := named{"SignIn", object{"token": text, "record": record("users"), "meta?": anyObject}}
	providers := collection{"providers", admins}
	return section{name: "Server", page: "api", operations: []operation{{
		route: "POST /api/collections/users/auth-with-password", id: "signIn", summary: "Sign in",
		who: anyone, body: object{"identity": about(text, "An email"), "password": text}, answer: signedIn,
	}, {
		route: "GET /api/chat/setup", id: "getSetupStatus", summary: "Ask whether the server still has no owner",
		who: anyone, answer: object{"required": boolean},
	}, {
		route: "POST /api/chat/setup", id: "completeSetup", summary: "Make the owner",
		who: anyone, body: object{"token": text, "email": text, "password": text, "name?": text}, answer: signedIn,
	}, {
		route: "POST /api/chat/account/email", id: "changeEmail", summary: "Change your email, as an owner",
		who: admins, body: object{"email": text, "password": text}, answer: signedIn,
	}, {
		route: "POST /api/chat/providers/check", id: "checkProvider", summary: "Try a provider, and list its models",
		who: admins, answer: object{"models": []model.Info{}},
		body: providers.fields("id? api? preset? key? pool?",
			object{"url?": address(), "headers?": map[string]string{}}),
	}, {
		route: "GET /api/chat/pools", id: "listPools", summary: "List the pools, with their workers and queues",
		who: admins, answer: pool.Status{},
	}, {
		route: "GET /api/chat/audit", id: "listAuditLog", summary: "Read who read others' chats, or changed the set-up",
		who: admins, answer: audit.Page{},
		query: object{"user?": text, "kind?": oneOf("any", "reads", "changes"), "page?": count(), "perPage?": count()},
	}, {
		route: "GET /api/chat/backups/status", id: "getBackupStatus", summary: "Read how scheduled backups go",
		who: admins, answer: backup.Report{},
	}, {
		route: "GET /metrics", id: "getMetrics", summary: "Read the metrics",
		who: scrapers, answer: media{"text/plain": text},
	}, {
		route: "GET /openapi.json", id: "getOpenAPI", summary: "Read this document", who: anyone, answer: anyObject,
	}}}
}
