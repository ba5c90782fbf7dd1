package openapi

import "slices"

// collection makes the operations of PocketBase's API for one collection.
type collection struct {
	record
	who callers
}

func (c collection) path() string { return "/api/collections/" + string(c.record) + "/records" }

// fields is the shape of a request's body. See writable.
func (c collection) fields(names string, more object) shape { return writable{c.record, names, more} }

func (c collection) reads() []operation {
	query := object{
		"page?": count(), "perPage?": count(), "skipTotal?": boolean,
		"filter?": about(text, "In PocketBase's syntax, such as `created > '2026-01-31'`"),
		"sort?":   about(text, "Such as `-created`"),
	}
	page := object{
		"items": list{c.record}, "page": integer, "perPage": integer, "totalItems": integer, "totalPages": integer,
	}
	return []operation{{
		route: "GET " + c.path(), id: "list" + c.typeName() + "Records", summary: "List " + string(c.record),
		who: c.who, query: query, answer: page,
	}, {
		route: "GET " + c.path() + "/{id}", id: "get" + c.typeName(), summary: "Read a record of " + string(c.record),
		who: c.who, answer: c.record,
	}}
}

func (c collection) create(summary string, body shape) operation {
	return operation{
		route: "POST " + c.path(), id: "create" + c.typeName(), summary: summary,
		who: c.who, body: body, answer: c.record,
	}
}

func (c collection) update(summary string, body shape) operation {
	return operation{
		route: "PATCH " + c.path() + "/{id}", id: "update" + c.typeName(), summary: summary,
		who: c.who, body: body, answer: c.record,
	}
}

func (c collection) delete(summary string, query object) operation {
	return operation{
		route: "DELETE " + c.path() + "/{id}", id: "delete" + c.typeName(), summary: summary,
		who: c.who, query: query,
	}
}

func recordRoutes() section {
	sessions, messages := collection{"sessions", anyLogin}, collection{"messages", anyLogin}
	tasks, feedback := collection{"tasks", anyLogin}, collection{"feedback", anyLogin}
	workspaces, agents := collection{"workspaces", usersAndKeys}, collection{"agents", usersAndKeys}
	folders := collection{"folders", usersAndKeys}
	ownAgents, ownPrompts := collection{"agents", users}, collection{"prompts", users}
	tools := object{"tools?": list{text}}

	const chatFields = "title? workspace? folder? agent? quick? pinned? archived? toolsOff? unlisted?"
	const promptFields = "content? session? parent? replaces? agent?"
	id, metadata := object{"id?": chosenID()}, object{"metadata?": anyObject}

	return section{name: "Records", page: "api", operations: slices.Concat(
		[]operation{
			sessions.create("Start a chat", sessions.fields(chatFields+" origin? workflow?",
				id.with(metadata).with(object{"channel?": oneOf("web", "api")}))),
			sessions.update("Change a chat, or switch its branch", sessions.fields(chatFields+" head?", metadata)),
			sessions.delete("Delete a chat", object{"unlessUsedAfter?": date()}),
			messages.create("Send or edit a message, which starts a reply", media{
				asJSON: messages.fields(promptFields, id),
				asForm: messages.fields(promptFields, id.with(object{"files?": list{file()}})),
			}),
			tasks.create("Regenerate or continue a reply", tasks.fields("prompt? continues? agent?", id)),
			feedback.create("Rate a message", feedback.fields("message comment?",
				object{"rating": noted{integer, "enum", []int{1, -1}}})),
			feedback.delete("Take a rating back", nil),
			workspaces.create("Add a workspace", workspaces.fields("name instructions?", nil)),
			workspaces.update("Change a workspace", workspaces.fields("name? instructions?", nil)),
			workspaces.delete("Delete a workspace", nil),
			folders.create("Add a folder", folders.fields("name workspace?", id)),
			folders.update("Rename a folder", folders.fields("name?", nil)),
			folders.delete("Delete a folder, and keep its chats", nil),
			ownAgents.create("Add an agent of your own", ownAgents.fields("name base instructions?", id.with(tools))),
			ownAgents.update("Change an agent of your own", ownAgents.fields("name? base? instructions?", tools)),
			ownAgents.delete("Delete an agent of your own", nil),
			ownPrompts.create("Save a prompt", ownPrompts.fields("command content title? everyone? groups?", id)),
			ownPrompts.update("Change a prompt", ownPrompts.fields("command? content? title? everyone? groups?", nil)),
			ownPrompts.delete("Delete a prompt", nil),
		},
		sessions.reads(), messages.reads(), tasks.reads(), feedback.reads(), workspaces.reads(), agents.reads(),
		folders.reads(), collection{"tool_calls", anyLogin}.reads(),
		collection{"prompts", usersAndKeys}.reads(),
	)}
}
