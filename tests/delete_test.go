package tests

import (
	"io/fs"
	"net/http"
	"path/filepath"
	"sync"
	"testing"

	h "github.com/chatkeep/chatkeep/tests/harness"
)

func TestEveryWayOfDeletingAChatStopsAndPurgesIt(t *testing.T) {
	for name, remove := range map[string]func(server *h.Server, ann *h.Client, session string) h.Response{
		"by its owner":    func(_ *h.Server, ann *h.Client, id string) h.Response { return ann.Delete("sessions", id) },
		"in the admin UI": func(s *h.Server, _ *h.Client, id string) h.Response { return s.Superuser().Delete("sessions", id) },
		"with its owner":  func(s *h.Server, ann *h.Client, _ string) h.Response { return s.Owner().Delete("users", ann.ID) },
	} {
		t.Run(name, func(t *testing.T) {
			server, model, ann := startChat(t)
			owner := server.Owner()
			kept := owner.Ask("", "Kept")
			first := ann.Create("messages", h.Form{Files: []h.File{{Field: "files", Name: "notes.txt", Data: []byte("notes")}}}).OK()
			held := holdReply(model, ann, first.Str("session"), "Write")
			ann.Send(held.Session, "Queued")
			owner.Create("feedback", h.Fields{"message": first.Str("task"), "rating": 1}).OK()
			topic := "chat/tasks/" + held.Task
			feed, follower := owner.Realtime("chat/all"), ann.Realtime(topic)
			follower.Await(topic, nil)
			feed.Await("chat/all", nil)
			if storedFiles(server) == 0 {
				t.Fatal("the attachment was not stored")
			}

			remove(server, ann, held.Session).OK()
			owner.View("messages", first.Str("id")).Want(404)
			h.Equal(t, "ratings", owner.List("feedback", "").Num("totalItems"), 0)
			h.Equal(t, "status", held.stream.UntilDone(), "unknown")
			follower.Await(topic, map[string]string{"type": "done", "status": "unknown"})
			feed.Await("chat/all", map[string]string{"collection": "sessions", "action": "delete", "record.id": held.Session})
			h.Eventually(t, "the model's connection to close", model.AwaitCall("Write", 1).Ended)

			data, journal := server.DB("data.db"), server.DB("journal.db")
			h.Eventually(t, "the purge", func() bool {
				left := countRows(t, journal, "entries") + storedFiles(server)
				for _, table := range []string{"messages", "tasks", "feedback", "purges"} {
					left += countRows(t, data, table+" WHERE session = ?", held.Session)
				}
				return left == 0
			})
			h.Equal(t, "calls for the queued message", len(model.CallsFor("Queued")), 0)
			wantReply(t, owner, kept.Task, "completed", "You said: Kept")
		})
	}
}

func storedFiles(server *h.Server) (n int) {
	_ = filepath.WalkDir(filepath.Join(server.Dir, "storage"), func(_ string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			n++
		}
		return nil
	})
	return n
}

func TestPurgeResumesAfterAKill(t *testing.T) {
	server, _, ann := startChat(t)
	sent := ann.Ask("", "Hello")
	data := server.DB("data.db")
	left := func() int { return countRows(t, data, "messages") }
	// A long chat, and a trigger that holds the purge up halfway so that the kill is sure to hit it.
	execSQL(t, data, `WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 2000)
		INSERT INTO messages (id, session, role, content) SELECT printf('filler%09d', i), ?, 'user', 'filler' FROM n`, sent.Session)
	execSQL(t, data, `CREATE TRIGGER halfway BEFORE DELETE ON messages WHEN old.id = 'filler000001000' BEGIN SELECT RAISE(ABORT, 'held up'); END`)

	ann.Delete("sessions", sent.Session).OK()
	h.Eventually(t, "the purge to begin", func() bool { return left() < 2002 })
	h.Equal(t, "messages that can be read", ann.List("messages", "").Num("totalItems")+server.Owner().List("messages", "").Num("totalItems"), 0)
	ann.Create("sessions", h.Fields{"id": sent.Session}).Want(400) // it would inherit the rest
	server.Kill()
	if left() == 0 {
		t.Fatal("the purge was over before the kill")
	}

	execSQL(t, data, "DROP TRIGGER halfway")
	server.Start()
	h.Eventually(t, "the purge to end", func() bool { return left()+countRows(t, data, "tasks")+countRows(t, data, "purges") == 0 })
}

func TestChatsOutliveTheirWorkspaceAndAgent(t *testing.T) {
	server, model, ann := startChat(t)
	owner := server.Owner()
	boot := ann.Get("/api/chat/boot").OK()
	ann.Delete("workspaces", boot.Str("workspace.id")).Want(400) // the last one

	workspace := ann.Create("workspaces", h.Fields{"name": "Work"}).OK().Str("id")
	agent := owner.Create("agents", h.Fields{"name": "Second", "provider": boot.Str("agents.0.provider"), "model": "second"}).OK().Str("id")
	chat := ann.Create("sessions", h.Fields{"workspace": workspace, "agent": agent}).OK().Str("id")
	reported := server.Superuser().Create("sessions", h.Fields{"owner": ann.ID, "agent": agent, "reported": true}).OK().Str("id")
	ann.Ask(chat, "Before")

	ann.Delete("workspaces", workspace).OK()
	owner.Delete("agents", agent).OK()
	ann.Create("messages", h.Fields{"session": chat, "content": "Who answers?"}).Want(400)
	ann.Update("sessions", chat, h.Fields{"agent": boot.Str("agents.0.id")}).OK()
	ann.Ask(chat, "After")
	h.Equal(t, "models", []string{model.AwaitCall("Before", 1).Str("model"), model.AwaitCall("After", 1).Str("model")}, []string{"second", h.ModelName})
	h.Equal(t, "chat", ann.View("sessions", chat).Strs("[workspace,messageCount]"), []string{boot.Str("workspace.id"), "4"})
	ann.View("sessions", reported).Want(404)
}

func TestOneWorkspaceStaysWhenAllAreDeletedAtOnce(t *testing.T) {
	_, _, ann := startChat(t)
	session := ann.Ask("", "Hello").Session
	for range 10 {
		for range 3 {
			ann.Create("workspaces", h.Fields{"name": "More"}).OK()
		}
		var deletions sync.WaitGroup
		for _, id := range ann.List("workspaces", "").Strs("items.#.id") {
			deletions.Go(func() { _, _ = ann.Try(http.MethodDelete, h.Records("workspaces")+"/"+id, nil) })
		}
		deletions.Wait()
		h.Equal(t, "workspaces", ann.List("workspaces", "").Strs("items.#.id"), []string{ann.View("sessions", session).Str("workspace")})
	}
}
