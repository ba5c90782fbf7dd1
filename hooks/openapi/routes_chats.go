package openapi

import (
	"github.com/chatkeep/chatkeep/app/aisdk"
	"github.com/chatkeep/chatkeep/app/chat"
	"github.com/chatkeep/chatkeep/app/reply"
	"github.com/chatkeep/chatkeep/app/review"
	"github.com/chatkeep/chatkeep/app/usage"
)

// chatFilters are the parameters that select chats.
func chatFilters() object {
	flagOrAny := oneOf("true", "false", "any")
	day := about(text, "A date such as `2026-01-31` or `2026-01-31T12:00:00Z`")
	return object{
		"scope?": oneOf("mine", "all"), "owner?": text, "workspace?": text, "agent?": text, "channel?": text,
		"folder?": text, "key?": text, "externalUser?": text, "internal?": boolean,
		"archived?": flagOrAny, "quick?": flagOrAny, "pinned?": flagOrAny, "unlisted?": flagOrAny,
		"rating?": oneOf("any", "1", "-1"), "reply?": oneOf("any", "failed", "recovered"),
		"sentiment?": oneOf("any", "positive", "neutral", "negative", "mixed"), "resolved?": flagOrAny, "topic?": text,
		"from?": day, "to?": day, "tz?": about(text, "A time zone such as `Europe/Berlin`"),
	}
}

func chatRoutes() section {
	listing := chatFilters().with(object{
		"replyAgent?": text, "replyFrom?": text, "replyTo?": text, "page?": count(), "perPage?": count(),
	})
	return section{name: "Chats", page: "review", operations: []operation{{
		route: "GET /api/chat/boot", id: "boot", summary: "Read all that a first screen needs",
		query: object{"workspace?": text, "session?": text, "openFolders?": about(text, "Ids, with commas between")},
		answer: object{
			"user": record("users"), "workspaces": list{record("workspaces")}, "workspace": record("workspaces"),
			"agents": list{record("agents")}, "sessions": list{record("sessions")}, "tasks": list{record("tasks")},
			"quickChats": list{record("sessions")}, "transcript": either{chat.Transcript{}, null},
			"budgets": []usage.Status{},
			"folders": []review.FolderName{}, "moreSessions": list{record("sessions")},
			"adminsReadChats": boolean, "retentionSeconds": number,
		},
	}, {
		route: "POST /api/chat/sessions/batch", id: "changeChats", summary: "Move, archive or delete many chats",
		body: object{"changes": []chat.Change{}}, answer: chat.BatchResult{},
	}, {
		route: "GET /api/chat/sessions", id: "listChats", who: anyLogin,
		summary: "List chats, newest activity first; metadata.<key>=<value> filters them too",
		query:   listing.with(object{"q?": text}), answer: review.SessionPage{},
	}, {
		route: "GET /api/chat/sessions/{id}/transcript", id: "getTranscript", summary: "Read a page of a branch",
		who:    anyLogin,
		query:  object{"limit?": count(), "before?": text, "after?": text, "around?": text, "tools?": boolean},
		answer: chat.Transcript{},
	}, {
		route: "GET /api/chat/search", id: "searchChats", summary: "Search messages",
		who: anyLogin, query: listing.with(object{"q": text}), answer: review.HitPage{},
	}, {
		route: "GET /api/chat/overview", id: "getOverview", summary: "Sum up a period",
		who: admins, query: chatFilters(), answer: review.Overview{},
	}}}
}

func taskRoutes() section {
	progress := either{reply.Progress{}, object{"status": oneOf(reply.Unknown)}}
	return section{name: "Replies", page: "api", operations: []operation{{
		route: "GET /api/chat/tasks/{id}/status", id: "getReplyStatus", summary: "Read a reply so far",
		who: anyLogin, answer: progress,
		query: object{"wait?": about(noted{number, "minimum", 0}, "Seconds to wait for its end, at most 240")},
	}, {
		route: "GET /api/chat/tasks/{id}/stream", id: "streamReply", summary: "Follow a reply",
		who: anyLogin, headers: object{"Last-Event-ID?": about(text, "The id of the event to go on after")},
		answer: media{asEvents: events("JSON whose `type` is snapshot, delta, tool, notice or done")},
	}, {
		route: "POST /api/chat/tasks/{id}/cancel", id: "cancelReply", summary: "Stop a reply",
		who: anyLogin, answer: progress,
	}, {
		route: "POST /api/chat/tool-calls/{id}/decision", id: "decideToolCall", summary: "Approve or deny a tool call",
		who: anyLogin, body: object{"approve": boolean, "reason?": text, "remember?": boolean},
		answer: record("tool_calls"),
	}}}
}

func aiSDKRoutes() section {
	stream := media{asEvents: events("The AI SDK's stream of UI messages")}
	return section{name: "AI SDK", page: "developers", operations: []operation{{
		route: "POST /api/ai-sdk", id: "submitUIMessage", summary: "Send, edit, regenerate or answer approvals",
		who: anyLogin, answer: stream,
		body: object{
			"id": text, "messages?": []aisdk.Message{}, "message?": aisdk.Message{}, "messageId?": text,
			"trigger?": oneOf("submit-message", "regenerate-message"), "agent?": text, "remember?": boolean,
		},
	}, {
		route: "GET /api/ai-sdk/{chat}/messages", id: "listUIMessages", summary: "Read the current branch",
		who: anyLogin, answer: []aisdk.Message{},
	}, {
		route: "GET /api/ai-sdk/{chat}/stream", id: "resumeUIMessage", summary: "Follow the latest reply",
		who: anyLogin, answer: stream, mayBeEmpty: true,
	}, {
		route: "POST /api/ai-sdk/{chat}/stop", id: "stopUIMessage", summary: "Stop a chat's replies, or one",
		who: anyLogin, query: object{"messageId?": text}, answer: object{"stopped": integer},
	}}}
}
