package personal

import (
	"net/http"
	"net/url"
	"strings"
	"testing"

	h "github.com/chatkeep/chatkeep/tests/harness"
)

func TestAnOwnAgentTakesAllElseFromItsBase(t *testing.T) {
	w := start(t)
	smuggled := h.Fields{
		"provider": w.provider, "model": "large", "maxTokens": 9999, "maxSteps": 999, "contextSize": 9,
		"options": h.Fields{"temperature": 2}, "default": true, "guide": true, "inputPrice": 1,
		"slug": "customersupport", "owner": w.bob.ID, "groups": []string{w.addGroup()},
	}
	created := w.addOwn(smuggled).OK()
	own := created.Str("id")
	for _, saved := range []h.Response{created, w.ann.Update("agents", own, smuggled).OK()} {
		w.equal("the stored fields", saved.Str("[provider,model,maxTokens,maxSteps,options,default,guide,inputPrice,groups]"),
			`["","",0,0,null,false,false,0,[]]`)
		w.equal("its owner", saved.Str("owner"), w.ann.ID)
		w.equal("its slug", saved.Str("slug")[:len("secret-tutor-")], "secret-tutor-")
	}

	call := w.ask(w.ann, own)
	w.equal("the request", call.Str("[model,max_tokens,temperature]"), `["small",100]`)
	w.equal("the instructions", call.System, "Stay on topic.\n\nTeach.")

	w.admin.Update("agents", w.base, h.Fields{"model": "tiny", "maxTokens": 50, "instructions": ""}).OK()
	call = w.ask(w.ann, created.Str("slug"))
	w.equal("the request after a change", call.Str("[model,max_tokens]")+call.System, `["tiny",50]Teach.`)
	w.equal("its model on the first screen", w.ann.Get("/api/chat/boot").Str("agents.2.model"), "tiny")
	replies := w.admin.Get("/api/chat/overview").OK().Strs("tokens.#.agent")
	w.equal("the agents in the overview", replies, []string{w.base})
}

func TestAnOwnAgentHasNoToolThatItsBaseLacks(t *testing.T) {
	w := start(t)
	w.server.AddTools(h.NewToolServer(t), "never")
	giveBase := func(tools ...string) { w.admin.Update("agents", w.base, h.Fields{"tools": tools}).OK() }

	giveBase("lab/read")
	for _, tools := range []any{[]string{"lab"}, []string{"lab/write"}, []string{"web"}, h.Fields{"lab": true}} {
		w.addOwn(h.Fields{"tools": tools}).Want(http.StatusBadRequest)
	}
	w.equal("the tools of one that names none", w.ask(w.ann, w.addOwn(nil).OK().Str("id")).Offered(), "[]")

	giveBase("lab", "history")
	own := w.addOwn(h.Fields{"tools": []string{"lab"}}).OK().Str("id")
	w.equal("its tools", w.ask(w.ann, own).Offered(), "[lab__read lab__write]")
	giveBase("lab/read")
	w.equal("its tools once the base has fewer", w.ask(w.ann, own).Offered(), "[lab__read]")
	giveBase()
	w.equal("its tools once the base has none", w.ask(w.ann, own).Offered(), "[]")
	w.ann.Update("agents", own, h.Fields{"name": "Renamed"}).OK()
	w.ann.Update("agents", own, h.Fields{"tools": []string{"lab", "history"}}).Want(http.StatusBadRequest)
}

func TestAnApprovalDoesNotOutlastTheBasesTool(t *testing.T) {
	w := start(t)
	tools := h.NewToolServer(t)
	w.server.AddTools(tools, "always")
	w.admin.Update("agents", w.base, h.Fields{"tools": []string{"lab"}}).OK()
	own := w.addOwn(h.Fields{"tools": []string{"lab"}}).OK().Str("id")
	w.model.Run("Where do herons nest?", h.Use("lab__write", "{}"), h.Reply{Text: "Over."})
	task := send(w.ann, own).OK().Str("task")
	call := w.ann.AwaitPending(task).Str("id")

	w.admin.Update("agents", w.base, h.Fields{"tools": []string{"lab/read"}}).OK()
	w.ann.Decide(call, true).OK()
	h.Eventually(t, "the reply to end", func() bool { return w.ann.Status(task).Str("completedAt") != "" })
	w.equal("the tool's runs", len(tools.Runs()), 0)
}

func TestAnOwnAgentEndsWithAccessToItsBase(t *testing.T) {
	w := start(t)
	own := w.addOwn(nil).OK().Str("id")
	chat, key := send(w.ann, own).OK().Str("session"), w.ann.Key(h.Fields{"agents": []string{own}})
	wantUsable := func(when string, want bool) {
		t.Helper()
		completion := h.Fields{"model": own, "messages": []h.Fields{{"role": "user", "content": "Hi"}}}
		w.equal("usable "+when, []bool{
			send(w.ann, own).Status == http.StatusOK,
			w.ann.Create("messages", h.Fields{"session": chat, "content": "More"}).Status == http.StatusOK,
			key.Post("/v1/chat/completions", completion).Status == http.StatusOK,
			strings.Contains(key.Get("/v1/models").Body, "secret-tutor"),
			strings.Contains(w.ann.Get("/api/chat/boot").Str("agents"), own),
		}, []bool{want, want, want, want, want})
	}
	wantUsable("at first", true)

	group := w.addGroup(w.bob.ID)
	w.admin.Update("agents", w.base, h.Fields{"groups": []string{group}}).OK()
	wantUsable("outside the base's group", false)
	w.addOwn(nil).Want(http.StatusBadRequest)
	w.admin.Update("groups", group, h.Fields{"members+": w.ann.ID}).OK()
	wantUsable("inside it", true)

	w.admin.Update("agents", w.base, h.Fields{"provider": ""}).OK()
	wantUsable("without a provider", false)
	w.admin.Delete("agents", w.base).OK()
	wantUsable("without a base", false)
	w.equal("what is kept", w.ann.View("agents", own).OK().Str("[base,instructions]"), `["","Teach."]`)
	w.ann.Update("agents", own, h.Fields{"base": w.ann.List("agents", "default = true").Str("items.0.slug")}).OK()
	wantUsable("on another base", true)
}

func TestAnOwnAgentNeitherChainsNorShadows(t *testing.T) {
	w := start(t)
	own := w.addOwn(nil).OK().Str("id")
	for _, fields := range []h.Fields{
		{"base": own}, {"base": ""}, {"base": h.NewID()}, {"name": " "}, {"id": "guide0000000000"},
		{"base": w.bob.Create("agents", h.Fields{"name": "Bob's", "base": w.base}).OK().Str("id")},
	} {
		w.addOwn(fields).Want(http.StatusBadRequest)
	}
	for _, base := range []string{own, ""} {
		w.ann.Update("agents", own, h.Fields{"base": base, "owner": ""}).Want(http.StatusBadRequest)
	}
	w.admin.Update("agents", w.base, h.Fields{"owner": w.ann.ID}).Want(http.StatusBadRequest)

	w.addOwn(h.Fields{"id": "customersupport"}).OK()
	w.equal("what the base's slug leads to", w.ask(w.bob, "customersupport").System, "Stay on topic.")

	admins := w.admin.Create("agents", h.Fields{"name": "Mine", "base": w.base}).OK().Str("id")
	w.admin.Post("/api/chat/keys", h.Fields{"name": "Shop", "visitors": true, "agents": []string{admins}}).
		Want(http.StatusBadRequest)
	bot := h.Fields{"service": "telegram", "token": "1:a", "url": w.model.URL, "paused": true, "agent": admins}
	w.equal("a bot's refusal", w.admin.Create("bots", bot).Get("data.agent").Exists(), true)
	w.admin.Post("/api/chat/agents/"+admins+"/key", nil).Want(http.StatusNotFound)
}

func TestOnlyItsOwnerSeesAnOwnAgentAndItsDocuments(t *testing.T) {
	w := start(t)
	watching := w.admin.Realtime("agents/*", "documents/*")
	created := w.addOwn(nil).OK()
	own := created.Str("id")
	addDocument := func(user *h.Client, agent, text string) h.Response {
		return user.Create("documents", h.DocumentForm("agent", agent, "herons.txt", text))
	}
	document := addDocument(w.ann, own, "Herons nest in secret trees.").OK().Str("id")
	w.ann.AwaitDocument(document)
	shared := addDocument(w.admin, w.base, "Herons nest near water.").OK().Str("id")
	w.ann.AwaitDocument(shared)
	request := w.ask(w.ann, own).Raw
	w.equal("both libraries are used", strings.Contains(request, "secret trees") && strings.Contains(request, "near water"), true)
	w.equal("the base gets its documents", strings.Contains(w.ask(w.ann, w.base).Raw, "secret trees"), false)

	shop := w.admin.Key(h.Fields{"visitors": true})
	others := []*h.Client{w.bob, w.admin, shop, shop.Visitor("customer"), w.server.Guest()}
	for path, text := range map[string]string{
		h.Records("agents"):                                "Secret tutor",
		h.Records("agents") + "/" + own:                    "Secret tutor",
		h.Records("sessions") + "?expand=agent":            "Secret tutor",
		"/api/chat/boot":                                   "Secret tutor",
		"/v1/models":                                       "secret-tutor",
		h.Records("documents"):                             document,
		"/api/chat/documents/search?q=herons":              "secret trees",
		"/api/chat/documents/search?q=herons&agent=" + own: "secret trees",
		h.Records("sessions") + "?filter=" + url.QueryEscape(`agent.instructions ~ "Teach"`): own,
	} {
		who := whoSees(path, text, "ann annsKey bob admin shop visitor guest", append([]*h.Client{w.ann, w.ann.Key(nil)}, others...)...)
		w.equal("who sees "+path, who, "ann annsKey")
	}
	for i, other := range others {
		for _, answer := range []h.Response{
			send(other, own), send(other, created.Str("slug")), other.Create("sessions", h.Fields{"agent": own}),
			other.Update("agents", own, h.Fields{"name": "x"}), other.Delete("agents", own),
			addDocument(other, own, "x"), other.Delete("documents", document),
		} {
			if answer.Status < 400 || answer.Status >= 500 {
				t.Errorf("caller %d got %d: %s", i, answer.Status, answer.Body)
			}
		}
	}
	send(w.ann.Key(h.Fields{"agents": []string{w.base}}), own).Want(http.StatusBadRequest)
	w.ann.Delete("documents", shared).Want(http.StatusNotFound)

	w.admin.Update("agents", w.base, h.Fields{"name": "Last"}).OK()
	watching.Await("agents/*", map[string]string{"record.name": "Last"})
	for _, event := range append(watching.Events("agents/*"), watching.Events("documents/*")...) {
		w.equal("an event names the agent", strings.Contains(event.Raw, own), false)
	}

	w.admin.Delete("users", w.ann.ID).OK()
	root := w.server.Superuser()
	root.View("agents", own).Want(http.StatusNotFound)
	root.View("documents", document).Want(http.StatusNotFound)
}

func TestAQueuedReplyDoesNotTakeOneBasesModelToAnother(t *testing.T) {
	w := start(t)
	w.admin.Update("agents", w.base, h.Fields{"inputPrice": 100, "outputPrice": 100}).OK()
	free := w.admin.List("agents", "default = true").Str("items.0.id")
	own := w.addOwn(nil).OK().Str("id")
	gate := h.NewGate(1)
	w.model.On("First", h.Reply{Text: "One two", Gate: gate})
	first := w.ann.Create("messages", h.Fields{"agent": own, "content": "First"}).OK()
	w.model.AwaitCall("First", 1)
	queued := w.ann.Send(first.Str("session"), "Second")

	w.ann.Update("agents", own, h.Fields{"base": free}).OK()
	gate.Open()
	w.equal("the reply that had begun", w.ann.Wait(first.Str("task")).Str("status"), "completed")
	end := w.ann.Wait(queued.Task)
	w.equal("the queued reply is refused: "+end.Body, strings.Contains(end.Str("error"), "another base"), true)
	w.ann.Ask(queued.Session, "Third")
}
