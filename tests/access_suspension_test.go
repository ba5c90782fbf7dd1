package tests

import (
	"net/http"
	"strings"
	"testing"

	h "github.com/chatkeep/chatkeep/tests/harness"
)

func (c *cast) suspend(suspended bool, users ...*h.Client) {
	for _, user := range users {
		c.owner.Update("users", user.ID, h.Fields{"suspended": suspended}).OK()
	}
}

// Ann and the admin are suspended, and with them Ann's key, the shop's key and its visitor.
func TestWhatTheSuspendedReach(t *testing.T) {
	c := newCast(t)
	c.server.AddTools(h.NewToolServer(t), "never")
	c.model.Run("Use a tool", h.Use("lab__read", "{}"), h.Reply{Text: "Done"})
	c.ann.Ask("", "Use a tool")
	document := c.ann.AddDocument(c.annsWorkspace, "own.txt", annsSecret)
	file := "/api/files/documents/" + document.Str("id") + "/" + document.Str("file") + "?token="
	address := func(res h.Response, field string) string {
		return strings.TrimPrefix(res.OK().Str(field), c.server.URL)
	}
	feed := func(owner *h.Client, filter string) string {
		return address(owner.Post("/api/chat/feeds", h.Fields{"name": "News", "filter": filter}), "urls.json")
	}
	chat := "/api/chat/sessions/" + c.annsChat.Session

	type read struct {
		who         *h.Client
		path, holds string
		// returns says that it works again once the suspension is lifted. A login does not.
		returns bool
	}
	reads := []read{
		{c.guest, address(c.ann.Post(chat+"/shares", h.Fields{}), "url"), "secret", true},
		{c.guest, feed(c.ann, ""), "secret", true},
		{c.guest, feed(c.admin, "scope=all"), "secret", true},
		{c.guest, address(c.ann.Post(chat+"/export?format=json", nil), "url"), annsSecret, false},
		{c.guest, file + c.ann.Post("/api/files/token", nil).OK().Str("token"), annsSecret, false},
		{c.guest, file + c.annsKey.Post("/api/files/token", nil).OK().Str("token"), annsSecret, true},
		{c.visitor, "/api/chat/sessions", visitorsSecret, true},
		{c.shopKey, "/v1/models", `"data":[`, true},
		{c.admin, "/api/chat/sessions?scope=all", annsSecret, false},
		{c.admin, "/api/chat/insights", "backlog", false},
	}
	for path, holds := range map[string]string{
		"/api/chat/sessions": annsSecret, "/api/chat/search?q=secret": annsSecret, "/api/chat/boot": annsSecret,
		chat + "/transcript": annsSecret, chat + "/export?format=json": annsSecret, "/api/chat/export": "PK",
		"/api/chat/tasks/" + c.annsChat.Task + "/stream":                   annsSecret,
		"/api/chat/documents/search?q=secret&workspace=" + c.annsWorkspace: annsSecret,
		h.Records("messages"): annsSecret, h.Records("documents"): "own.txt", h.Records("tool_calls"): `"read"`,
	} {
		reads = append(reads, read{c.ann, path, holds, false}, read{c.annsKey, path, holds, true})
	}
	wantShown := func(when string, shows func(read) bool) {
		for _, r := range reads {
			if res := r.who.Get(r.path); strings.Contains(res.Body, r.holds) != shows(r) || res.Status >= 500 {
				t.Errorf("%s, %s answers %d %.200s", when, r.path, res.Status, res.Body)
			}
		}
	}
	wantShown("before", func(read) bool { return true })

	topics := []string{"chat/me", "chat/all", "chat/tasks/" + c.annsChat.Task, "messages/*"}
	suspended := []*h.Client{c.ann, c.annsKey, c.admin, c.shopKey, c.visitor}
	var listeners []*h.Realtime
	for _, caller := range suspended {
		listeners = append(listeners, c.guest.Realtime())
		listeners[len(listeners)-1].SubscribeAs(caller, topics...).OK()
	}
	c.suspend(true, c.ann, c.admin)
	wantShown("while suspended", func(read) bool { return false })
	for _, listener := range listeners {
		h.Eventually(t, "the server to hang up", listener.Ended)
	}
	for route := range routesForKeys {
		method, path, _ := strings.Cut(route, " ")
		for _, caller := range suspended {
			path := pathParameter.ReplaceAllString(path, caller.ID)
			got := caller.Do(method, path, h.Fields{}).Status
			if got != http.StatusUnauthorized && got != c.guest.Do(method, path, h.Fields{}).Status {
				t.Errorf("%s answers the suspended with %d, and a guest otherwise", route, got)
			}
		}
	}
	c.owner.Get(chat + "/transcript").OK()
	c.bob.Ask("", "Mine")

	c.suspend(false, c.ann, c.admin)
	wantShown("afterwards", func(r read) bool { return r.returns })
	c.server.SignIn("users", c.ann.Email).Ask(c.annsChat.Session, "Back again")
}
