package tests

import (
	"net/http"
	"regexp"
	"strings"
	"testing"

	h "github.com/chatkeep/chatkeep/tests/harness"
)

// Who gets past a route's door with a key. The tables in access_test.go say what they find behind it.
const (
	noKey           = ""
	keys            = "shopKey"
	keysAndVisitors = "visitor shopKey"
)

var routesForKeys = map[string]string{
	"GET /api/chat/sessions":                  keysAndVisitors,
	"GET /api/chat/sessions/{id}/transcript":  keysAndVisitors,
	"GET /api/chat/search":                    keysAndVisitors,
	"GET /api/chat/tasks/{id}/status":         keysAndVisitors,
	"GET /api/chat/tasks/{id}/stream":         keysAndVisitors,
	"POST /api/chat/tasks/{id}/cancel":        keysAndVisitors,
	"POST /api/chat/tool-calls/{id}/decision": keysAndVisitors,
	"POST /api/ai-sdk":                        keysAndVisitors,
	"GET /api/ai-sdk/{chat}/stream":           keysAndVisitors,
	"GET /api/ai-sdk/{chat}/messages":         keysAndVisitors,
	"POST /api/ai-sdk/{chat}/stop":            keysAndVisitors,
	"POST /api/files/token":                   keysAndVisitors,
	"GET /v1/models":                          keysAndVisitors,
	"GET /v1/models/{id}":                     keysAndVisitors,

	"POST /v1/chat/completions":             keys,
	"GET /v1/chat/completions/{id}":         keys,
	"POST /v1/chat/completions/{id}/cancel": keys,
	"POST /v1/responses":                    keys,
	"GET /v1/responses":                     keys,
	"POST /v1/responses/compact":            keys,
	"GET /v1/responses/{id}":                keys,
	"DELETE /v1/responses/{id}":             keys,
	"POST /v1/responses/{id}/cancel":        keys,
	"GET /v1/responses/{id}/input_items":    keys,
	"GET /api/chat/boot":                    keys,
	"POST /api/chat/sessions/batch":         keys,
	"GET /api/chat/sessions/{id}/export":    keys,
	"GET /api/chat/export":                  keys,
	"POST /api/chat/import":                 keys,
	"GET /api/chat/import":                  keys,
	"POST /api/chat/sync":                   keys,
	"GET /api/chat/sync":                    keys,
	"GET /api/chat/usage":                   keys,
	"GET /api/chat/budgets":                 keys,
	"GET /api/chat/bots":                    keys,
	"GET /api/chat/documents/search":        keys,
	"GET /api/chat/documents/status":        keys,
	"POST /api/chat/visitors":               keys,
	"DELETE /api/chat/visitors/{id}":        keys,

	"POST /api/chat/tool-servers/{id}/check":        noKey,
	"GET /api/chat/tool-accounts":                   noKey,
	"POST /api/chat/tool-accounts/{id}/connect":     noKey,
	"POST /api/chat/tool-accounts/callback":         noKey,
	"DELETE /api/chat/tool-accounts/{id}":           noKey,
	"GET /api/chat/documents/embedding":             noKey,
	"PATCH /api/chat/documents/embedding":           noKey,
	"POST /api/chat/account/email":                  noKey,
	"POST /api/chat/bots/code":                      noKey,
	"DELETE /api/chat/bots/{service}/link":          noKey,
	"POST /api/chat/keys":                           noKey,
	"GET /api/chat/keys":                            noKey,
	"DELETE /api/chat/keys/{id}":                    noKey,
	"POST /api/chat/sessions/{id}/export":           noKey,
	"POST /api/chat/export":                         noKey,
	"POST /api/chat/sessions/{id}/shares":           noKey,
	"GET /api/chat/sessions/{id}/shares":            noKey,
	"GET /api/chat/sessions/{id}/shares/preview":    noKey,
	"DELETE /api/chat/shares/{id}":                  noKey,
	"POST /api/chat/feeds":                          noKey,
	"GET /api/chat/feeds":                           noKey,
	"DELETE /api/chat/feeds/{id}":                   noKey,
	"GET /api/chat/audit":                           noKey,
	"GET /api/chat/budgets/keys":                    noKey,
	"POST /api/chat/move-in":                        noKey,
	"GET /api/chat/move-in":                         noKey,
	"POST /api/chat/move-in/{id}/start":             noKey,
	"DELETE /api/chat/move-in/{id}":                 noKey,
	"GET /api/chat/overview":                        noKey,
	"GET /api/chat/backups/status":                  noKey,
	"POST /api/chat/providers/check":                noKey,
	"GET /api/chat/pools":                           noKey,
	"GET /api/chat/web-search":                      noKey,
	"PUT /api/chat/web-search":                      noKey,
	"POST /api/chat/webhook-deliveries/{id}/resend": noKey,
	"GET /api/chat/agents/keys":                     noKey,
	"POST /api/chat/agents/{id}/key":                noKey,
	"DELETE /api/chat/agents/{id}/key":              noKey,
	"POST /api/chat/sessions/{id}/summarize":        noKey,
	"GET /api/chat/insights":                        noKey,
	"PATCH /api/chat/insights":                      noKey,
	"POST /api/chat/insights/run":                   noKey,
	"POST /api/chat/insights/stop":                  noKey,

	"POST /api/chat/account/sign-out":     noKey,
	"POST /api/chat/invites":              noKey,
	"GET /api/chat/invites":               noKey,
	"DELETE /api/chat/invites/{id}":       noKey,
	"GET /api/chat/users/{id}/belongings": noKey,

	"POST /api/collections/users/auth-refresh":         noKey,
	"POST /api/collections/keys/auth-refresh":          noKey,
	"POST /api/collections/visitors/auth-refresh":      noKey,
	"POST /api/collections/users/request-email-change": noKey,
	"POST /api/collections/users/impersonate/{id}":     noKey,
	"POST /api/collections/users/records":              noKey,
	"PATCH /api/collections/users/records/{id}":        noKey,
	"DELETE /api/collections/users/records/{id}":       noKey,
	"POST /api/batch":   noKey,
	"GET /api/settings": noKey,
	"GET /api/backups":  noKey,
}

var pathParameter = regexp.MustCompile(`\{\w+\}`)

func TestKeysAndVisitorsAtEveryRoute(t *testing.T) {
	c := newCast(t)
	for route, want := range routesForKeys {
		method, path, _ := strings.Cut(route, " ")
		var who []string
		for i, caller := range []*h.Client{c.visitor, c.shopKey} {
			res := caller.Do(method, pathParameter.ReplaceAllString(path, caller.ID), h.Fields{})
			if res.Status >= 500 {
				t.Errorf("%s answered %s", route, res.Body)
			} else if res.Status != http.StatusForbidden {
				who = append(who, castNames[1+i])
			}
		}
		if got := strings.Join(who, " "); got != want {
			t.Errorf("%s lets in [%s], want [%s]", route, got, want)
		}
	}
}

// An admin's key finds in every collection what a member does who owns nothing, and a visitor what a guest does.
func TestKeysAndVisitorsAtEveryCollection(t *testing.T) {
	c := newCast(t, h.Env{"CHATKEEP_OUTBOUND_ALLOW": "127.0.0.1/32"})
	root := c.server.Superuser()
	tools := h.NewToolServer(t)
	c.server.AddTools(tools, "never")
	c.model.Run("Use a tool", h.Use("lab__read", "{}"), h.Reply{Text: "Done"})
	hook := h.Fields{"url": c.model.URL + "/hook", "events": []string{"reply.finished"}, "secret": "whsec_" + strings.Repeat("a", 32)}
	c.admin.Create("webhooks", hook).OK()
	c.ann.Ask("", "Use a tool")
	h.Eventually(t, "a delivery", func() bool { return c.admin.List("webhook_deliveries", "").Num("items.#") > 0 })
	c.ann.AddDocument(c.annsWorkspace, "own.txt", annsSecret)
	c.owner.AwaitDocument(c.owner.Create("documents", h.DocumentForm("agent", c.agent, "all.txt", "For all")).OK().Str("id"))
	c.ann.Post("/api/chat/sessions/"+c.annsChat.Session+"/shares", h.Fields{}).OK()
	c.ann.Post("/api/chat/feeds", h.Fields{"name": "Mine"}).OK()

	const signedIn = `@request.auth.id != ""`
	root.Post("/api/collections", h.Fields{
		"name": "memos", "listRule": signedIn, "viewRule": signedIn, "createRule": signedIn,
		"fields": []h.Fields{{"name": "file", "type": "file", "protected": true}},
	}).OK()
	visitor := c.shopKey.Visitor("someone new")
	realtime := visitor.Realtime("memos/*", "sessions/*")
	memo := root.Create("memos", h.Form{Files: []h.File{{Field: "file", Name: "memo.txt", Data: []byte("Internal")}}}).OK()

	others := func(caller *h.Client, collection string) []string {
		var ids []string
		for _, record := range caller.List(collection, "").Get("items").Array() {
			if !strings.Contains(record.Get("[id,owner,author]").Raw, `"`+caller.ID+`"`) {
				ids = append(ids, record.Get("id").Str)
			}
		}
		return ids
	}
	adds := func(caller *h.Client, collection string) bool {
		return caller.Create(collection, h.Fields{}).Status < 300
	}
	collections := root.Get("/api/collections?perPage=200").OK().Strs("items.#.name")
	for _, name := range collections {
		h.Equal(t, "the visitor's "+name, others(visitor, name), others(c.guest, name))
		h.Equal(t, "the key's "+name, others(c.shopKey, name), others(c.bob, name))
	}
	for _, name := range collections {
		h.Equal(t, "the visitor adds to "+name, adds(visitor, name), name == "sessions")
		h.Equal(t, "the key adds to "+name, adds(c.shopKey, name), adds(c.bob, name))
	}

	file := "/api/files/memos/" + memo.Str("id") + "/" + memo.Str("file") + "?token="
	c.guest.Get(file + c.shopKey.Post("/api/files/token", nil).OK().Str("token")).OK()
	c.guest.Get(file + visitor.Post("/api/files/token", nil).OK().Str("token")).Want(404)
	realtime.Await("sessions/*", nil)
	h.Equal(t, "memos that the visitor heard of", len(realtime.Events("memos/*")), 0)
}
