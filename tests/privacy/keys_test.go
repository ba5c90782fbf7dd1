package privacy_test

import (
	"fmt"
	"net/url"
	"strings"
	"testing"

	h "github.com/chatkeep/chatkeep/tests/harness"
)

func TestVisitorsDoNotSeeTheirInsights(t *testing.T) {
	w := newWorld(t)
	visitor, chat := w.client, w.visitors.Session
	listener := visitor.Realtime("chat/me", "sessions/*")
	listener.Await("chat/me", map[string]string{"action": "heartbeat"})
	renamed := visitor.Update("sessions", chat, h.Fields{"title": "Renamed"}).OK()
	for what, shown := range map[string]string{
		"update":     renamed.Body,
		"view":       visitor.View("sessions", chat).OK().Body,
		"records":    visitor.List("sessions", "").OK().Body,
		"list":       visitor.Get("/api/chat/sessions").OK().Body,
		"found":      visitor.Get("/api/chat/sessions?q=" + visitorsWord).OK().Body,
		"transcript": visitor.Transcript(chat).Body,
		"topic":      listener.Await("chat/me", map[string]string{"record.title": "Renamed"}).Raw,
		"event":      listener.Await("sessions/*", map[string]string{"record.title": "Renamed"}).Raw,
	} {
		if !strings.Contains(shown, "Renamed") || strings.Contains(shown, "Summed") || strings.Contains(shown, "negative") {
			t.Errorf("%s shows %s", what, shown)
		}
	}
	for _, filter := range []string{`summary ~ "Summed"`, `insights.sentiment = "negative"`, `insights ~ "negative"`} {
		h.Equal(t, filter, visitor.List("sessions", filter).OK().Num("totalItems"), 0)
		h.Equal(t, "Ann's "+filter, w.ann.List("sessions", filter).OK().Num("totalItems"), 1)
	}
	h.Equal(t, "hits in the summary", visitor.Get("/api/chat/search?q=summed").OK().Num("items.#"), 0)
	for _, filter := range []string{"sentiment=negative", "resolved=false", "topic=x"} {
		visitor.Get("/api/chat/sessions?" + filter).Want(403)
	}
	h.Equal(t, "the stored summary", w.admin.View("sessions", chat).Str("summary"), "Summed up "+visitorsWord)
}

func TestAKeyReadsOnlyItsAgentsLibraries(t *testing.T) {
	server := h.Start(t, h.NewModel(t).Env())
	owner := server.Owner()
	first := owner.List("agents", `provider != ""`).At("items.0")
	other := owner.Create("agents", h.Fields{"name": "Other", "provider": first.Str("provider"), "model": "m"}).OK()
	key := owner.Key(h.Fields{"agents": []string{first.Str("id")}})
	listener := key.Realtime("documents/*")
	add := func(agent, word string) h.JSON {
		form := h.DocumentForm("agent", agent, word+".txt", "Notes on the "+word)
		return owner.AwaitDocument(owner.Create("documents", form).OK().Str("id"))
	}
	closed, open := add(other.Str("id"), annsWord), add(first.Str("id"), adminsWord)
	owner.AddDocument(owner.Workspace(), visitorsWord+".txt", "Notes on the "+visitorsWord)

	wantWords(t, "list", key.List("documents", "").OK().Body, adminsWord, visitorsWord)
	wantWords(t, "search", key.Get("/api/chat/documents/search?q=notes").OK().Body, adminsWord, visitorsWord)
	wantWords(t, "an unlimited key", owner.Key(nil).List("documents", "").OK().Body, annsWord, adminsWord, visitorsWord)
	counted := key.Get(h.Records("documents") + "?page=9&filter=" + url.QueryEscape(`name ~ "`+annsWord+`"`))
	h.Equal(t, "count", counted.OK().Num("totalItems"), 0)
	token := key.Post("/api/files/token", nil).OK().Str("token")
	for status, document := range map[int]h.JSON{200: open, 404: closed} {
		key.View("documents", document.Str("id")).Want(status)
		key.Get("/api/chat/documents/search?q=notes&agent=" + document.Str("agent")).Want(status)
		server.Guest().Get("/api/files/documents/" + document.Str("id") + "/" + document.Str("file") + "?token=" + token).
			Want(status)
	}
	listener.Await("documents/*", map[string]string{"record.id": open.Str("id")})
	if heard := fmt.Sprint(listener.Events("documents/*")); strings.Contains(heard, closed.Str("id")) {
		t.Errorf("the key heard %s", heard)
	}
}

func TestVisitorsWithoutChatsAreSwept(t *testing.T) {
	server := h.Start(t, h.NewModel(t).Env())
	shop, root := server.Owner().Key(h.Fields{"visitors": true}), server.Superuser()
	gone, writer, back := shop.Visitor("gone"), shop.Visitor("writer"), shop.Visitor("back")
	writer.Ask("", "Hello")
	for _, visitor := range []*h.Client{gone, writer, back} {
		root.Update("visitors", visitor.ID, h.Fields{"lastVisit": "2020-01-01 00:00:00Z"}).OK()
	}
	shop.Visitor("back")
	shop.Visitor("new")

	root.Post("/api/crons/visitorSweep", nil).OK()
	h.Eventually(t, "the sweep", func() bool { return root.View("visitors", gone.ID).Status == 404 })
	root.View("users", gone.ID).Want(404)
	h.Equal(t, "workspaces", root.List("workspaces", `owner = "`+gone.ID+`"`).Num("totalItems"), 0)
	left := root.Get(h.Records("visitors") + "?sort=externalId").Strs("items.#.externalId")
	h.Equal(t, "visitors", left, []string{"back", "new", "writer"})
}
