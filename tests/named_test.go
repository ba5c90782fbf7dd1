package tests

import (
	"net/http"
	"net/url"
	"strings"
	"testing"

	h "github.com/chatkeep/chatkeep/tests/harness"
)

// history lists the texts that the model got with a prompt.
func history(model *h.Model, prompt string) (texts []string) {
	for _, turn := range model.AwaitCall(prompt, 1).Turns {
		texts = append(texts, turn.Text)
	}
	return texts
}

func TestAMessageGoesUnderTheParentThatItNames(t *testing.T) {
	server, model, ann := startChat(t)
	lisbon := ann.Ask("", "Lisbon")
	oslo := ann.Create("messages", h.Fields{"replaces": lisbon.Message, "content": "Oslo"}).OK()
	ann.Wait(oslo.Str("task"))
	under := func(parent, content string) h.Response {
		return ann.Create("messages", h.Fields{"session": lisbon.Session, "parent": parent, "content": content})
	}

	followUp := under(lisbon.Task, "Which hotel?").OK()
	h.Equal(t, "the history", history(model, "Which hotel?"), []string{"Lisbon", "You said: Lisbon", "Which hotel?"})
	h.Equal(t, "the head", ann.View("sessions", lisbon.Session).Str("head"), followUp.Str("task"))

	under(lisbon.Session, "From the start").OK()
	h.Equal(t, "the history", history(model, "From the start"), []string{"From the start"})

	gate := h.NewGate(1)
	model.On("Slow", h.Reply{Text: "one two", Gate: gate})
	slow := under(oslo.Str("task"), "Slow").OK()
	under(slow.Str("task"), "Under a task").OK()
	gate.Open()
	h.Equal(t, "the history", history(model, "Under a task"), []string{"Oslo", "You said: Oslo", "Slow", "one two", "Under a task"})

	hidden := server.Superuser().Create("messages", h.Fields{"session": lisbon.Session, "role": "system", "content": "Hidden"}).OK()
	count := ann.List("messages", `role = "user"`).Num("totalItems")
	for _, parent := range []string{h.NewID(), ann.Ask("", "Elsewhere").Task, server.Member().Ask("", "Bob's").Task, hidden.Str("id")} {
		if refusal := under(parent, "Lost").Want(http.StatusBadRequest); !refusal.Get("data.parent").Exists() {
			t.Errorf("the refusal does not name the parent: %s", refusal.Body)
		}
	}
	ann.Create("messages", h.Fields{"parent": lisbon.Task, "content": "In no chat"}).Want(http.StatusBadRequest)
	ann.Create("messages", h.Fields{"replaces": lisbon.Message, "parent": lisbon.Task, "content": "Both"}).Want(http.StatusBadRequest)
	h.Equal(t, "messages", ann.List("messages", `role = "user"`).Num("totalItems"), count+1)
}

func TestTheNamedAgentReplies(t *testing.T) {
	server, model, ann := startChat(t)
	owner := server.Owner()
	provider := owner.List("providers", "").Str("items.0.id")
	second := owner.Create("agents", h.Fields{"name": "Second", "provider": provider, "model": "second"}).OK().Str("id")
	reporter := owner.Create("agents", h.Fields{"name": "Reporter"}).OK().Str("id")
	first := ann.Ask("", "Hello")
	original := ann.View("sessions", first.Session).Str("agent")

	ann.Create("messages", h.Fields{"session": first.Session, "agent": second, "content": "Second?"}).OK()
	h.Equal(t, "the model", model.AwaitCall("Second?", 1).Str("model"), "second")
	h.Equal(t, "the chat's agent", ann.View("sessions", first.Session).Str("agent"), second)

	ann.Create("tasks", h.Fields{"prompt": first.Message, "agent": original}).OK()
	h.Equal(t, "the model", model.AwaitCall("Hello", 2).Str("model"), h.ModelName)
	h.Equal(t, "the chat's agent", ann.View("sessions", first.Session).Str("agent"), original)

	ann.Create("messages", h.Fields{"agent": second, "content": "A new chat"}).OK()
	h.Equal(t, "the model", model.AwaitCall("A new chat", 1).Str("model"), "second")

	for _, agent := range []string{reporter, h.NewID()} {
		ann.Create("messages", h.Fields{"session": first.Session, "agent": agent, "content": "No"}).Want(http.StatusBadRequest)
		ann.Create("messages", h.Fields{"agent": agent, "content": "No"}).Want(http.StatusBadRequest)
		ann.Create("tasks", h.Fields{"prompt": first.Message, "agent": agent}).Want(http.StatusBadRequest)
	}
	h.Equal(t, "chats", ann.List("sessions", "").Num("totalItems"), 2)
}

func TestAChatNeverFallsBackOnTheDefaultAgent(t *testing.T) {
	for _, deleted := range []string{"providers", "agents"} {
		t.Run(deleted, func(t *testing.T) {
			server, hosted, ann := startChat(t)
			local, owner := h.NewModel(t), server.Owner()
			hostedAgent := owner.List("agents", "").Str("items.0.id")
			ids := map[string]string{"providers": owner.Create("providers", h.Fields{"name": "Local", "url": local.URL}).OK().Str("id")}
			ids["agents"] = owner.Create("agents", h.Fields{"provider": ids["providers"], "model": "local", "default": true}).OK().Str("id")
			secret := ann.Ask("", "A secret")

			owner.Delete(deleted, ids[deleted]).OK()
			for _, refusal := range []h.Response{
				ann.Create("messages", h.Fields{"session": secret.Session, "content": "More"}),
				ann.Create("messages", h.Fields{"replaces": secret.Message, "content": "An edit"}),
				ann.Create("tasks", h.Fields{"prompt": secret.Message}),
				ann.Create("tasks", h.Fields{"continues": secret.Task}),
				owner.Post("/api/chat/sessions/"+secret.Session+"/summarize", nil),
			} {
				if !strings.Contains(refusal.Want(http.StatusBadRequest).Str("data.agent.message"), "choose another") {
					t.Errorf("the refusal does not ask for an agent: %s", refusal.Body)
				}
			}
			ann.Update("sessions", secret.Session, h.Fields{"title": "Renamed"}).OK()
			ann.Create("messages", h.Fields{"session": secret.Session, "content": "More"}).Want(http.StatusBadRequest)
			h.Equal(t, "calls of the hosted model", len(hosted.Calls()), 0)

			ann.Create("messages", h.Fields{"session": secret.Session, "agent": hostedAgent, "content": "Chosen"}).OK()
			h.Equal(t, "the history", history(hosted, "Chosen"), []string{"A secret", "You said: A secret", "Chosen"})
		})
	}
}

func TestTheGuidePassesOnOnlyItsOwnChats(t *testing.T) {
	server, model, ann := startChat(t, h.Env{"CHATKEEP_MODEL": "", "CHATKEEP_MODEL_URL": ""})
	provider := addAgent(server.Owner(), model, h.Fields{})
	secret := ann.Ask("", "A secret")
	server.Owner().Delete("providers", provider).OK()
	ann.Update("sessions", secret.Session, h.Fields{"agent": "guide"}).OK()

	addAgent(server.Owner(), model, h.Fields{})
	ann.Create("messages", h.Fields{"session": secret.Session, "content": "More"}).Want(http.StatusBadRequest)
}

func TestADeleteLapsesWhenTheChatWasUsedSince(t *testing.T) {
	server, _, ann := startChat(t)
	deleteAsOf := func(who *h.Client, chat, date string) h.Response {
		return who.Delete("sessions", chat+"?unlessUsedAfter="+url.QueryEscape(date))
	}
	for name, use := range map[string]func(h.Sent){
		"a message":    func(first h.Sent) { ann.Ask(first.Session, "More") },
		"a regenerate": func(first h.Sent) { ann.Create("tasks", h.Fields{"prompt": first.Message}).OK() },
		"keeping it":   func(first h.Sent) { ann.Update("sessions", first.Session, h.Fields{"pinned": true}).OK() },
	} {
		first := ann.Ask("", "Hello")
		seen := ann.View("messages", first.Message).Str("created")
		use(first)
		h.Equal(t, "after "+name, deleteAsOf(ann, first.Session, seen).Status, http.StatusConflict)
		ann.View("sessions", first.Session).OK()
	}

	// The reply ended after the date, which is no use of the chat.
	idle := ann.Ask("", "Hello")
	seen := ann.View("messages", idle.Message).Str("created")
	deleteAsOf(ann, idle.Session, "soon").Want(http.StatusBadRequest)
	deleteAsOf(server.Admin(), idle.Session, seen).Want(http.StatusForbidden)
	deleteAsOf(ann, idle.Session, seen).OK()
	ann.View("sessions", idle.Session).Want(http.StatusNotFound)
}

func TestATitleIsFoundWithoutTheMessageThatItCameFrom(t *testing.T) {
	server, model, ann := startChat(t)
	root := server.Superuser()
	for word, lose := range map[string]func(id string) h.Response{
		"walrus":  func(id string) h.Response { return root.Delete("messages", id) },
		"narwhal": func(id string) h.Response { return root.Update("messages", id, h.Fields{"content": "Other"}) },
	} {
		model.On(word, h.Reply{Text: "An animal"})
		sent := ann.Ask("", word)
		lose(sent.Message).OK()
		hits := ann.Get("/api/chat/search?q=" + word).OK()
		h.Equal(t, "the chats with "+word, hits.Strs("items.#.session"), []string{sent.Session})
	}
}

func TestATitleIsTrimmedAndNeverBlank(t *testing.T) {
	_, _, ann := startChat(t)
	chat := ann.Ask("", "Hello").Session
	h.Equal(t, "the title", ann.Update("sessions", chat, h.Fields{"title": "  Plans \n"}).OK().Str("title"), "Plans")
	ann.Update("sessions", chat, h.Fields{"title": " \t"}).Want(http.StatusBadRequest)
}
