package tests

import (
	"strings"
	"testing"

	h "github.com/chatkeep/chatkeep/tests/harness"
)

// addAgent makes the model the default agent as an admin would, and returns the provider's id.
func addAgent(admin *h.Client, model *h.Model, provider h.Fields) string {
	provider["name"], provider["url"] = "Stand-in", model.URL
	id := admin.Create("providers", provider).OK().Str("id")
	admin.Create("agents", h.Fields{"name": "Helper", "provider": id, "model": h.ModelName, "default": true}).OK()
	return id
}

func TestFirstAgentReplacesTheGuide(t *testing.T) {
	server, model, ann := startChat(t, h.Env{"CHATKEEP_MODEL": "", "CHATKEEP_MODEL_URL": ""})
	agents := func() string { return ann.Get("/api/chat/boot").OK().Str("agents.#.[guide,default]") }
	h.Equal(t, "agents at first", agents(), "[[true,true]]")
	chat := ann.Create("sessions", nil).OK().Str("id")

	provider := addAgent(server.Admin(), model, h.Fields{})
	h.Equal(t, "agents", agents(), "[[false,true]]")
	wantReply(t, ann, ann.Send(chat, "Hello").Task, "completed", "You said: Hello")

	server.Owner().Delete("providers", provider).OK()
	h.Equal(t, "agents without a provider", agents(), "[[true,true]]")
	h.Equal(t, "the chat", ann.Transcript(chat).Num("items.#"), 2)
}

func TestAdminsKeyIsStoredAndUsed(t *testing.T) {
	server, model, ann := startChat(t)
	admin := server.Admin()
	provider := addAgent(admin, model, h.Fields{"api": "anthropic", "key": "sk-ant-api-1", "headers": h.Fields{"X-Team": "blue"}})
	wantHeaders := func(prompt string, want ...string) {
		t.Helper()
		ann.Ask("", prompt)
		header := model.AwaitCall(prompt, 1).Header
		h.Equal(t, prompt, []string{header.Get("X-Api-Key"), header.Get("Authorization"), header.Get("Anthropic-Beta"), header.Get("X-Team")}, want)
	}
	wantHeaders("a key", "sk-ant-api-1", "", "", "blue")

	h.Equal(t, "hasKey", admin.Update("providers", provider, h.Fields{"name": "Renamed", "key": ""}).OK().Str("hasKey"), "true")
	wantHeaders("the key kept", "sk-ant-api-1", "", "", "blue")

	admin.Update("providers", provider, h.Fields{"key": "sk-ant-oat-2"}).OK()
	wantHeaders("a token", "", "Bearer sk-ant-oat-2", "oauth-2025-04-20", "blue")

	h.Equal(t, "hasKey", admin.Update("providers", provider, h.Fields{"clearKey": true}).OK().Str("hasKey"), "false")
	wantHeaders("no key", "", "", "", "blue")
}

func TestKeysAppearInNoAnswerOrLog(t *testing.T) {
	const key = "sk-never-show-this"
	server, model, ann := startChat(t, h.Env{"CHATKEEP_MODEL_KEY": key})
	owner, root := server.Owner(), server.Superuser()
	feeds := []*h.Realtime{owner.Realtime("providers/*", "chat/all"), root.Realtime("providers/*")}
	model.On("Hello", h.Reply{Status: 500, Error: "Cannot look up " + key}, h.Reply{Status: 401, Error: "Wrong key: " + key})
	sent := ann.Send("", "Hello")
	provider := owner.List("providers", "").Str("items.0.id")

	var shown []string
	for _, res := range []h.Response{
		ann.Get("/api/chat/tasks/" + sent.Task + "/stream"), ann.Wait(sent.Task), ann.Transcript(sent.Session), ann.List("tasks", ""),
		owner.Create("providers", h.Fields{"name": "Second", "url": model.URL, "key": key}).OK(),
		owner.Create("providers", h.Fields{"name": "Broken", "url": "nowhere", "key": key}).Want(400),
		owner.Update("providers", provider, h.Fields{"key": key, "name": "Renamed"}).OK(),
		owner.Get(h.Records("providers") + "?fields=*,key").OK(), root.List("providers", "").OK(),
		owner.Get(h.Records("agents") + "?expand=provider").OK(), root.Get(h.Records("agents") + "?expand=provider").OK(),
		owner.Get("/api/chat/boot").OK(),
		owner.Post("/api/chat/providers/check", h.Fields{"id": provider, "url": model.URL + "/wrong"}).Want(400),
	} {
		shown = append(shown, res.Body)
	}
	h.Equal(t, "key sent", model.AwaitCall("Hello", 1).Header.Get("Authorization"), "Bearer "+key)
	h.Equal(t, "providers found by key", owner.List("providers", `key ~ "sk-never%"`).Num("totalItems"), 0)
	for _, feed := range feeds {
		feed.Await("providers/*", map[string]string{"record.name": "Renamed"})
		for _, event := range append(feed.Events("providers/*"), feed.Events("chat/all")...) {
			shown = append(shown, event.Raw)
		}
	}

	server.Stop() // which flushes the log
	server.Start()
	logs := root.Get("/api/logs?perPage=1000").OK()
	if logs.Num("totalItems") == 0 {
		t.Error("there is no log to look at")
	}
	for _, text := range append(shown, logs.Body, server.Output()) {
		if strings.Contains(text, key) {
			t.Errorf("the key is in %s", text)
		}
	}
}

func TestProviderCheck(t *testing.T) {
	server, model, _ := startChat(t)
	check := func(provider h.Fields) h.Response { return server.Owner().Post("/api/chat/providers/check", provider) }
	for _, api := range []string{"openai", "anthropic"} {
		h.Equal(t, "models", check(h.Fields{"api": api, "url": model.URL}).OK().Strs("models.#.id"), []string{h.ModelName})
	}
	for address, cause := range map[string]string{"http://" + h.FreeAddress(t): "unreachable", model.URL + "/wrong": "404", "nowhere": "http://"} {
		if res := check(h.Fields{"url": address}).Want(400); !strings.Contains(res.Body, cause) {
			t.Errorf("%s gave %s", address, res.Body)
		}
	}
}

func TestProviderConcurrency(t *testing.T) {
	server, model, ann := startChat(t)
	addAgent(server.Owner(), model, h.Fields{"concurrency": 1})
	held := holdReply(model, ann, "", "First")
	second := ann.Send("", "Second")
	waiting := ann.Stream(second.Task)
	waiting.Until(func() bool { return waiting.Notice != "" })
	h.Equal(t, "while waiting", []any{ann.Status(second.Task).Str("status"), len(model.Calls())}, []any{"queued", 1})
	ann.Cancel(held.Task).OK()
	wantReply(t, ann, second.Task, "completed", "You said: Second")
}
