package privacy_test

import (
	"fmt"
	"net/url"
	"strings"
	"testing"

	h "github.com/chatkeep/chatkeep/tests/harness"
)

func TestAdminsWhoMayNotReadChats(t *testing.T) {
	w := newWorld(t)
	guest := w.server.Guest()
	allFeed, annsFeed := w.feed(w.admin, "scope=all"), w.feed(w.admin, "owner="+w.ann.ID)
	wantWords(t, "Ann's feed before", guest.Get(annsFeed).OK().Body, annsWord)
	link := w.ann.Post("/api/chat/sessions/"+w.anns.Session+"/shares", h.Fields{}).OK().Str("id")
	ticket := w.admin.Post("/api/chat/export?owner="+w.ann.ID, nil).OK().Str("url")
	document := w.ann.AddDocument(w.ann.Workspace(), "own.txt", annsWord)
	w.restart("CHATKEEP_ADMINS_READ_CHATS", "false")

	// One admin was there before the setting, one is new, and one is promoted.
	promoted := w.server.Member()
	w.owner.Update("users", promoted.ID, h.Fields{"role": "admin", "membersChats": ""}).OK()
	names := []string{"owner", "admin", "new", "promoted", "root"}
	readers := []*h.Client{w.owner, w.admin, w.server.Admin(), promoted, w.root}
	const everyone = "owner admin new promoted root"

	t.Run("reads", func(t *testing.T) {
		for c, want := range map[filledChat]string{
			w.anns: "root", w.admins: "admin root", w.visitors: everyone, w.nobodys: everyone,
		} {
			for _, p := range pathsTo(c) {
				var who []string
				for i, reader := range readers {
					isRootsBoot := reader == w.root && strings.Contains(p.url, "/boot") // a superuser has none
					if isRootsBoot || strings.Contains(w.fetch(reader, p).Body, c.word) {
						who = append(who, names[i])
					}
				}
				h.Equal(t, c.word+" at "+p.url, strings.Join(who, " "), want)
			}
		}
		wantWords(t, "Ann's own list", w.ann.Get(h.Records("messages")).OK().Body, annsWord)
		wantWords(t, "an earlier feed", guest.Get(allFeed).OK().Body, adminsWord, visitorsWord, nobodysWord)
		wantWords(t, "an earlier feed of Ann's chats", guest.Get(annsFeed).OK().Body)
		wantWords(t, "documents", w.owner.Get("/api/chat/documents/search?q="+annsWord).OK().Body)
		w.owner.SearchDocuments(document.Str("workspace"), annsWord).Want(404)
		w.owner.View("documents", document.Str("id")).Want(404)
		for _, collection := range []string{"sessions", "messages", "tasks", "tool_calls", "feedback"} {
			filter := url.QueryEscape(fmt.Sprintf(`id = %q || session = %[1]q`, w.anns.Session))
			if collection == "sessions" {
				filter = url.QueryEscape(`title ~ "` + annsWord + `"`)
			}
			counted := w.owner.Get(h.Records(collection) + "?page=9&filter=" + filter).OK()
			h.Equal(t, "the count of Ann's "+collection, counted.Num("totalItems"), 0)
		}
		h.Equal(t, "what Ann is told", w.ann.Get("/api/chat/boot").Get("adminsReadChats").Raw, "false")
	})

	t.Run("refusals", func(t *testing.T) {
		owner, chat := w.owner.In(t), "/api/chat/sessions/"+w.anns.Session
		guest.In(t).Get(ticket).Want(403)
		owner.Get("/api/chat/export?owner=" + w.ann.ID).Want(403)
		owner.Get("/api/chat/export?owner=" + owner.ID).OK()
		owner.Get("/api/chat/sessions?owner=" + w.ann.ID).Want(403)
		owner.Post("/api/chat/feeds", h.Fields{"name": "x", "filter": "owner=" + w.ann.ID}).Want(403)
		owner.Get(chat + "/shares").Want(404)
		owner.Get(chat + "/shares/preview").Want(404)
		owner.Do("DELETE", "/api/chat/shares/"+link, nil).Want(404)
		owner.Update("sessions", w.anns.Session, h.Fields{}).Want(404)
		owner.Create("feedback", h.Fields{"message": w.anns.Task, "rating": 1}).Want(400)
		owner.Decide(w.anns.call, true).Want(404)
		owner.Cancel(w.anns.Task).Want(404)
		owner.Get("/api/backups").Want(403)
	})

	t.Run("insights send no member's chat to a model", func(t *testing.T) {
		calls := len(w.model.Calls())
		w.owner.In(t).Post("/api/chat/sessions/"+w.anns.Session+"/summarize", nil).Want(404)
		h.Equal(t, "calls", len(w.model.Calls()), calls)
		eligible := 0
		for _, count := range w.owner.Get("/api/chat/insights").Get("backlog.@values").Array() {
			eligible += int(count.Int())
		}
		h.Equal(t, "chats that batches look at", eligible, 2)
	})

	t.Run("topics", func(t *testing.T) {
		topics := []string{
			"chat/all", "sessions/*", "messages/*", "tasks/*", "tool_calls/*", "feedback/*",
			"chat/tasks/" + w.anns.Task, "sessions/" + w.anns.Session,
		}
		listener := w.owner.In(t).Realtime(topics...)
		listener.Await("chat/all", map[string]string{"action": "heartbeat"})
		later := w.ann.Ask(w.anns.Session, annsWord)
		w.ann.Create("feedback", h.Fields{"message": later.Task, "rating": 1, "comment": annsWord}).OK()
		last := w.client.Ask(w.visitors.Session, visitorsWord)
		w.client.Create("feedback", h.Fields{"message": last.Task, "rating": 1}).OK()
		for _, topic := range topics[:6] {
			h.Eventually(t, "the visitor's chat on "+topic, func() bool {
				return strings.Contains(fmt.Sprint(listener.Events(topic)), w.visitors.Session)
			})
		}
		for _, topic := range topics {
			heard := fmt.Sprint(listener.Events(topic))
			for _, sign := range []string{annsWord, w.anns.Session, later.Task} {
				if strings.Contains(heard, sign) {
					t.Errorf("%s carried %s", topic, sign)
				}
			}
		}
	})

	t.Run("detours", func(t *testing.T) {
		owner, root := w.owner.In(t), w.root.In(t)
		externalID := h.NewID()
		owner.Update("users", w.ann.ID, h.Fields{"name": "Ann", "email": w.ann.Email, "externalId": externalID}).OK()
		password := h.Fields{"password": h.Password, "passwordConfirm": h.Password}
		for _, change := range []h.Fields{password, {"email": "mine@example.com"}, {"externalId": ""}, {"verified": true}} {
			owner.Update("users", w.ann.ID, change).Want(403)
		}
		owner.Create("users", h.Fields{
			"id": externalID, "email": "twin@example.com", "password": h.Password, "passwordConfirm": h.Password,
		}).Want(400)
		bot := h.Fields{"service": "telegram", "token": "1:secret", "paused": true, "url": w.model.URL}
		botID := owner.Create("bots", bot).OK().Str("id")
		person := root.Create("bot_people", h.Fields{"service": "telegram", "externalId": "7", "user": w.ann.ID}).OK()
		owner.Update("bot_people", person.Str("id"), h.Fields{"user": owner.ID}).Want(404)
		owner.Delete("bot_people", person.Str("id")).Want(403)
		owner.Create("bot_people", h.Fields{"service": "telegram", "externalId": "8", "user": w.ann.ID}).Want(400)
		owner.Update("bot_people", person.Str("id"), h.Fields{"externalId": "8"}).Want(404)
		owner.Update("bots", botID, bot).OK()
		bot["url"] = w.model.URL + "/other"
		owner.Update("bots", botID, bot).Want(403)
		root.Update("bots", botID, bot).OK()
		owner.Delete("bots", botID).OK()
		owner.Create("bots", bot).Want(403)
		root.Update("users", promoted.ID, password).OK()
	})

	w.restart("CHATKEEP_ADMINS_READ_CHATS", "")
	wantWords(t, "with the setting taken back", w.owner.Transcript(w.anns.Session).Body, annsWord)
	flips := w.owner.Get("/api/chat/audit?perPage=200").
		Strs(`items.#(action=="settings.update")#.details.CHATKEEP_ADMINS_READ_CHATS`)
	h.Equal(t, "the audited settings", flips, []string{"true", "false"})
}

func TestOnePersonsExport(t *testing.T) {
	w := newWorld(t)
	anns := "/api/chat/export?owner=" + w.ann.ID
	ticket := w.admin.Post(anns, nil).OK().Str("url")
	wantWords(t, "by ticket", unzipped(t, w.server.Guest().Get(ticket)), annsWord)
	wantWords(t, "for a superuser", unzipped(t, w.root.Get(anns)), annsWord)
	wantWords(t, "her own", unzipped(t, w.ann.Get(anns)), annsWord)
	w.server.Guest().Get(strings.Replace(ticket, w.ann.ID, w.client.ID, 1)).Want(401)
	w.ann.Get("/api/chat/export?owner=" + w.admin.ID).Want(403)
	w.admin.Key(nil).Get(anns).Want(403)
	w.admin.Get("/api/chat/export?owner=" + h.NewID()).Want(404)
	exporters := w.admin.Get("/api/chat/audit?user=" + w.ann.ID).Strs(`items.#(action=="users.export")#.actor`)
	h.Equal(t, "who exported", exporters, []string{w.root.ID, w.admin.ID})
}
