package tests

import (
	"fmt"
	"net/url"
	"slices"
	"strings"
	"testing"

	h "github.com/chatkeep/chatkeep/tests/harness"
)

func listWith(c *h.Client, collection string, query url.Values) h.Response {
	return c.Get(h.Records(collection) + "?" + query.Encode())
}

func notesTopic(filter string) string {
	return "notes/*?options=" + url.QueryEscape(fmt.Sprintf(`{"query":{"filter":%q}}`, filter))
}

// addNotes adds a collection as a superuser might, with a hidden note of Ann's and one of Bob's that refers to it.
func (c *cast) addNotes() {
	root := c.server.Superuser()
	users := root.Get("/api/collections/users").OK().Str("id")
	const own = `@request.auth.id != "" && owner = @request.auth.id`
	fields := []h.Fields{
		{"name": "text", "type": "text", "max": 100_000},
		{"name": "data", "type": "json"},
		{"name": "owner", "type": "relation", "collectionId": users, "maxSelect": 1},
	}
	definition := h.Fields{"name": "notes", "listRule": own, "viewRule": own, "fields": fields}
	notes := root.Post("/api/collections", definition)
	links := h.Fields{"name": "links", "type": "relation", "collectionId": notes.OK().Str("id"), "maxSelect": 9}
	root.Do("PATCH", "/api/collections/notes", h.Fields{"fields": append(fields, links)}).OK()
	root.Post("/api/collections", h.Fields{
		"name": "replies", "type": "view", "listRule": "",
		"viewQuery": "SELECT id, content, data FROM messages WHERE role = 'summary'",
	}).OK()

	hidden := root.Create("notes", h.Fields{"owner": c.ann.ID, "text": annsSecret}).OK().Str("id")
	open := root.Create("notes", h.Fields{"owner": c.bob.ID, "text": "open"}).OK().Str("id")
	root.Create("notes", h.Fields{"owner": c.bob.ID, "text": "linked", "links": []string{open, hidden}}).OK()
}

// A malformed JSON path fails on each row that it is evaluated on, and so does too long a LIKE pattern.
func TestFiltersNeverRunOnHiddenRows(t *testing.T) {
	c := newCast(t)
	c.addNotes()
	long := annsSecret + strings.Repeat(".", 60_000)
	c.ann.Update("users", c.ann.ID, h.Fields{"name": annsSecret}).OK()
	c.ann.Update("sessions", c.annsChat.Session, h.Fields{"title": annsSecret}).OK()
	c.ann.Update("workspaces", c.annsWorkspace, h.Fields{"instructions": long}).OK()
	c.ann.Ask(c.annsChat.Session, long)
	c.admin.Create("agents", h.Fields{"name": "A secret outside agent"}).OK()

	c.ann.List("messages", `content ~ "secret" && data..a = "x"`).Want(400) // on a row of her own
	for _, try := range []struct {
		caller             *h.Client
		collection, filter string
	}{
		{c.bob, "messages", `content ~ "secret" && data..a = "x"`},
		{c.bob, "messages", `session = "` + c.annsChat.Session + `" && data..a = "x"`},
		{c.bob, "messages", `id = "` + c.annsChat.Task + `" && data..a = "x"`},
		{c.bob, "messages", `role ~ content`},
		{c.ann, "messages", `content ~ "backstage" && data..a = "x"`},
		{c.guest, "messages", `content ~ "secret" && data..a = "x"`},
		{c.bob, "users", `name ~ "secret" && settings..a = "x"`},
		{c.bob, "sessions", `title ~ "secret" && insights..a = "x"`},
		{c.bob, "sessions", `owner.name ~ "secret" && owner.settings..a = "x"`},
		{c.bob, "workspaces", `name ~ instructions && instructions != ""`},
		{c.bob, "agents", `name ~ "secret" && options..a = "x"`},
		{c.bob, "agents", `provider.url ~ "http"`},
		{c.admin, "workspaces", `name ~ instructions && instructions != ""`},
		{c.admin, "sessions", `title ~ workspace.instructions && title ~ "secret"`},
		{c.bob, "notes", `text ~ "secret" && data..a = "x"`},
		{c.bob, "notes", `links.text ?~ "secret" && links.data..a ?= "x"`},
		{c.guest, "replies", `content ~ "secret" && data..a = "x"`},
	} {
		for _, skipTotal := range []string{"0", "1"} {
			res := listWith(try.caller, try.collection, url.Values{"filter": {try.filter}, "skipTotal": {skipTotal}})
			if res.Status != 200 || res.Num("items.#") != 0 {
				t.Errorf("%s where %s answered %d: %.200s", try.collection, try.filter, res.Status, res.Raw)
			}
		}
	}
	listWith(c.bob, "messages", url.Values{"sort": {"data..a"}}).OK()

	// A comparison with all related records must not depend on the hidden one.
	right, wrong := c.bob.List("notes", `links.text !~ "secret"`), c.bob.List("notes", `links.text !~ "absent"`)
	h.Equal(t, "notes found by a right guess", right.OK().Num("totalItems"), wrong.OK().Num("totalItems"))
}

func TestFiltersOfTopicsNeverRunOnHiddenRows(t *testing.T) {
	c := newCast(t)
	c.addNotes()
	right, wrong := notesTopic(`links.text !~ "secret"`), notesTopic(`links.text !~ "absent"`)
	passing := notesTopic(`owner.id != "" && links.text ?= "open"`)
	failing := notesTopic(`text = ""`)
	forbidden := notesTopic(`@collection.notes.text ?!= ""`)
	realtime := c.bob.Realtime(right, wrong, passing, failing, forbidden)

	root, note := c.server.Superuser(), c.bob.List("notes", `text = "linked"`).Str("items.0.id")
	root.Update("notes", note, h.Fields{"text": "changed"}).OK()
	realtime.Await(passing, map[string]string{"action": "update"})
	root.Delete("notes", note).OK()
	realtime.Await(passing, map[string]string{"action": "delete"})

	h.Equal(t, "events that must not pass", len(realtime.Events(failing))+len(realtime.Events(forbidden)), 0)
	h.Eventually(t, "both guesses to give the same", func() bool {
		return len(realtime.Events(right)) == len(realtime.Events(wrong))
	})
}

// A superuser's list is PocketBase's own, so with the rule in its filter it shows what a user must get.
func TestOrdinaryListsAreAsPocketBaseGivesThem(t *testing.T) {
	c := newCast(t)
	second := c.ann.Ask("", "A second chat")
	c.ann.Attach(second.Session, "With a file", "notes.txt", "Text").OK()
	c.ann.Wait(c.ann.View("sessions", second.Session).Str("head"))
	c.bob.Ask("", "Bob's chat")
	root := c.server.Superuser()
	ownChats := fmt.Sprintf(`(session = %q || session = %q)`, c.annsChat.Session, second.Session)
	ownMessages, ownSessions := ownChats+` && role != "tool" && role != "system"`, `owner = "`+c.ann.ID+`"`

	for _, try := range []struct {
		caller                         *h.Client
		collection, rule, filter, rest string
	}{
		{c.ann, "messages", ownMessages, `id != ""`, "sort=-@rowid&perPage=2&page=2"},
		{c.ann, "messages", ownMessages, `role = "user" || content ~ "second"`, "sort=-created,id&fields=id,role"},
		{c.ann, "messages", ownMessages, `session = "` + second.Session + `" || role = "assistant"`, "sort=id"},
		{c.ann, "messages", ownMessages, `"` + second.Session + `" = session && role = "user"`, "sort=id&skipTotal=1"},
		{c.ann, "messages", ownMessages, `files:each ~ "notes" && files:length = 1`, "sort=id"},
		{c.ann, "messages", ownMessages, `strftime('%Y', created) > "2000" && created <= @now`, "sort=id"},
		{c.ann, "tasks", ownChats, `status != ""`, "sort=created,id"},
		{c.ann, "sessions", ownSessions, `workspace.name != "" && agent.name != ""`, "sort=owner.name,id&expand=agent"},
		{c.ann, "sessions", ownSessions, `workspace.owner.role = "member"`, "sort=-@rowid&perPage=1"},
		{c.ann, "feedback", `author = "` + c.ann.ID + `"`, `message = "` + c.annsChat.Task + `"`, "sort=id"},
		{c.ann, "users", `id = "` + c.ann.ID + `"`, `role = "member"`, "sort=email"},
		{c.admin, "users", `role != "visitor"`, `role != "owner"`, "sort=-email"},
		{c.admin, "messages", `id != ""`, `session = "` + c.annsChat.Session + `"`, "sort=-@rowid"},
		{c.admin, "sessions", `id != ""`, `owner.role = "member" || owner = ""`, "sort=-@rowid"},
		{c.admin, "sessions", `workspace = ""`, `workspace.name != "x"`, "sort=id"},
	} {
		path := h.Records(try.collection) + "?" + try.rest + "&filter="
		got := try.caller.Get(path + url.QueryEscape(try.filter)).OK()
		want := root.Get(path + url.QueryEscape(try.rule+" && ("+try.filter+")")).OK()
		const shown = "[totalItems,totalPages,items.#.id,items.#.email,items.#.content,items.#.expand.agent.id]"
		if want.Num("items.#") == 0 || got.Get(shown).Raw != want.Get(shown).Raw {
			t.Errorf("%s where %s:\n got %s\nwant %s", try.collection, try.filter, got.Get(shown), want.Get(shown))
		}
	}

	for _, filter := range []string{`nothing = 1`, `(`, `untitled = true`} {
		c.ann.List("sessions", filter).Want(400)
	}
	c.ann.List("sessions", `@request.auth.id != ""`).Want(403)
	c.ann.List("shares", "").Want(403)
}

func TestHiddenEmailsDoNotOrderAList(t *testing.T) {
	c := newCast(t)
	c.server.Superuser().Do("PATCH", "/api/collections/users", h.Fields{"listRule": `@request.auth.id != ""`}).OK()
	othersBy := func(sort string) []string {
		query := url.Values{"sort": {sort}, "filter": {`id != "` + c.bob.ID + `"`}}
		return listWith(c.bob, "users", query).OK().Strs("items.#.id")
	}
	up, down := othersBy("email,id"), othersBy("-email,id")
	if len(up) < 3 || !slices.Equal(up, down) {
		t.Errorf("by email: %v upwards, and %v downwards", up, down)
	}
	h.Equal(t, "own email", c.bob.List("users", `id = "`+c.bob.ID+`"`).Str("items.0.email"), c.bob.Email)
}
