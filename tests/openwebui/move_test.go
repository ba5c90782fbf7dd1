//go:build openwebui

// Package openwebui_test moves a real Open WebUI in. Run it with make test-open-webui.
package openwebui_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	h "github.com/chatkeep/chatkeep/tests/harness"
)

func TestARealOpenWebUIMovesIn(t *testing.T) {
	model := h.NewModel(t)
	there := fill(t, model)
	server := h.Start(t)
	moveIn := func() string {
		report, err := server.Run("import", there.Dir+"/webui.db", "--everyone") // while Open WebUI runs
		if err != nil {
			t.Fatal(err, report)
		}
		t.Log("\n" + report)
		return strings.Join(strings.Fields(report), " ")
	}
	mentions(t, moveIn(), "People 4 0 0", "Chats 2 0 0", "notes (1)", "memories (1)", "links to shared chats (1)")

	here := map[string]*h.Client{}
	for _, old := range []*h.Client{there.root, there.ann, there.bo} {
		user := server.SignInWith(old.Email, passwordOf(old.Email))
		here[old.ID] = user
		models := slices.DeleteFunc(old.Get("/api/models").OK().Strs("data.#.name"),
			func(name string) bool { return name == "Arena Model" })
		same(t, old.Email+"'s agents", user.List("agents", "").OK().Strs("items.#.name"), models)
		same(t, old.Email+"'s prompts", user.List("prompts", "").OK().Strs("items.#.command"),
			old.Get("/api/v1/prompts/").OK().Strs("#.command"))
		checkChats(t, old, user)
	}
	login := h.Fields{"identity": "pat@example.com", "password": passwordOf("pat@example.com")}
	server.Guest().Post("/api/collections/users/auth-with-password", login).Want(403)

	ann := here[there.ann.ID]
	same(t, "Ann's folders", ann.List("folders", "").Strs("items.#.name"), []string{"Home / Flat"})
	question := ann.List("messages", `content = "Is this lease fair?"`).OK().At("items.0")
	same(t, "Ann's files", question.Strs("data.fileNames"), []string{"lease.txt", "door.png"})
	same(t, "the lease", []string{ann.Attachment(question)}, []string{lease})

	ann.AwaitDocument(ann.List("documents", "").OK().Str("items.0.id"))
	ann.Ask(question.Str("session"), "When are holidays booked?")
	calls := model.Calls()
	mentions(t, calls[len(calls)-1].Raw, "You advise Ann on law.", `"temperature":0.25`, "And the notice?", handbook)

	there.say(there.bo, "", "poet", h.Fields{"id": "q1", "content": "One more"})
	mentions(t, moveIn(), "People 0 4 0", "Agents 0 4 0", "Chats 1 2 0")
	checkChats(t, there.bo, here[there.bo.ID])

	export := h.File{Field: "file", Name: "all.json", Data: []byte(there.root.Get("/api/v1/chats/all/db").OK().Body)}
	refusal := here[there.root.ID].Post("/api/chat/import", h.Form{Files: []h.File{export}}).Want(400)
	mentions(t, refusal.Body, "several people")
}

// checkChats compares each of a user's messages, with its chat and its parent, as the two APIs give them.
func checkChats(t *testing.T, there, here *h.Client) {
	var want, got []string
	for line := range strings.Lines(there.Get("/api/v1/chats/all").OK().Body) {
		for _, chat := range gjson.Parse(line).Array() {
			history := chat.Get("chat.history")
			messages := history.Get("messages").Map()
			for id, m := range messages {
				parent := messages[m.Get("parentId").Str].Get("content").Str
				want = append(want, describe(chat, parent, m, id == history.Get("currentId").Str))
			}
		}
	}
	for _, chat := range here.List("sessions", `owner = "`+here.ID+`"`).OK().Get("items").Array() {
		messages := here.List("messages", `session = "`+chat.Get("id").Str+`"`).OK().Get("items")
		for _, m := range messages.Array() {
			parent := messages.Get(`#(id=="` + m.Get("parent").Str + `").content`).Str
			got = append(got, describe(chat, parent, m, m.Get("id").Str == chat.Get("head").Str))
		}
	}
	same(t, there.Email+"'s messages", got, want)
	t.Logf("%s has the same %d messages", there.Email, len(want))
}

func describe(chat gjson.Result, parent string, message gjson.Result, isHead bool) string {
	parts := []string{chat.Get("title").Str, chat.Get("pinned").String(), parent}
	parts = append(parts, message.Get("role").Str, message.Get("content").Str)
	if isHead {
		parts = append(parts, "head")
	}
	return strings.Join(parts, " | ")
}

// same compares lists in any order.
func same(t *testing.T, what string, got, want []string) {
	t.Helper()
	if !slices.Equal(slices.Sorted(slices.Values(got)), slices.Sorted(slices.Values(want))) {
		t.Errorf("%s: got %q, want %q", what, got, want)
	}
}

func mentions(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%q is not in %s", part, text)
		}
	}
}
