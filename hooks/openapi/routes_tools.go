package openapi

import (
	"slices"

	"github.com/chatkeep/chatkeep/app/document"
	"github.com/chatkeep/chatkeep/app/tool/mcp"
	"github.com/chatkeep/chatkeep/app/tool/web"
)

func toolRoutes() section {
	return section{name: "Tools", page: "tools", operations: []operation{{
		route: "POST /api/chat/tool-servers/{id}/check", id: "checkToolServer", summary: "List a server's tools now",
		who: admins, answer: record("tool_servers"),
	}, {
		route: "GET /api/chat/tool-accounts", id: "listToolAccounts", summary: "List the servers that have a sign-in",
		who: users, answer: items(mcp.Account{}),
	}, {
		route: "POST /api/chat/tool-accounts/{id}/connect", id: "connectToolAccount", summary: "Start a sign-in",
		who: users, answer: object{"url": text},
	}, {
		route: "POST /api/chat/tool-accounts/callback", id: "finishToolSignIn", summary: "Finish a sign-in",
		who: users, body: object{"state": text, "code": text, "iss?": text}, answer: mcp.Account{},
	}, {
		route: "DELETE /api/chat/tool-accounts/{id}", id: "disconnectToolAccount", summary: "Forget a sign-in",
		who: users,
	}, {
		route: "GET /api/chat/web-search", id: "getWebSearch", summary: "Read which service searches the web",
		who: admins, answer: web.Settings{},
	}, {
		route: "PUT /api/chat/web-search", id: "chooseWebSearch", summary: "Choose the service that searches the web",
		who: admins, answer: web.Settings{},
		body: object{"service": oneOf("", "searxng", "brave"), "url?": address(), "key?": text},
	}}}
}

func documentRoutes() section {
	documents := collection{"documents", usersAndKeys}
	library := object{"workspace?": text, "agent?": text}
	return section{name: "Documents", page: "documents", operations: slices.Concat([]operation{
		documents.create("Add a file to a library", media{asForm: library.with(object{"file": file()})}),
		documents.update("Replace a document's file", media{asForm: object{"file": file()}}),
		documents.delete("Delete a document", nil),
		{
			route: "GET /api/chat/documents/search", id: "searchDocuments", summary: "Find the best passages",
			query:  library.with(object{"q": text, "limit?": count()}),
			answer: items(object{"document": text, "name": text, "page": integer, "text": text}),
		}, {
			route: "GET /api/chat/documents/status", id: "countDocuments", summary: "Count documents by their status",
			query: library, answer: document.Counts{},
		}, {
			route: "GET /api/chat/documents/embedding", id: "getEmbedding", summary: "Read how embedding goes",
			who: admins, answer: document.EmbeddingStatus{},
		}, {
			route: "PATCH /api/chat/documents/embedding", id: "chooseEmbedding", summary: "Choose the embedding model",
			who: admins, body: document.EmbeddingChoice{}, answer: document.EmbeddingStatus{},
		},
	}, documents.reads())}
}
