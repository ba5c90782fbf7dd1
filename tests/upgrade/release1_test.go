package upgrade_test

import (
	"net/url"
	"testing"

	h "github.com/chatkeep/chatkeep/tests/harness"
)

// fromRelease1 starts a server on release 1's folder, after changing that by SQL as release 1 could have.
func fromRelease1(t *testing.T, statements string) (*h.Server, manifest) {
	t.Parallel()
	server := h.New(t, h.NewModel(t).Env(), settings)
	m := unpack(t, "testdata/v0.1.0.zip", server.Dir)
	if _, err := server.DB("data.db").Exec(statements); err != nil {
		t.Fatal(err)
	}
	server.Start()
	return server, m
}

func TestUsersWhoseEmailsDifferInCaseBothKeepWorking(t *testing.T) {
	server, _ := fromRelease1(t, `
		UPDATE users SET email = 'mia@example.com' WHERE role = 'owner';
		UPDATE users SET email = 'Mia@Example.com' WHERE id = (SELECT min(id) FROM users WHERE role = 'member')`)
	owner, member := server.SignIn("users", "mia@example.com"), server.SignIn("users", "Mia@Example.com")
	for role, user := range map[string]*h.Client{"owner": owner, "member": member} {
		if got := user.Update("users", user.ID, h.Fields{"name": "Mia"}).OK().Str("role"); got != role {
			t.Errorf("the %s has signed in as a %s", role, got)
		}
	}
	owner.Create("users", h.Fields{"email": "MIA@example.com", "password": h.Password, "passwordConfirm": h.Password}).Want(400)
}

func TestOlderChatsAreFoundFromAnotherKeyboard(t *testing.T) {
	server, m := fromRelease1(t, `UPDATE messages SET content = content || ' یادداشت' WHERE role = 'user'`)
	ann := server.SignIn("users", m.Member)
	h.Eventually(t, "the chats to be indexed again", func() bool {
		return ann.Get("/api/chat/search?q="+url.QueryEscape("يادداشت")).OK().Num("items.#") > 0
	})
}
