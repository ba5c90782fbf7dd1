package movein_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	h "github.com/chatkeep/chatkeep/tests/harness"
)

func TestASecondMoveAddsWhatIsNewAndUndoesNothing(t *testing.T) {
	server, data, _ := start(t, "0.12")
	data.AddChats(2, 2, "")
	moveIn(t, server, data.Dir)
	owner, ann, bo := server.Owner(), signIn(server, "ann"), signIn(server, "bo")
	id := func(user *h.Client, collection, field, value string) string {
		return one(t, user, collection, field, value).Str("id")
	}

	bo.Delete("sessions", id(bo, "sessions", "title", "Cats")).OK()
	bo.Update("sessions", id(bo, "sessions", "title", "Chat 1"), h.Fields{"title": "Renamed"}).OK()
	ann.Delete("folders", id(ann, "folders", "name", "Home / Flat")).OK()
	ann.Delete("prompts", id(ann, "prompts", "command", "mine")).OK()
	owner.Delete("documents", id(owner, "documents", "name", "handbook.txt")).OK()
	owner.Delete("agents", id(owner, "agents", "name", "Poet")).OK()
	owner.Delete("users", id(owner, "users", "name", "Dee")).OK()
	owner.Update("groups", id(owner, "groups", "name", "Legal"), h.Fields{"members-": ann.ID}).OK()
	owner.Update("users", id(owner, "users", "name", "Pat"), h.Fields{"suspended": false}).OK()
	owner.Update("users", id(owner, "users", "name", "Root"), h.Fields{
		"role": "owner", "email": "moved@example.com", "password": h.Password, "passwordConfirm": h.Password,
	}).OK()
	data.Exec(`
		INSERT INTO user (id, name, email, role, created_at) VALUES ('u-eve', 'Eve', 'eve@example.com', 'user', 9);
		INSERT INTO group_member VALUES ('g-legal', 'u-bo');
		UPDATE user SET role = 'admin' WHERE id = 'u-bo';
		UPDATE chat SET chat = json_set(chat, '$.history.currentId', 'q2',
			'$.history.messages.q2', json('{"role": "user", "parentId": "a", "content": "Later"}'))
		WHERE id = 'c-lease'`)

	mentions(t, moveIn(t, server, data.Dir), "People 1 4 1", "Agents 0 4 2 Prompts 0 2 1", "Chats 0 3 3",
		"messages 1, attachments 0", "members of groups 1", "people that were moved in before, and deleted here (1)")
	h.Equal(t, "users", all(owner, "users", "email"),
		"ann@example.com, bo@example.com, eve@example.com, moved@example.com, owner@example.com, pat@example.com")
	h.Equal(t, "roles", all(owner, "users", "role"), "member, member, member, member, owner, owner")
	h.Equal(t, "Pat's suspension", one(t, owner, "users", "name", "Pat").Str("suspended"), "false")
	h.Equal(t, "Root's new password", canSignIn(server, "moved", h.Password), true)
	h.Equal(t, "Bo's chats", all(bo, "sessions", "title"), "Chat 2, Renamed")
	h.Equal(t, "Bo's agents", all(bo, "agents", "name"), "Lawyer, Plain")
	h.Equal(t, "Bo's documents", all(bo, "documents", "name"), "")
	h.Equal(t, "Ann's agents", all(ann, "agents", "name"), "Diary, Plain")
	h.Equal(t, "Ann's prompts", all(ann, "prompts", "command"), "haiku")
	h.Equal(t, "Ann's folders", all(ann, "folders", "name"), "")
	h.Equal(t, "Ann's messages", all(ann, "messages", "content"), "Is this fair?, It is fair., Later")
}

func TestUploadsCanFollowLater(t *testing.T) {
	server, data, _ := start(t, "0.6")
	elsewhere := filepath.Join(t.TempDir(), "uploads")
	must(t, os.Rename(filepath.Join(data.Dir, "uploads"), elsewhere))

	mentions(t, moveIn(t, server, data.Dir), "no uploads folder", "attachments 0,", "Documents 1 0 1")
	mentions(t, moveIn(t, server, data.Dir, "--uploads", elsewhere, "--dry-run"), "attachments 2,", "Documents 1 1 0")
	mentions(t, moveIn(t, server, data.Dir, "--uploads", elsewhere), "attachments 2,", "Documents 1 1 0")
	h.Equal(t, "files", one(t, signIn(server, "ann"), "messages", "content", "Is this fair?").Num("files.#"), 2)
}

func TestAKilledMoveIsRunAgain(t *testing.T) {
	server, data, _ := start(t, "0.12")
	data.AddChats(10, 120, "")
	data.Exec(`
		WITH RECURSIVE n(i) AS (VALUES (1) UNION ALL SELECT i + 1 FROM n WHERE i < 40)
		INSERT INTO user (id, email, role, created_at) SELECT 'u-' || i, i || '@example.com', 'user', 9 FROM n;
		INSERT OR IGNORE INTO auth SELECT user.id, user.email, password, 1 FROM user, auth WHERE auth.id = 'u-ann'`)
	db := server.DB("data.db")
	count := func(rows string) (n int) {
		must(t, db.QueryRow("SELECT count(*) FROM "+rows).Scan(&n))
		return n
	}

	for _, moment := range []struct {
		table string
		rows  int
	}{{"users", 10}, {"groups", 3}, {"documents", 1}, {"messages", 50}, {"messages", 500}} {
		command := exec.Command(h.Binary(t), "import", data.Dir, "--everyone", "--dir", server.Dir)
		must(t, command.Start())
		h.Eventually(t, "some "+moment.table, func() bool { return count(moment.table) >= moment.rows })
		_ = command.Process.Kill() // it may have ended already
		_ = command.Wait()
	}
	moveIn(t, server, data.Dir)

	for rows, want := range map[string]int{
		"users": 46, "groups": 4, "providers": 1, "agents": 5, "prompts": 3, "documents": 2, "folders": 1,
		"workspaces": 47, "sessions": 12, "messages": 1204, "sessions WHERE agent = ''": 0,
		"sessions s JOIN messages m ON m.id = s.head WHERE m.content = 'Message 119' AND s.messageCount = 120": 10,
	} {
		h.Equal(t, rows, count(rows), want)
	}
	h.Equal(t, "Ann's agents", all(signIn(server, "ann"), "agents", "name"), "Diary, Lawyer, Plain")
	server.CheckIntegrity()
}
