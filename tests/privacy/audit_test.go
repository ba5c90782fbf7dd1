package privacy_test

import (
	"slices"
	"strings"
	"sync"
	"testing"

	h "github.com/chatkeep/chatkeep/tests/harness"
)

// readsBy lists a person's reads as "action target person", newest first.
func (w *world) readsBy(reader *h.Client) (reads []string) {
	for _, entry := range w.owner.Get("/api/chat/audit?kind=reads&user=" + reader.ID).OK().Get("items").Array() {
		if entry.Get("actor").Str == reader.ID {
			reads = append(reads, entry.Get("action").Str+" "+entry.Get("target").Str+" "+entry.Get("person").Str)
		}
	}
	return reads
}

// newAdmin has read nothing yet. Their login comes from the superuser, which is quicker than a password.
func (w *world) newAdmin() *h.Client {
	id := h.NewID()
	_, err := w.server.DB("data.db").Exec(
		`INSERT INTO users (id, email, role, tokenKey) VALUES (?1, ?1 || '@example.com', 'admin', ?1 || ?1)`, id)
	if err != nil {
		w.t.Fatal(err)
	}
	w.root.Create("workspaces", h.Fields{"name": "Personal", "owner": id}).OK()
	admin := w.server.Guest()
	admin.ID, admin.Token = id, w.root.Post("/api/collections/users/impersonate/"+id, nil).OK().Str("token")
	return admin
}

func TestEveryReadOfOthersChatsIsAuditedOnce(t *testing.T) {
	w := newWorld(t)
	annsChat := " " + w.anns.Session + " " + w.ann.ID
	for _, p := range pathsTo(w.anns) {
		admin := w.newAdmin()
		for range 2 {
			if res := w.fetch(admin, p); !strings.Contains(res.Body, annsWord) {
				t.Errorf("%s answered %s", p.url, res.Body)
			}
		}
		want := p.action + "  "
		if p.action == "sessions.read" || p.action == "sessions.export" {
			want = p.action + annsChat
		} else if strings.Contains(p.url, "owner="+w.ann.ID) {
			want += w.ann.ID
		}
		h.Equal(t, p.url, w.readsBy(admin), []string{want})
	}

	for topic, want := range map[string]string{
		"chat/all": "sessions.watch  ", "messages/*": "sessions.watch  ", "feedback_collection": "sessions.watch  ",
		"chat/tasks/" + w.anns.Task: "sessions.read" + annsChat, "sessions/" + w.anns.Session: "sessions.read" + annsChat,
	} {
		admin := w.newAdmin()
		admin.Realtime(topic, "chat/me", "agents/*").Close()
		h.Equal(t, topic, w.readsBy(admin), []string{want})
	}

	// Archiving a chat answers with its record.
	nobodys := []string{"sessions.read " + w.nobodys.Session + " "}
	admin := w.newAdmin()
	admin.Update("sessions", w.nobodys.Session, h.Fields{"archived": false}).OK()
	h.Equal(t, "an update", w.readsBy(admin), nobodys)
	admin = w.newAdmin()
	change := h.Fields{"id": w.nobodys.Session, "archived": false}
	admin.Post("/api/chat/sessions/batch", h.Fields{"changes": []h.Fields{change}}).OK()
	h.Equal(t, "a batch", w.readsBy(admin), nobodys)

	// The routes under /v1 record nothing, since they show nobody more than their own.
	for route, request := range map[string]h.Fields{
		"/v1/responses":        {"input": annsWord},
		"/v1/chat/completions": {"messages": []h.Fields{{"role": "user", "content": annsWord}}},
	} {
		request["model"] = w.ann.Get("/v1/models").Str("data.0.id")
		reply := route + "/" + w.ann.Post(route, request).OK().Str("id")
		w.ann.Get(reply).OK()
		admin.Get(reply).Want(404)
	}

	admin = w.newAdmin()
	admin.Get(h.Records("messages") + "?page=99&filter=content~'" + annsWord + "'").OK()
	h.Equal(t, "a count", w.readsBy(admin), []string{"sessions.list  "})

	admin = w.newAdmin()
	feed := w.feed(admin, "scope=all")
	var polls sync.WaitGroup
	for range 8 {
		polls.Go(func() { _, _ = w.server.Guest().Try("GET", feed, nil) })
	}
	polls.Wait()
	feedID := admin.Get("/api/chat/feeds").Str("items.0.id")
	h.Equal(t, "a feed", w.readsBy(admin), []string{"feeds.read " + feedID + " "})

	// Neither the owner of a chat nor someone who is refused has read another's.
	for _, p := range pathsTo(w.admins) {
		w.fetch(w.ann, p)
		if p.action == "sessions.read" {
			w.fetch(w.admin, p)
		}
	}
	h.Equal(t, "Ann's reads", w.readsBy(w.ann), []string(nil))
	h.Equal(t, "the admin's reads of their own", w.readsBy(w.admin), []string(nil))

	w.root.Post("/api/backups", h.Fields{"name": "all.zip"}).OK()
	w.fetch(w.root, path{url: "/api/backups/all.zip?token="}).OK()
	h.Equal(t, "the superuser's", w.readsBy(w.root)[:2],
		[]string{"backups.download all.zip ", "users.impersonate " + admin.ID + " " + admin.ID})
	wantWords(t, "the log", w.owner.Get("/api/chat/audit?perPage=200").OK().Body)
}

func TestChangesAreAuditedWithoutSecrets(t *testing.T) {
	const secret = "hunter2hunter2"
	model := h.NewModel(t)
	server := h.Start(t, model.Env())
	owner, ann := server.Owner(), server.Member()
	chat := ann.Ask("", annsWord)
	owner.Transcript(chat.Session)

	key := ann.Key(h.Fields{"name": "Script"})
	ann.Do("DELETE", "/api/chat/keys/"+key.KeyID, nil).OK()
	ann.Update("users", ann.ID, h.Fields{"settings": h.Fields{"workspace": "x"}}).OK()
	ann.Get("/api/chat/audit").Want(403)
	group := owner.Create("groups", h.Fields{"name": "Sales", "members": []string{owner.ID}}).OK().Str("id")
	owner.Update("groups", group, h.Fields{"members": []string{ann.ID}}).OK()
	owner.Create("groups", h.Fields{"name": "sales"}).Want(400)
	provider := owner.Create("providers", h.Fields{"name": "Lab", "url": model.URL + "/" + secret}).OK().Str("id")
	owner.Update("providers", provider, h.Fields{"key": secret}).OK()
	owner.Delete("providers", provider).OK()
	owner.Update("users", ann.ID, h.Fields{"role": "admin", "password": secret, "passwordConfirm": secret}).OK()
	owner.Delete("users", owner.ID).Want(400)
	owner.Delete("users", ann.ID).OK()
	server.Kill()
	server.Start()

	log := owner.Get("/api/chat/audit").OK()
	actions := log.Strs("items.#.action")
	slices.Reverse(actions)
	h.Equal(t, "actions", actions, []string{
		"users.create", "sessions.read", "keys.create", "keys.delete", "groups.create", "groups.update",
		"providers.create", "providers.update", "providers.delete", "users.update", "users.delete",
	})
	entry := func(action string) h.JSON { return log.At(`items.#(action=="` + action + `")`) }
	h.Equal(t, "the user's change", entry("users.update").Str("details"), `{"fields":"password, role","role":"admin"}`)
	h.Equal(t, "who was added", entry("groups.update").Str("details.added"), ann.Email)
	h.Equal(t, "who was removed", entry("groups.update").Str("details.removed"), owner.Email)
	h.Equal(t, "who made the key", entry("keys.create").Str("actorName"), ann.Email)
	h.Equal(t, "whose chat it was", entry("sessions.read").Str("personName"), ann.Email)
	for _, text := range []string{secret, key.Secret(), annsWord} {
		if strings.Contains(log.Body, text) {
			t.Errorf("the log holds %s", text)
		}
	}

	page := owner.Get("/api/chat/audit?kind=changes&perPage=4&page=3").OK()
	h.Equal(t, "the last page", page.Get("[items.#.action,hasMore]").Raw, `[["keys.create","users.create"],false]`)
	owner.Get("/api/chat/audit?kind=other").Want(400)
	for _, statement := range []string{`DELETE FROM audit`, `UPDATE audit SET actor = ''`} {
		if _, err := server.DB("data.db").Exec(statement); err == nil {
			t.Errorf("%s went through", statement)
		}
	}
}

func TestTheLogSaysWhomABudgetOrAnAgentIsFor(t *testing.T) {
	owner := h.Start(t).Owner()
	latest := func(field string) string { return owner.Get("/api/chat/audit").OK().Str("items.0." + field) }
	group := owner.Create("groups", h.Fields{"name": "Sales"}).OK().Str("id")

	budget := owner.Create("budgets", h.Fields{"group": group, "period": "day", "tokens": 1}).OK().Str("id")
	h.Equal(t, "a group's budget", latest("targetName"), "Sales")
	owner.Update("budgets", budget, h.Fields{"group": "", "key": owner.Key(h.Fields{"name": "Script"}).KeyID}).OK()
	owner.Delete("budgets", budget).OK()
	h.Equal(t, "a key's deleted budget", latest("targetName"), "Script")

	agent := owner.Create("agents", h.Fields{"name": "Outside", "groups": []string{group}}).OK().Str("id")
	h.Equal(t, "an agent's groups", latest("details.groups"), "Sales")
	owner.Update("agents", agent, h.Fields{"groups": []string{}}).OK()
	h.Equal(t, "an agent for everyone", latest("details.groups"), "(none)")
}

func TestNoChangeIsMadeWithoutItsEntry(t *testing.T) {
	server := h.Start(t)
	owner, db := server.Owner(), server.DB("data.db")
	visitor := owner.Key(h.Fields{"visitors": true}).Visitor("customer")
	key := owner.Get("/api/chat/keys").Str("items.0.id")
	agentKey := "/api/chat/agents/" + owner.Create("agents", h.Fields{"name": "Outside"}).OK().Str("id") + "/key"
	owner.Post(agentKey, nil).OK()
	state := func() (all string) {
		err := db.QueryRow(`SELECT json_array((SELECT count(*) FROM keys), (SELECT group_concat(email) FROM users),
			(SELECT count(*) FROM users), (SELECT hash FROM agent_keys), (SELECT service FROM web_search),
			(SELECT enabled FROM insight_settings), (SELECT model FROM document_settings))`).Scan(&all)
		if err != nil {
			t.Fatal(err)
		}
		return all
	}
	_, err := db.Exec(`UPDATE document_settings SET model = 'earlier';
		CREATE TRIGGER unwritable BEFORE INSERT ON audit BEGIN SELECT raise(ABORT, 'no room'); END`)
	if err != nil {
		t.Fatal(err)
	}

	before := state()
	for _, change := range []struct {
		method, path string
		body         h.Fields
	}{
		{"POST", "/api/chat/keys", h.Fields{"name": "Second"}},
		{"DELETE", "/api/chat/visitors/" + visitor.ID, nil},
		{"DELETE", "/api/chat/keys/" + key, nil},
		{"POST", agentKey, nil},
		{"DELETE", agentKey, nil},
		{"PUT", "/api/chat/web-search", h.Fields{"service": "brave", "key": "secret"}},
		{"PATCH", "/api/chat/insights", h.Fields{"enabled": false}},
		{"PATCH", "/api/chat/documents/embedding", h.Fields{"model": ""}},
		{"POST", "/api/chat/account/email", h.Fields{"email": "new@example.com", "password": h.Password}},
	} {
		owner.Do(change.method, change.path, change.body).Want(500)
		h.Equal(t, "after "+change.method+" "+change.path, state(), before)
	}
}
