package operations_test

import (
	"database/sql"
	"fmt"
	"net/http"
	"strings"
	"sync"
	"testing"

	h "github.com/chatkeep/chatkeep/tests/harness"
)

func execute(t *testing.T, db *sql.DB, statement string) {
	t.Helper()
	_, err := db.ExecContext(t.Context(), statement)
	h.Equal(t, statement, err, nil)
}

func count(t *testing.T, db *sql.DB, rows string) (n int) {
	t.Helper()
	h.Equal(t, "count "+rows, db.QueryRowContext(t.Context(), `SELECT count(*) FROM `+rows).Scan(&n), nil)
	return n
}

func TestADeletedUserHasNoAccessWhileTheirChatsRemain(t *testing.T) {
	server, model, ann := start(t, nil)
	old := ann.Ask("", "Remember this")
	share := ann.Post("/api/chat/sessions/"+old.Session+"/shares", nil).OK().Str("url")
	feed := ann.Post("/api/chat/feeds", h.Fields{"name": "All"}).OK().Str("urls.atom")
	person := h.Fields{"service": "telegram", "externalId": "7", "user": ann.ID}
	server.Superuser().Create("bot_people", person).OK()
	model.On("Write", h.Reply{Text: longReply, Gate: h.NewGate(1)})
	stream := ann.Stream(ann.Send("", "Write").Task)
	stream.Until(func() bool { return stream.Text != "" })
	// A chat that cannot be deleted holds the delete half way.
	data := server.DB("data.db")
	execute(t, data, `CREATE TRIGGER stuck BEFORE DELETE ON sessions WHEN old.id = '`+old.Session+`'
		BEGIN SELECT raise(ABORT, 'stuck'); END`)

	server.Owner().Delete("users", ann.ID).OK()
	for err := error(nil); err == nil && !stream.Done.Exists(); {
		_, err = stream.Read()
	}
	ann.Get("/api/chat/sessions").Want(http.StatusUnauthorized)
	login := h.Fields{"identity": ann.Email, "password": h.Password}
	server.Guest().Post("/api/collections/users/auth-with-password", login).Want(http.StatusBadRequest)
	for _, link := range []string{share, feed} {
		server.Guest().Get(strings.TrimPrefix(link, server.URL)).Want(http.StatusNotFound)
	}
	h.Equal(t, "links to bots", count(t, data, `bot_people`), 0)
	h.Equal(t, "chats left", count(t, data, `sessions`), 1)
	namesake := h.Fields{"id": ann.ID, "email": ann.Email, "password": h.Password, "passwordConfirm": h.Password}
	server.Owner().Create("users", namesake).Want(http.StatusBadRequest)

	server.Kill()
	execute(t, data, `DROP TRIGGER stuck`)
	server.Start()
	h.Eventually(t, "the delete to finish", func() bool { return count(t, data, `pending_deletes`) == 0 })
	for _, table := range []string{"sessions", "workspaces", "shares", "feeds"} {
		h.Equal(t, table+" left", count(t, data, table+` WHERE owner = '`+ann.ID+`'`), 0)
	}
	h.Equal(t, "calls", len(model.CallsFor("Write")), 1)
	server.Owner().Create("users", namesake).OK()
}

func TestKillDuringADelete(t *testing.T) {
	const chats = 1000
	for collection, field := range map[string]string{"users": "owner", "workspaces": "workspace", "agents": "agent"} {
		t.Run(collection, func(t *testing.T) {
			server, _, ann := start(t, nil)
			ids := map[string]string{
				"owner":     ann.ID,
				"workspace": ann.Create("workspaces", h.Fields{"name": "Work"}).OK().Str("id"),
				"agent":     server.Owner().Create("agents", h.Fields{"name": "Poet"}).OK().Str("id"),
			}
			data, id, root := server.DB("data.db"), ids[field], server.Superuser()
			execute(t, data, fmt.Sprintf(`
				WITH RECURSIVE n (i) AS (VALUES (1) UNION ALL SELECT i + 1 FROM n WHERE i < %d)
				INSERT INTO sessions (id, owner, workspace, agent) SELECT format('%%015d', i), '%s', '%s', '%s' FROM n`,
				chats, ids["owner"], ids["workspace"], ids["agent"]))
			itsChats := fmt.Sprintf(`sessions WHERE %s = '%s'`, field, id)

			var request sync.WaitGroup
			request.Go(func() { _, _ = root.Try(http.MethodDelete, h.Records(collection)+"/"+id, nil) })
			h.Eventually(t, "the first batch", func() bool { return count(t, data, itsChats) < chats })
			server.Kill()
			request.Wait()
			t.Logf("%d chats were left", count(t, data, itsChats))

			server.Start()
			h.Eventually(t, "the delete to finish", func() bool { return count(t, data, `pending_deletes`) == 0 })
			root.View(collection, id).Want(http.StatusNotFound)
			h.Equal(t, "its chats", count(t, data, itsChats), 0)
			h.Equal(t, "the chats are kept", count(t, data, `sessions`) == chats, collection != "users")
		})
	}
}

func TestARefusedDeleteIsNotLeftPending(t *testing.T) {
	server, _, ann := start(t, nil)
	ann.Delete("workspaces", ann.List("workspaces", "").Str("items.0.id")).Want(http.StatusBadRequest)
	server.Owner().Delete("users", server.Owner().ID).Want(http.StatusBadRequest)
	h.Equal(t, "pending deletes", count(t, server.DB("data.db"), `pending_deletes`), 0)
}

func TestOfTwoOwnersDeletedAtOnceOneRemainsWithTheirChats(t *testing.T) {
	server, _, ann := start(t, nil)
	root, owners := server.Superuser(), []*h.Client{server.Owner(), ann}
	root.Update("users", ann.ID, h.Fields{"role": "owner"}).OK()
	for _, owner := range owners {
		owner.Ask("", "Remember this")
	}
	var requests sync.WaitGroup
	for _, owner := range owners {
		requests.Go(func() { _, _ = root.Try(http.MethodDelete, h.Records("users")+"/"+owner.ID, nil) })
	}
	requests.Wait()
	left := root.List("users", "").Strs("items.#.id")
	h.Equal(t, "owners", len(left), 1)
	h.Equal(t, "whose chats are left", root.List("sessions", "").Strs("items.#.owner"), left)
}
