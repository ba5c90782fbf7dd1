package openapi

import (
	"slices"

	"github.com/chatkeep/chatkeep/app/ingest"
	"github.com/chatkeep/chatkeep/app/keys"
)

func keyRoutes() section {
	return section{name: "Keys and visitors", page: "keys", operations: []operation{{
		route: "POST /api/chat/keys", id: "createKey", summary: "Make an API key, which is shown once", who: users,
		body:   object{"name": text, "agents?": list{text}, "expiresAt?": date(), "visitors?": boolean},
		answer: keys.Key{},
	}, {
		route: "GET /api/chat/keys", id: "listKeys", summary: "List your keys", who: users, answer: items(keys.Key{}),
	}, {
		route: "DELETE /api/chat/keys/{id}", id: "revokeKey", summary: "Revoke a key", who: users,
	}, {
		route: "POST /api/chat/visitors", id: "admitVisitor", summary: "Sign in one of a key's own end users",
		who: keysOnly, answer: keys.VisitorLogin{},
		body: object{"externalId": text, "name?": text, "instructions?": text, "ttl?": about(count(), "In seconds")},
	}, {
		route: "DELETE /api/chat/visitors/{id}", id: "deleteVisitor", summary: "Delete a visitor and their chats",
	}}}
}

func webhookRoutes() section {
	webhooks, deliveries := collection{"webhooks", admins}, collection{"webhook_deliveries", admins}
	secret := about(text, "`whsec_` and 24 to 64 bytes in base64. It cannot be read back")
	return section{name: "Webhooks", page: "webhooks", operations: slices.Concat([]operation{
		webhooks.create("Add a webhook", webhooks.fields("events", object{"url": address(), "secret": secret})),
		webhooks.update("Change a webhook", webhooks.fields("events?", object{"url?": address(), "secret?": secret})),
		webhooks.delete("Delete a webhook and its deliveries", nil),
		{
			route: "POST /api/chat/webhook-deliveries/{id}/resend", id: "resendDelivery", summary: "Send one again",
			who: admins, answer: deliveries.record,
		},
	}, webhooks.reads(), deliveries.reads())}
}

func outsideAgentRoutes() section {
	signal := named{"Signal", object{
		"sessionKey": text, "eventId": text, "role": oneOf("user", "assistant"),
		"ts": about(number, "In Unix milliseconds"), "text?": text, "preview?": text, "transient?": boolean,
	}}
	return section{name: "Outside agents", page: "outside-agents", operations: []operation{{
		route: "POST /api/chat/sync", id: "sync", summary: "Read transcripts now", answer: ingest.Result{},
	}, {
		route: "GET /api/chat/sync", id: "getSyncStatus", summary: "Read how syncing goes", answer: ingest.Status{},
	}, {
		route: "POST /api/chat/activity", id: "reportActivity", summary: "Report messages as they happen",
		who: outsideAgents, body: either{signal, list{signal}}, answer: object{"added": integer},
	}, {
		route: "GET /api/chat/agents/keys", id: "listAgentKeys", summary: "List the agents that have a key",
		who: admins, answer: items(ingest.Key{}),
	}, {
		route: "POST /api/chat/agents/{id}/key", id: "issueAgentKey", summary: "Issue or replace an agent's key",
		who: admins, answer: object{"key": text},
	}, {
		route: "DELETE /api/chat/agents/{id}/key", id: "revokeAgentKey", summary: "Revoke an agent's key", who: admins,
	}}}
}
