package openapi

import (
	"slices"

	"github.com/chatkeep/chatkeep/app/keys"
	"github.com/chatkeep/chatkeep/app/usage"
)

func usageRoutes() section {
	groups, budgets := collection{"groups", admins}, collection{"budgets", admins}
	const budgetFields = "user? group? key? pooled? tokens? cost?"
	day := about(text, "A date such as `2026-01-31`, or a time")
	total := named{"UsageTotal", object{
		"id": text, "name": text, "calls": integer, "estimatedCalls": integer,
		"inputTokens": integer, "cachedInputTokens": integer, "outputTokens": integer, "cost": number,
	}}
	return section{name: "Usage", page: "usage", operations: slices.Concat([]operation{{
		route: "GET /api/chat/usage", id: "getUsage", summary: "Sum your calls to models, or as an admin everyone's",
		query: object{
			"from?": day, "to?": day, "tz?": text, "user?": text, "format?": oneOf("json", "csv"),
			"by?": oneOf(usage.ByUser, usage.ByAgent, usage.ByKey, usage.ByDay),
		},
		answer: media{asJSON: items(total), "text/csv": text},
	}, {
		route: "GET /api/chat/budgets", id: "listBudgetStatuses", summary: "Read how far your budgets are used",
		query: object{"scope?": oneOf("mine", "all")}, answer: items(usage.Status{}),
	}, {
		route: "GET /api/chat/budgets/keys", id: "listKeyNames", summary: "List the keys that can have a budget",
		who: admins, answer: items(keys.Name{}),
	},
		groups.create("Add a group", groups.fields("name members?", nil)),
		groups.update("Change a group", groups.fields("name? members?", nil)),
		groups.delete("Delete a group", nil),
		budgets.create("Add a budget", budgets.fields(budgetFields+" period", nil)),
		budgets.update("Change a budget", budgets.fields(budgetFields+" period?", nil)),
		budgets.delete("Delete a budget", nil),
	}, groups.reads(), budgets.reads())}
}
