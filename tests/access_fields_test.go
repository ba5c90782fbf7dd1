package tests

import (
	"net/http"
	"strings"
	"testing"

	h "github.com/chatkeep/chatkeep/tests/harness"
)

// The server may refuse these writes or ignore them, so the tests look at what was stored.

func TestNobodyRaisesTheirRole(t *testing.T) {
	server, _, ann := startChat(t)
	admin, root := server.Admin(), server.Superuser()
	for _, body := range []any{
		h.Fields{"role": "owner"}, h.Fields{"role+": "owner"}, h.Fields{"role": []string{"member", "owner"}}, h.Fields{"externalId": "boss"},
		h.Form{Fields: map[string]string{"role": "owner"}}, h.Form{Fields: map[string]string{"@jsonPayload": `{"role":"owner"}`}},
	} {
		ann.Update("users", ann.ID, body)
		h.Equal(t, "member", root.View("users", ann.ID).Str("[role,externalId]"), `["member",""]`)
		admin.Update("users", admin.ID, body)
		h.Equal(t, "admin", root.View("users", admin.ID).Str("role"), "admin")
	}

	// Opening sign-up in the admin UI opens nothing else.
	root.Do(http.MethodPatch, "/api/collections/users", h.Fields{"createRule": ""}).OK()
	for _, role := range []string{"owner", "admin", ""} {
		server.Guest().Create("users", h.Fields{"email": "new" + role + "@example.com", "password": h.Password, "passwordConfirm": h.Password, "role": role})
	}
	h.Equal(t, "newcomers with a higher role", root.List("users", `email ~ "new%" && role != "member"`).Num("totalItems"), 0)
	h.Equal(t, "a newcomer's workspaces", server.SignIn("users", "new@example.com").List("workspaces", "").Num("totalItems"), 1)
}

func TestLastOwnerStays(t *testing.T) {
	server, _, _ := startChat(t)
	owner := server.Owner()
	owner.Update("users", owner.ID, h.Fields{"role": "member"}).Want(400)
	owner.Delete("users", owner.ID).Want(400)
	h.Equal(t, "set-up", server.Guest().Get("/api/chat/setup").Str("required"), "false")
}

func TestNobodyForgesTheServersFields(t *testing.T) {
	c := newCast(t)
	root := c.server.Superuser()
	for _, user := range []*h.Client{c.bob, c.owner} {
		own := user.Ask("", "Mine")
		user.Create("messages", h.Fields{"session": own.Session, "content": "forged", "role": "assistant"})
		user.Create("messages", h.Fields{
			"session": own.Session, "content": "forged", "parent": c.annsChat.Task, "task": c.annsChat.Task,
			"reasoning": "forged", "status": "completed", "model": "forged", "sentAt": "2001-01-01 00:00:00Z",
		})
		user.Create("tasks", h.Fields{
			"prompt": own.Message, "session": c.annsChat.Session, "owner": c.ann.ID, "model": "forged", "completedAt": "2001-01-01 00:00:00Z",
		})
		chat := h.Fields{"owner": c.ann.ID, "messageCount": 99, "summary": "forged", "reported": true, "sessionKey": "forged", "preview": "forged"}
		user.Create("sessions", chat)
		user.Create("sessions", h.Fields{"head": c.annsChat.Task})
		user.Create("sessions", h.Fields{"channel": "internal"})
		user.Update("sessions", own.Session, chat)
		user.Update("sessions", own.Session, h.Fields{"messageCount+": 99, "channel": "internal"})
		user.Update("sessions", own.Session, h.Fields{"workspace": c.annsWorkspace})
		user.Update("sessions", own.Session, h.Fields{"head": c.annsChat.Task})

		user.Create("workspaces", h.Fields{"name": "forged", "owner": c.ann.ID})
		user.Update("workspaces", user.Create("workspaces", h.Fields{"name": "forged"}).OK().Str("id"), h.Fields{"owner": c.ann.ID})
		user.Create("feedback", h.Fields{"message": own.Task, "rating": 1, "author": c.ann.ID, "source": "slack", "session": c.annsChat.Session})
		rating := user.Create("feedback", h.Fields{"message": own.Task, "rating": 1, "comment": "forged"}).OK().Str("id")
		user.Update("feedback", rating, h.Fields{"message": c.annsChat.Task, "author": c.ann.ID, "source": "slack", "session": c.annsChat.Session})
	}

	ids := strings.NewReplacer("ANN", c.ann.ID, "CHAT", c.annsChat.Session, "REPLY", c.annsChat.Task, "SPACE", c.annsWorkspace)
	for collection, filter := range map[string]string{
		"messages": `content = "forged" && (role != "user" || reasoning != "" || model = "forged" || parent = "REPLY" || task = "REPLY" || sentAt < "2002")`,
		"tasks":    `id != "REPLY" && (session = "CHAT" || owner = "ANN" || model = "forged" || completedAt ~ "2001-")`,
		"sessions": `id != "CHAT" && (owner = "ANN" || workspace = "SPACE" || head = "REPLY" || messageCount > 90 || summary != "" ||
			reported = true || sessionKey != "" || channel = "internal" || (preview = "forged" && messageCount = 0))`,
		"workspaces": `name = "forged" && owner = "ANN"`,
		"feedback":   `source = "slack" || (comment = "forged" && (author = "ANN" || message = "REPLY" || session = "CHAT"))`,
	} {
		h.Equal(t, "forged "+collection, root.List(collection, ids.Replace(filter)).OK().Str("items"), "[]")
	}
}

func TestBatchAPICannotWriteChats(t *testing.T) {
	server, _, ann := startChat(t)
	root := server.Superuser()
	root.Do(http.MethodPatch, "/api/settings", h.Fields{"batch": h.Fields{"enabled": true, "maxRequests": 5, "timeout": 30}}).OK()
	sent := ann.Ask("", "Hello")
	for _, request := range []h.Fields{
		{"method": "POST", "url": h.Records("messages"), "body": h.Fields{"session": sent.Session, "role": "assistant", "content": "forged"}},
		{"method": "PUT", "url": h.Records("sessions"), "body": h.Fields{"id": sent.Session, "messageCount": 99}},
		{"method": "PATCH", "url": h.Records("users") + "/" + ann.ID, "body": h.Fields{"role": "owner"}},
	} {
		ann.Post("/api/batch", h.Fields{"requests": []h.Fields{request}}).Want(400)
	}
	h.Equal(t, "messages", []int{root.View("sessions", sent.Session).Num("messageCount"), root.List("messages", "").Num("totalItems")}, []int{2, 2})
}
