// Package people tests how people join and leave. The access table in the folder above has what a
// suspended user's logins can still reach.
package people

import (
	"net/http"
	"strings"
	"testing"

	h "github.com/chatkeep/chatkeep/tests/harness"
)

const invitesPath = "/api/chat/invites"

type world struct {
	*h.Server
	t     *testing.T
	model *h.Model
	owner *h.Client
}

func start(t *testing.T, envs ...h.Env) world {
	t.Helper()
	t.Parallel()
	model := h.NewModel(t)
	server := h.Start(t, append(envs, model.Env())...)
	return world{Server: server, t: t, model: model, owner: server.Owner()}
}

// invite returns the token of a new invite.
func invite(admin *h.Client, wanted h.Fields) string {
	_, token, _ := strings.Cut(admin.Post(invitesPath, wanted).OK().Str("url"), "/join#")
	return token
}

func (w world) check(token string) h.Response {
	return w.Guest().Post(invitesPath+"/check", h.Fields{"token": token})
}

func (w world) accept(token, email string) h.Response {
	return w.Guest().Post(invitesPath+"/accept", h.Fields{"token": token, "email": email, "password": h.Password})
}

func (w world) signIn(email string) h.Response {
	login := h.Fields{"identity": email, "password": h.Password}
	return w.Guest().Post("/api/collections/users/auth-with-password", login)
}

func (w world) configureUsers(options h.Fields) {
	w.Superuser().Do(http.MethodPatch, "/api/collections/users", options).OK()
}

func suspend(admin *h.Client, id string, suspended bool) h.Response {
	return admin.Update("users", id, h.Fields{"suspended": suspended})
}

func (w world) addGroup(name string, members ...string) string {
	return w.owner.Create("groups", h.Fields{"name": name, "members": members}).OK().Str("id")
}

// groupsOf returns the names of a user's groups, in order and with spaces between them.
func (w world) groupsOf(id string) string {
	groups := w.owner.Get(h.Records("groups") + "?sort=name&filter=members~'" + id + "'").OK()
	return strings.Join(groups.Strs("items.#.name"), " ")
}

func (w world) exec(statement string, args ...any) {
	w.t.Helper()
	if _, err := w.DB("data.db").Exec(statement, args...); err != nil {
		w.t.Fatal(err)
	}
}

// count takes what follows FROM.
func (w world) count(rows string, args ...any) (n int) {
	w.t.Helper()
	if err := w.DB("data.db").QueryRow("SELECT count(*) FROM "+rows, args...).Scan(&n); err != nil {
		w.t.Fatal(err)
	}
	return n
}

func wantRefusal(t *testing.T, res h.Response, status int, words string) {
	t.Helper()
	if res.Status != status || !strings.Contains(strings.ToLower(res.Body), words) {
		t.Errorf("want %d with %q, got %d %s", status, words, res.Status, res.Body)
	}
}
