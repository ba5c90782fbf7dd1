package tests

import (
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"testing"

	h "github.com/chatkeep/chatkeep/tests/harness"
)

// cast is one of each kind of caller, and chats for them to try.
type cast struct {
	server                        *h.Server
	model                         *h.Model
	guest, ann, bob, admin, owner *h.Client
	// annsKey is Ann's, and shopKey the admin's. It has signed in the visitor.
	annsKey, shopKey, visitor         *h.Client
	annsChat, ownerless, visitorsChat h.Sent
	annsWorkspace, annsRating, agent  string
	annsPrompt, annsAgent             string
	provider, toolMessage             string
}

const (
	annsSecret       = "ann's secret"
	ownerlessSecret  = "nobody's secret"
	visitorsSecret   = "visitor's secret"
	backstageSecret  = "backstage secret"
	adminsOnlySecret = "admin's comment"
)

func newCast(t *testing.T, envs ...h.Env) cast {
	t.Helper()
	server, model, ann := startChat(t, envs...)
	root := server.Superuser()
	c := cast{server: server, model: model, guest: server.Guest(), ann: ann, bob: server.Member(), admin: server.Admin(), owner: server.Owner()}

	c.annsChat = ann.Ask("", annsSecret)
	chat := ann.View("sessions", c.annsChat.Session)
	c.annsWorkspace, c.agent, c.provider = chat.Str("workspace"), chat.Str("agent"), root.List("providers", "").Str("items.0.id")
	c.annsRating = ann.Create("feedback", h.Fields{"message": c.annsChat.Task, "rating": 1}).OK().Str("id")
	c.admin.Create("feedback", h.Fields{"message": c.annsChat.Task, "rating": -1, "comment": adminsOnlySecret}).OK()
	c.annsPrompt = ann.Create("prompts", h.Fields{"command": "mail", "content": "x"}).OK().Str("id")
	c.annsAgent = ann.Create("agents", h.Fields{"name": "Mine", "base": c.agent}).OK().Str("id")
	c.addBackstage()

	c.annsKey, c.shopKey = ann.Key(nil), c.admin.Key(h.Fields{"visitors": true})
	c.visitor = c.shopKey.Visitor("customer")
	c.visitorsChat = c.visitor.Ask("", visitorsSecret)

	c.ownerless = root.Ask(root.Create("sessions", h.Fields{"channel": "telegram"}).OK().Str("id"), ownerlessSecret)
	root.Create("feedback", h.Fields{"message": c.ownerless.Task, "rating": 1, "comment": ownerlessSecret}).OK()
	return c
}

func (c *cast) addBackstage() {
	for _, role := range []string{"system", "tool"} {
		c.toolMessage = c.server.Superuser().Create("messages", h.Fields{"session": c.annsChat.Session, "role": role, "content": backstageSecret}).OK().Str("id")
	}
}

func (c *cast) everyone() []*h.Client {
	return []*h.Client{c.guest, c.visitor, c.shopKey, c.annsKey, c.ann, c.bob, c.admin, c.owner}
}

var castNames = []string{"guest", "visitor", "shopKey", "annsKey", "ann", "bob", "admin", "owner"}

func TestWhoSeesWhat(t *testing.T) {
	c := newCast(t)
	const annAndAdmins, admins = "annsKey ann admin owner", "admin owner"
	type read struct{ path, holds, who string }
	record := func(collection, id, who string) []read {
		return []read{{h.Records(collection), id, who}, {h.Records(collection) + "/" + id, id, who}}
	}
	chat := func(sent h.Sent, secret, who string) []read {
		reads := []read{
			{"/api/chat/sessions/" + sent.Session + "/transcript", secret, who},
			{"/api/chat/boot?session=" + sent.Session, "You said: " + secret + `","contextStart`, strings.TrimPrefix(who, "visitor ")},
			{"/api/chat/tasks/" + sent.Task + "/status", secret, who},
			{"/api/chat/tasks/" + sent.Task + "/stream", secret, who},
			{"/api/chat/sessions?scope=all", secret, admins},
		}
		return append(append(append(reads, record("sessions", sent.Session, who)...), record("messages", sent.Task, who)...), record("tasks", sent.Task, who)...)
	}
	transcript := "/api/chat/sessions/" + c.annsChat.Session + "/transcript"

	for _, reads := range [][]read{
		chat(c.annsChat, annsSecret, annAndAdmins),
		chat(c.ownerless, ownerlessSecret, admins),
		chat(c.visitorsChat, visitorsSecret, "visitor admin owner"),
		record("users", c.visitor.ID, ""),
		record("keys", c.annsKey.KeyID, ""),
		record("visitors", c.visitor.ID, ""),
		record("users", c.ann.ID, annAndAdmins),
		record("workspaces", c.annsWorkspace, "annsKey ann"),
		record("folders", c.ann.Create("folders", h.Fields{"name": "x"}).OK().Str("id"), "annsKey ann"),
		record("prompts", c.annsPrompt, "annsKey ann"),
		record("agents", c.annsAgent, "annsKey ann"),
		record("providers", c.provider, admins),
		record("agents", c.agent, "shopKey annsKey ann bob admin owner"),
		record("feedback", c.annsRating, annAndAdmins),
		record("messages", c.toolMessage, admins),
		{
			{"/api/chat/sessions", annsSecret, "annsKey ann"},
			{"/api/chat/sessions", visitorsSecret, "visitor"},
			{"/api/chat/sessions?externalUser=customer&owner=" + c.visitor.ID, visitorsSecret, "visitor admin owner"},
			{"/api/chat/search?q=secret", visitorsSecret, "visitor"},
			{"/api/chat/search?q=secret", annsSecret, "annsKey ann"},
			{"/api/chat/sessions/" + c.annsChat.Session + "/export?format=json", annsSecret, annAndAdmins},
			{"/api/chat/keys", c.annsKey.KeyID, "ann"},
			{"/api/chat/sessions", ownerlessSecret, ""},
			{"/api/chat/sessions?workspace=" + c.annsWorkspace, annsSecret, "annsKey ann"},
			{"/api/chat/boot?workspace=" + c.annsWorkspace, annsSecret, "annsKey ann"},
			{transcript, backstageSecret, ""},
			{transcript + "?tools=true", backstageSecret, admins},
			{transcript + "?tools=true&around=" + c.toolMessage, backstageSecret, admins},
			{h.Records("feedback"), adminsOnlySecret, "shopKey " + admins}, // the key's user wrote it
			{h.Records("feedback"), ownerlessSecret, admins},
			{h.Records("agents") + "?expand=provider", c.model.URL, admins},
			{h.Records("sessions") + "?expand=agent.provider", c.model.URL, admins},
			{"/api/settings", "Chatkeep", ""},
			{"/api/collections", "sessions", ""},
		},
	} {
		for _, r := range reads {
			var who []string
			for i, user := range c.everyone() {
				if res := user.Get(r.path); strings.Contains(res.Body, r.holds) {
					who = append(who, castNames[i])
				} else if res.Status >= 500 {
					t.Errorf("%s answered %s with %s", r.path, castNames[i], res.Body)
				}
			}
			if got := strings.Join(who, " "); got != r.who {
				t.Errorf("%s shows %q to [%s], want [%s]", r.path, r.holds, got, r.who)
			}
		}
	}
}

func TestWhoMayWriteWhat(t *testing.T) {
	c := newCast(t)
	root := c.server.Superuser()
	type request struct {
		method, path string
		body         any
	}
	create := func(collection string, body h.Fields) request {
		return request{http.MethodPost, h.Records(collection), body}
	}
	update := func(collection, id string, body h.Fields) request {
		return request{http.MethodPatch, h.Records(collection) + "/" + id, body}
	}
	remove := func(collection, id string) request {
		return request{http.MethodDelete, h.Records(collection) + "/" + id, nil}
	}
	always := func(r request) func() request { return func() request { return r } }
	fresh := func(collection string, body h.Fields) string { return root.Create(collection, body).OK().Str("id") }
	login := func(role string) h.Fields {
		return h.Fields{"email": h.NewID() + "@example.com", "password": h.Password, "passwordConfirm": h.Password, "role": role}
	}
	const people, admins, anns = "ann bob admin owner", "admin owner", "annsKey ann"
	const users = "shopKey annsKey " + people
	ann, nobody, provider := c.annsChat, c.ownerless, h.Fields{"name": "Another", "url": c.model.URL}
	annsFolder := h.Fields{"name": "x", "workspace": c.annsWorkspace}
	otherAdmin, otherMember := fresh("users", login("admin")), fresh("users", login("member"))
	password := h.Fields{"password": h.Password, "passwordConfirm": h.Password}

	for _, row := range []struct {
		what, who string
		request   func() request
	}{
		{"start a chat", "visitor " + users, always(create("sessions", nil))},
		// A visitor's choice of workspace is ignored, as their other fields are that belong to the server.
		{"start a chat, naming Ann's workspace", "visitor " + anns, always(create("sessions", h.Fields{"workspace": c.annsWorkspace}))},
		{"send in Ann's chat", anns, always(create("messages", h.Fields{"session": ann.Session, "content": "x"}))},
		{"edit Ann's message", anns, always(create("messages", h.Fields{"replaces": ann.Message, "content": "x"}))},
		{"regenerate Ann's reply", anns, always(create("tasks", h.Fields{"prompt": ann.Message}))},
		{"continue Ann's reply", anns, always(create("tasks", h.Fields{"continues": ann.Task}))},
		{"rename Ann's chat", anns, always(update("sessions", ann.Session, h.Fields{"title": "x"}))},
		{"delete Ann's chat", anns, func() request { return remove("sessions", fresh("sessions", h.Fields{"owner": c.ann.ID})) }},
		{"rate Ann's reply", "annsKey ann admin owner", always(create("feedback", h.Fields{"message": ann.Task, "rating": 1}))},
		{"rate a tool message", admins, always(create("feedback", h.Fields{"message": c.toolMessage, "rating": 1}))},
		{"change Ann's rating", anns, always(update("feedback", c.annsRating, h.Fields{"rating": -1}))},
		{"delete Ann's rating", anns, func() request {
			return remove("feedback", c.ann.Create("feedback", h.Fields{"message": ann.Task, "rating": 1}).OK().Str("id"))
		}},
		{"change a message", "", always(update("messages", ann.Task, h.Fields{"content": "x"}))},
		{"delete a message", "", always(remove("messages", ann.Message))},
		{"change a task", "", always(update("tasks", ann.Task, h.Fields{"status": "queued"}))},
		{"delete a task", "", always(remove("tasks", ann.Task))},

		{"send in the visitor's chat", "visitor", always(create("messages", h.Fields{"session": c.visitorsChat.Session, "content": "x"}))},
		{"rename the visitor's chat", "visitor", always(update("sessions", c.visitorsChat.Session, h.Fields{"title": "x"}))},
		{"rate the visitor's reply", "visitor admin owner", always(create("feedback", h.Fields{"message": c.visitorsChat.Task, "rating": 1}))},
		{"change the visitor's account", "", always(update("users", c.visitor.ID, h.Fields{"name": "x"}))},
		{"make a key", people, always(request{http.MethodPost, "/api/chat/keys", h.Fields{"name": "x"}})},
		{"revoke Ann's key", "ann", func() request { return request{http.MethodDelete, "/api/chat/keys/" + c.ann.Key(nil).KeyID, nil} }},
		{"stop a move from Open WebUI", "owner", always(request{http.MethodDelete, "/api/chat/move-in/x", nil})},
		{"sign in a visitor", "shopKey", always(request{http.MethodPost, "/api/chat/visitors", h.Fields{"externalId": "x"}})},
		{"delete a visitor", "shopKey admin owner", func() request {
			return request{http.MethodDelete, "/api/chat/visitors/" + c.shopKey.Visitor("x").ID, nil}
		}},

		{"send in an ownerless chat", "", always(create("messages", h.Fields{"session": nobody.Session, "content": "x"}))},
		{"regenerate in an ownerless chat", "", always(create("tasks", h.Fields{"prompt": nobody.Message}))},
		{"rename an ownerless chat", "", always(update("sessions", nobody.Session, h.Fields{"title": "x"}))},
		{"rate in an ownerless chat", admins, always(create("feedback", h.Fields{"message": nobody.Task, "rating": 1}))},
		{"archive an ownerless chat", admins, func() request { return update("sessions", fresh("sessions", nil), h.Fields{"archived": true}) }},
		{"delete an ownerless chat", admins, func() request { return remove("sessions", fresh("sessions", nil)) }},
		{"send in Ann's reported chat", "", func() request {
			return create("messages", h.Fields{"session": fresh("sessions", h.Fields{"owner": c.ann.ID, "reported": true}), "content": "x"})
		}},
		{"delete Ann's reported chat", admins, func() request {
			return remove("sessions", fresh("sessions", h.Fields{"owner": c.ann.ID, "reported": true}))
		}},

		{"add a workspace", users, always(create("workspaces", h.Fields{"name": "x"}))},
		{"change Ann's workspace", anns, always(update("workspaces", c.annsWorkspace, h.Fields{"instructions": "x"}))},
		{"delete Ann's workspace", anns, func() request {
			return remove("workspaces", fresh("workspaces", h.Fields{"name": "x", "owner": c.ann.ID}))
		}},
		{"add a folder", users, always(create("folders", h.Fields{"name": "x"}))},
		{"add a folder to Ann's workspace", anns, always(create("folders", annsFolder))},
		{"rename Ann's folder", anns, always(update("folders", fresh("folders", annsFolder), h.Fields{"name": "y"}))},
		{"delete Ann's folder", anns, func() request { return remove("folders", fresh("folders", annsFolder)) }},
		{"save a prompt", people, func() request { return create("prompts", h.Fields{"command": h.NewID(), "content": "x"}) }},
		{"share a prompt", admins, func() request {
			return create("prompts", h.Fields{"command": h.NewID(), "content": "x", "everyone": true})
		}},
		{"change Ann's prompt", "ann", always(update("prompts", c.annsPrompt, h.Fields{"content": "y"}))},
		{"add an own agent", people, always(create("agents", h.Fields{"name": "x", "base": c.agent}))},
		{"change Ann's agent", "ann", always(update("agents", c.annsAgent, h.Fields{"instructions": "x"}))},
		{"add a provider", admins, always(create("providers", provider))},
		{"change a provider", admins, always(update("providers", c.provider, h.Fields{"name": "x"}))},
		{"delete a provider", admins, func() request { return remove("providers", fresh("providers", provider)) }},
		{"check a provider", admins, always(request{http.MethodPost, "/api/chat/providers/check", provider})},
		{"list the pools", admins, always(request{http.MethodGet, "/api/chat/pools", nil})},
		{"add an agent", admins, always(create("agents", h.Fields{"name": "x"}))},
		{"change an agent", admins, always(update("agents", c.agent, h.Fields{"instructions": "x"}))},
		{"delete an agent", admins, func() request { return remove("agents", fresh("agents", h.Fields{"name": "x"})) }},

		{"add a member", admins, func() request { return create("users", login("member")) }},
		{"add an admin", "owner", func() request { return create("users", login("admin")) }},
		{"add an owner", "owner", func() request { return create("users", login("owner")) }},
		{"rename Ann", "ann admin owner", always(update("users", c.ann.ID, h.Fields{"name": "x"}))},
		{"rename an admin", "owner", always(update("users", otherAdmin, h.Fields{"name": "x"}))},
		{"rename the owner", "owner", always(update("users", c.owner.ID, h.Fields{"name": "x"}))},
		{"set a member's password", admins, always(update("users", otherMember, password))},
		{"set an admin's password", "owner", always(update("users", otherAdmin, password))},
		{"suspend a member", admins, always(update("users", otherMember, h.Fields{"suspended": true}))},
		{"suspend an admin", "owner", always(update("users", otherAdmin, h.Fields{"suspended": true}))},
		{"invite a member", admins, always(request{http.MethodPost, "/api/chat/invites", nil})},
		{"invite an admin", "owner", always(request{http.MethodPost, "/api/chat/invites", h.Fields{"role": "admin"}})},
		{"promote a member", "owner", always(update("users", otherMember, h.Fields{"role": "admin"}))},
		{"delete a member", admins, func() request { return remove("users", fresh("users", login("member"))) }},
		{"delete an admin", "owner", always(remove("users", otherAdmin))},
	} {
		var who []string
		for i, user := range c.everyone() {
			r := row.request()
			if res := user.Do(r.method, r.path, r.body); res.Status < 300 {
				who = append(who, castNames[i])
			} else if res.Status >= 500 {
				t.Errorf("%s: %s got %s", row.what, castNames[i], res.Body)
			}
		}
		if got := strings.Join(who, " "); got != row.who {
			t.Errorf("%s: [%s] may, want [%s]", row.what, got, row.who)
		}
	}
}

func TestOnlyItsOwnerStopsAReply(t *testing.T) {
	c := newCast(t)
	held := holdReply(c.model, c.ann, "", "Write")
	for _, user := range []*h.Client{c.guest, c.visitor, c.shopKey, c.bob, c.admin, c.owner} {
		user.Cancel(held.Task)
	}
	held.gate.Open()
	wantReply(t, c.ann, held.Task, "completed", held.text)
}

func TestForeignIDsAnswerAsMissingOnes(t *testing.T) {
	c := newCast(t)
	own := c.bob.Ask("", "Mine")
	probe := func(s h.Sent) (answers []string) {
		for _, res := range []h.Response{
			c.bob.View("sessions", s.Session), c.bob.View("messages", s.Message), c.bob.View("tasks", s.Task),
			c.bob.Update("sessions", s.Session, h.Fields{"title": "x"}), c.bob.Delete("sessions", s.Session),
			c.bob.Get("/api/chat/sessions/" + s.Session + "/transcript"), c.bob.Get("/api/chat/boot?session=" + s.Session),
			c.bob.Status(s.Task), c.bob.Get("/api/chat/tasks/" + s.Task + "/stream"), c.bob.Cancel(s.Task),
			c.bob.Create("feedback", h.Fields{"message": s.Task, "rating": 1}),
			c.bob.Create("messages", h.Fields{"session": s.Session, "content": "x"}),
			c.bob.Create("messages", h.Fields{"session": own.Session, "replaces": s.Message, "content": "x"}),
			c.bob.Create("tasks", h.Fields{"prompt": s.Message}), c.bob.Create("tasks", h.Fields{"continues": s.Task}),
			c.bob.Update("sessions", own.Session, h.Fields{"head": s.Task}),
			c.bob.Get("/api/chat/sessions/" + own.Session + "/transcript?around=" + s.Message),
			c.bob.Get("/api/chat/sessions/" + own.Session + "/transcript?before=" + s.Task),
			c.bob.Get("/api/chat/sessions/" + own.Session + "/transcript?after=" + s.Message),
		} {
			answers = append(answers, fmt.Sprint(res.Status, " ", res.Body))
		}
		return answers
	}
	missing := probe(h.Sent{Message: h.NewID(), Session: h.NewID(), Task: h.NewID()})
	for _, foreign := range []h.Sent{c.annsChat, c.ownerless, holdReply(c.model, c.ann, "", "Write").Sent} {
		for i, answer := range probe(foreign) {
			h.Equal(t, fmt.Sprint("probe ", i), answer, missing[i])
		}
	}
	h.Equal(t, "status", c.bob.Status(c.annsChat.Task).Get("@ugly").Raw, `{"status":"unknown"}`)
	c.guest.Get("/api/chat/tasks/" + c.annsChat.Task + "/status").Want(401)
}

func TestBackRelationsAreForSuperusers(t *testing.T) {
	c := newCast(t)
	const via = "sessions_via_agent"
	filter := url.QueryEscape(via + `.title !~ "ann"`)
	for _, query := range []string{"filter=" + filter, "sort=" + via + ".title", "expand=" + via, "filter=" + strings.Replace(filter, "_via_", "%5Fvia%5F", 1)} {
		c.server.Superuser().Get(h.Records("agents") + "?" + query).OK()
		for _, user := range []*h.Client{c.bob, c.admin} {
			if res := user.Get(h.Records("agents") + "?" + query); res.Status != 400 && res.Status != 403 {
				t.Errorf("?%s answered %d", query, res.Status)
			}
		}
	}

	// A subscription's filter must not tell what the title of a hidden chat lacks either.
	sly := "agents/*?options=" + url.QueryEscape(`{"query":{"filter":"`+via+`.title !~ 'absent'"}}`)
	escaped := "agents/*?options=" + url.QueryEscape(`{"query":{"filter":"sessions\u005fvia_agent.title !~ 'absent'"}}`)
	realtime := c.bob.Realtime(sly, escaped, "agents/*")
	for _, name := range []string{"First", "Second"} {
		c.admin.Update("agents", c.agent, h.Fields{"name": name}).OK()
		realtime.Await("agents/*", map[string]string{"record.name": name})
	}
	h.Equal(t, "events that passed the filter", len(realtime.Events(sly))+len(realtime.Events(escaped)), 0)
}
