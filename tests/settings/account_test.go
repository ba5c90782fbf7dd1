package settings

import (
	"strings"
	"testing"

	h "github.com/chatkeep/chatkeep/tests/harness"
)

const emailPath = "/api/chat/account/email"

func TestNamesAreTrimmedAndBlankOnesRefused(t *testing.T) {
	server := h.Start(t)
	owner := server.Owner()
	for collection, c := range map[string]struct {
		names []string
		rest  h.Fields
	}{
		"users": {[]string{"name", "externalId"},
			h.Fields{"email": " ada@example.com ", "password": h.Password, "passwordConfirm": h.Password}},
		"workspaces": {[]string{"name"}, h.Fields{}},
		"providers":  {[]string{"name"}, h.Fields{"url": "http://" + h.FreeAddress(t)}},
		"agents":     {[]string{"name", "slug", "model"}, h.Fields{}},
		"bot_people": {[]string{"name", "externalId"}, h.Fields{"service": "slack"}},
	} {
		for _, field := range c.names {
			c.rest[field] = " \u00a0\t"
			wantRefusal(t, owner.Create(collection, c.rest), field, "only spaces")
			c.rest[field] = " U1\u200b\n"
		}
		created := owner.Create(collection, c.rest).OK()
		for _, field := range c.names {
			want(t, collection+"."+field, created.Str(field), "U1")
		}
		wantRefusal(t, owner.Update(collection, created.Str("id"), h.Fields{"name": "  "}), "name", "only spaces")
	}
}

func TestTooLongAPasswordIsRefusedByName(t *testing.T) {
	owner := h.Start(t).Owner()
	create := func(password string) h.Response {
		return owner.Create("users", h.Fields{"email": "ada@example.com", "password": password, "passwordConfirm": password})
	}
	for _, password := range []string{strings.Repeat("a", 72), strings.Repeat("a", 80), strings.Repeat("密", 25)} {
		wantRefusal(t, create(password), "password", "at most 71 characters")
	}
	create(strings.Repeat("a", 71)).OK()
}

func TestLinkingAnExternalIDCountsItsChats(t *testing.T) {
	server := h.Start(t)
	owner, ann := server.Owner(), server.Member()
	for _, key := range []string{"web:ada", "web:ada", "web:bob"} {
		agent := owner.AgentKey(owner.Create("agents", h.Fields{"name": "Garden"}).OK().Str("id"))
		activity := h.Fields{"sessionKey": key, "eventId": "e1", "role": "user", "ts": 1780000000000, "text": "Hello"}
		agent.Post("/api/chat/activity", activity).OK()
	}
	link := func(id string) string {
		return owner.Update("users", ann.ID, h.Fields{"externalId": id}).OK().Str("claimedChats")
	}
	want(t, "claimed", []string{link(" ada "), link("ada"), link("nobody"), link("bob")}, []string{"2", "", "0", "1"})
	want(t, "her chats", ann.List("sessions", "").Num("totalItems"), 1)
}

func TestAnOwnerChangesTheirEmail(t *testing.T) {
	server := h.Start(t)
	owner, admin := server.Owner(), server.Admin()
	change := func(c *h.Client, email, password string) h.Response {
		return c.Post(emailPath, h.Fields{"email": email, "password": password})
	}
	change(server.Guest(), "new@example.com", h.Password).Want(401)
	change(admin, "new@example.com", h.Password).Want(403)
	wantRefusal(t, change(owner, "new@example.com", "wrong"), "password", "not your password")
	for _, email := range []string{"", "nonsense", admin.Email} {
		wantRefusal(t, change(owner, email, h.Password), "email", "")
	}

	changed := change(owner, " new@example.com", h.Password).OK()
	want(t, "the answer", changed.Str("[record.email,record.verified,meta.superuser]"), `["new@example.com",true,true]`)
	owner.Get("/api/chat/boot").Want(401)
	owner = server.Guest().With("Authorization", changed.Str("token"))
	server.SignIn("users", "new@example.com")

	// A superuser whose password has changed may be someone else by now.
	root := server.SignIn("_superusers", "new@example.com")
	root.Update("_superusers", root.ID, h.Fields{"password": "another one", "passwordConfirm": "another one"}).OK()
	changed = change(owner, "newer@example.com", h.Password).OK()
	want(t, "whether the superuser followed", changed.Str("meta.superuser"), false)

	owner = server.SignIn("users", "newer@example.com")
	for range 9 { // and one above
		change(owner, "newest@example.com", "wrong").Want(400)
	}
	change(owner, "newest@example.com", h.Password).Want(429)
}
