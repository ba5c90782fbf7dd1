package imports_test

import (
	"net/http"
	"strings"
	"testing"

	"github.com/chatkeep/chatkeep/tests/harness"
)

func TestAChatWhoseAgentIsMissingWaitsForAChoice(t *testing.T) {
	t.Parallel()
	model := harness.NewModel(t)
	ann := harness.Start(t, model.Env()).Member()
	for title, agent := range map[string]fields{"Elsewhere": {"slug": "local"}, "Deleted": {}} {
		upload(ann, list(fields{
			"format": "chatkeep", "version": 1, "session": fields{"id": title, "title": title, "agent": agent},
			"messages": []fields{{"id": "a", "role": "user", "content": "Private"}},
		})).OK()
		chat := session(t, ann, title)
		harness.Equal(t, "agent", chat.Str("agent"), "")
		ann.Create("messages", fields{"session": chat.Str("id"), "content": "More"}).Want(http.StatusBadRequest)
	}
	harness.Equal(t, "model calls", len(model.Calls()), 0)
}

func TestWhatAReplyLeftOutMovesWithIt(t *testing.T) {
	t.Parallel()
	ann := harness.Start(t).Member()
	upload(ann, list(fields{
		"format": "chatkeep", "version": 1, "session": fields{"id": "c", "title": "Long"},
		"messages": []fields{
			{"id": "a", "role": "user", "content": "Much"},
			{"id": "b", "parent": "a", "role": "assistant", "content": "Little", "leftOut": []fields{
				{"reason": "too_long", "message": "a"}, {"reason": "max_tokens", "maxTokens": 256},
			}},
		},
	})).OK()
	export := ann.Get("/api/chat/sessions/" + session(t, ann, "Long").Str("id") + "/export").OK()
	harness.Equal(t, "left out", export.Str("messages.1.leftOut"),
		`[{"reason":"too_long","message":"`+export.Str("messages.0.id")+`"},{"reason":"max_tokens","maxTokens":256}]`)
}

func TestAMovedChatStillKnowsItsSource(t *testing.T) {
	t.Parallel()
	server := harness.Start(t)
	user, source := server.Member(), list(gptChat("c", "Moved", "1", "2"))
	upload(user, source).OK()
	files := []string{source}
	for range 2 { // another user stands in for another server
		export := user.Get("/api/chat/export").OK().Body
		user = server.Member()
		upload(user, export).OK()
		files = append(files, export)
	}
	for _, file := range files {
		harness.Equal(t, "a repeat", counts(upload(user, file)), "1 found: 0 imported, 0 updated, 1 unchanged, 0 skipped; 0 messages")
	}
	grown := list(gptChat("c", "Moved", "1", "2", "3"), gptChat("c b", "Other", "1"))
	harness.Equal(t, "report", counts(upload(user, grown)), "2 found: 1 imported, 1 updated, 0 unchanged, 0 skipped; 2 messages")
	harness.Equal(t, "the chat", branch(user, session(t, user, "Moved").Str("id")), "1 | 2 | 3")
}

func TestASkippedChatWithAFileLeavesNothing(t *testing.T) {
	t.Parallel()
	ann := harness.Start(t).Member()
	chat := list(fields{
		"format": "chatkeep", "version": 1, "session": fields{"id": "c", "title": "Skipped"},
		"messages": []fields{{
			"id": "a", "role": "user", "files": []fields{{"name": "cat.png", "path": "cat.png"}},
		}, {
			"id": "b", "parent": "a", "role": "assistant", "data": strings.Repeat("x", 20<<20),
		}},
	})
	harness.Equal(t, "report", counts(upload(ann, zipped("conversations.json", chat, "cat.png", picture))),
		"1 found: 0 imported, 0 updated, 0 unchanged, 1 skipped; 0 messages")
	harness.Equal(t, "chats", ann.List("sessions", "").Num("totalItems"), 0)
}
