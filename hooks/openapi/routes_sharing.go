package openapi

import (
	"github.com/chatkeep/chatkeep/app/importer"
	"github.com/chatkeep/chatkeep/app/movein"
	"github.com/chatkeep/chatkeep/app/share"
)

func sharingRoutes() section {
	return section{name: "Sharing", page: "sharing", operations: []operation{{
		route: "POST /api/chat/sessions/{id}/shares", id: "createShare", summary: "Make a link to a branch",
		who: users, body: object{"id?": chosenID(), "head?": text, "title?": text}, answer: share.Link{},
	}, {
		route: "GET /api/chat/sessions/{id}/shares", id: "listShares", summary: "List a chat's links",
		who: users, answer: items(share.Link{}),
	}, {
		route: "GET /api/chat/sessions/{id}/shares/preview", id: "previewShare", summary: "See what a link would show",
		who: users, query: object{"head?": text}, answer: share.Preview{},
	}, {
		route: "DELETE /api/chat/shares/{id}", id: "revokeShare", summary: "Revoke a link", who: users,
	}, {
		route: "GET /share/{secret}", id: "getSharedChat", summary: "Read a shared chat",
		who: anyone, answer: media{"text/html": text}, notFound: media{"text/html": text},
	}, {
		route: "POST /api/chat/feeds", id: "createFeed", summary: "Make a feed of chats",
		who: users, answer: share.Feed{},
		body: object{"id?": chosenID(), "name": text, "filter?": about(text, "The query string of a list of chats")},
	}, {
		route: "GET /api/chat/feeds", id: "listFeeds", summary: "List your feeds",
		who: users, answer: items(share.Feed{}),
	}, {
		route: "DELETE /api/chat/feeds/{id}", id: "revokeFeed", summary: "Revoke a feed", who: users,
	}, {
		route: "GET /feeds/{secret}", id: "getFeed", summary: "Read a feed", who: anyone,
		answer: media{"application/atom+xml": text, "application/rss+xml": text, "application/feed+json": anyObject},
	}}}
}

func exportRoutes() section {
	view := object{"format?": oneOf("json", "markdown", "md", "csv", "html"), "head?": text, "tools?": boolean}
	ticket := object{"url": about(text, "A path that needs no login for a minute")}
	person := object{"owner?": about(text, "For admins: the id of the user whose zip it is")}
	return section{name: "Export", page: "export", operations: []operation{{
		route: "GET /api/chat/sessions/{id}/export", id: "exportChat", summary: "Download a chat", query: view,
		answer: media{asJSON: anyObject, "text/markdown": text, "text/csv": text, "text/html": text},
	}, {
		route: "POST /api/chat/sessions/{id}/export", id: "linkToChatExport", summary: "Get a link to that download",
		who: users, query: view, answer: ticket,
	}, {
		route: "GET /api/chat/export", id: "exportAll", summary: "Download all your chats and documents",
		query: person, answer: media{"application/zip": file()},
	}, {
		route: "POST /api/chat/export", id: "linkToFullExport", summary: "Get a link to that download",
		who: users, query: person, answer: ticket,
	}}}
}

func importRoutes() section {
	return section{name: "Import", page: "import", operations: []operation{{
		route: "POST /api/chat/import", id: "importChats", summary: "Import an app's export",
		query: object{"workspace?": text}, body: media{asForm: object{"file": file()}}, answer: importer.Report{},
	}, {
		route: "GET /api/chat/import", id: "getImportStatus", summary: "Read how your latest import goes",
		answer: importer.Status{},
	}}}
}

func moveInRoutes() section {
	return section{name: "Moving in", page: "move-in", operations: []operation{{
		route: "POST /api/chat/move-in", id: "uploadMoveIn", summary: "Upload an Open WebUI's data for a dry run",
		who: owners, query: object{"account?": about(text, "THERE=HERE, two emails of one person. It can be repeated")},
		body: media{asForm: object{"file": file()}}, answer: movein.Status{},
	}, {
		route: "GET /api/chat/move-in", id: "getMoveIn", summary: "Read how the latest move goes",
		who: owners, answer: movein.Status{},
	}, {
		route: "POST /api/chat/move-in/{id}/start", id: "startMoveIn", summary: "Move an upload in, after its dry run",
		who: owners, answer: movein.Status{},
	}, {
		route: "DELETE /api/chat/move-in/{id}", id: "stopMoveIn", summary: "Stop a move, and delete its upload",
		who: owners,
	}}}
}
