package builtin

import (
	"strings"
	"testing"

	h "github.com/chatkeep/chatkeep/tests/harness"
)

func TestHistoryIsOnesOwnEvenForAnAdmin(t *testing.T) {
	t.Parallel()
	server, model := start(t)
	admin, member := server.Admin(), server.Member()
	model.On("My boat is called Petrel", h.Reply{Text: "A fine name."})
	own := admin.Ask("", "My boat is called Petrel")
	foreign := member.Ask("", "My boat is called Skua")

	status := ask(admin, model, "What is my boat called?",
		use("history__search", h.Fields{"query": "boat"}),
		use("history__read", h.Fields{"chat": own.Session, "message": own.Message}),
		use("history__read", h.Fields{"chat": foreign.Session}),
		use("history__read", h.Fields{"chat": own.Session, "message": foreign.Message}),
	)
	wantIn(t, strings.Join(status.Strs("toolCalls.#.status"), " "), "done done failed failed")
	wantIn(t, status.Str("toolCalls.0.result"), "Petrel", own.Session, own.Message)
	wantIn(t, status.Str("toolCalls.1.result"), "Petrel", "A fine name.")
	if strings.Contains(status.Body, "Skua") || strings.Contains(status.Str("toolCalls.0.result"), "What is my") {
		t.Errorf("the tool has seen another's chat, or this one: %s", status.Body)
	}
}
