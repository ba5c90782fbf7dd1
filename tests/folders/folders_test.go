// Package folders tests folders, and changes to many chats at once.
package folders

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	h "github.com/chatkeep/chatkeep/tests/harness"
)

func add(user *h.Client, collection string, fields h.Fields) string {
	return user.Create(collection, fields).OK().Str("id")
}

// place is a chat's workspace and folder.
func place(user *h.Client, chat string) [2]string {
	record := user.View("sessions", chat).OK()
	return [2]string{record.Str("workspace"), record.Str("folder")}
}

func TestAChatIsOnlyInAFolderOfItsOwnWorkspace(t *testing.T) {
	t.Parallel()
	server := h.Start(t)
	ann, bob := server.Member(), server.Member()
	home, work := ann.Workspace(), add(ann, "workspaces", h.Fields{"name": "Work"})
	trips := add(ann, "folders", h.Fields{"name": "Trips", "owner": bob.ID})
	clients := add(ann, "folders", h.Fields{"name": "Clients", "workspace": work})
	bobs := add(bob, "folders", h.Fields{"name": "Bob's"})

	chat := add(ann, "sessions", h.Fields{"folder": trips})
	h.Equal(t, "a new chat", place(ann, chat), [2]string{home, trips})
	h.Equal(t, "one that names only a folder", place(ann, add(ann, "sessions", h.Fields{"folder": clients})),
		[2]string{work, clients})
	for reason, changes := range map[string][]h.Fields{
		"there is no such folder": {{"folder": bobs}, {"folder": h.NewID()}},
		"this folder is in another workspace": {
			{"folder": clients, "workspace": home}, {"folder": trips, "workspace": work},
		},
	} {
		for _, fields := range changes {
			for _, refusal := range []h.Response{ann.Update("sessions", chat, fields), ann.Create("sessions", fields)} {
				got := refusal.Want(http.StatusBadRequest).Str("data.folder.message")
				h.Equal(t, fmt.Sprint(fields), strings.ToLower(got), reason+".")
			}
		}
	}
	ann.Update("sessions", chat, h.Fields{"folder": clients}).Want(http.StatusBadRequest)
	ann.Update("folders", trips, h.Fields{"workspace": work}).Want(http.StatusBadRequest)
	h.Equal(t, "after refusals", place(ann, chat), [2]string{home, trips})

	ann.Update("sessions", chat, h.Fields{"workspace": work}).OK()
	h.Equal(t, "in another workspace", place(ann, chat), [2]string{work, ""})
	ann.Update("sessions", chat, h.Fields{"workspace": home, "folder": trips}).OK()
	h.Equal(t, "back again", place(ann, chat), [2]string{home, trips})
	server.Superuser().Update("sessions", chat, h.Fields{"owner": bob.ID}).OK()
	h.Equal(t, "handed over", place(bob, chat), [2]string{bob.Workspace(), ""})
}

func TestAFolderNeedsANameAndIsMadeOnce(t *testing.T) {
	t.Parallel()
	server := h.Start(t)
	ann, bob := server.Member(), server.Member()
	changes := ann.Realtime("chat/me")
	changes.Await("chat/me", map[string]string{"action": "heartbeat"})

	fields := h.Fields{"id": h.NewID(), "name": " Trips "}
	id := add(ann, "folders", fields)
	changes.Await("chat/me", map[string]string{"action": "resync"})
	h.Equal(t, "a repeat", add(ann, "folders", fields), id)
	bob.Create("folders", fields).Want(http.StatusBadRequest)
	for _, name := range []string{"", " \u200b", strings.Repeat("é", 201)} {
		ann.Create("folders", h.Fields{"name": name}).Want(http.StatusBadRequest)
		ann.Update("folders", id, h.Fields{"name": name}).Want(http.StatusBadRequest)
	}
	h.Equal(t, "names", ann.List("folders", "").Strs("items.#.name"), []string{"Trips"})

	_, err := server.DB("data.db").Exec(`
		WITH RECURSIVE numbers (n) AS (SELECT 2 UNION ALL SELECT n + 1 FROM numbers WHERE n < 1000)
		INSERT INTO folders (owner, workspace, name) SELECT ?, ?, n FROM numbers`, ann.ID, ann.Workspace())
	if err != nil {
		t.Fatal(err)
	}
	refusal := ann.Create("folders", h.Fields{"name": "One more"}).Want(http.StatusBadRequest)
	h.Equal(t, "the limit is named", strings.Contains(refusal.Body, "limit of 1000 folders"), true)
}

func TestDeletesKeepChatsAndFolders(t *testing.T) {
	t.Parallel()
	server := h.Start(t)
	ann := server.Member()
	home, work := ann.Workspace(), add(ann, "workspaces", h.Fields{"name": "Work"})
	folder := add(ann, "folders", h.Fields{"name": "Clients", "workspace": work})
	const many = 120 // more than one transaction takes
	for range many {
		add(ann, "sessions", h.Fields{"folder": folder})
	}
	count := func(query string) int { return ann.Get("/api/chat/sessions?" + query).OK().Num("totalItems") }

	ann.Delete("workspaces", work).OK()
	h.Equal(t, "the folder's workspace", ann.View("folders", folder).OK().Str("workspace"), home)
	h.Equal(t, "chats that moved with it", count("workspace="+home+"&folder="+folder), many)
	ann.Delete("folders", folder).OK()
	h.Equal(t, "chats in no folder", count("workspace="+home+"&folder=none"), many)

	add(ann, "sessions", h.Fields{"folder": add(ann, "folders", h.Fields{"name": "Last"})})
	server.Owner().Delete("users", ann.ID).OK()
	h.Equal(t, "a deleted user's folders", server.Superuser().List("folders", "").OK().Num("totalItems"), 0)
}

func TestTheFirstScreenHasTheChatsOfOpenFoldersAndOfNone(t *testing.T) {
	t.Parallel()
	server := h.Start(t)
	ann, bob := server.Member(), server.Member()
	old, busy := add(ann, "folders", h.Fields{"name": "Old"}), add(ann, "folders", h.Fields{"name": "Busy"})
	loose, filed := add(ann, "sessions", nil), add(ann, "sessions", h.Fields{"folder": old})
	for range 55 {
		add(ann, "sessions", h.Fields{"folder": busy})
	}

	boot := ann.Get("/api/chat/boot").OK()
	h.Equal(t, "folders", boot.Strs("folders.#.name"), []string{"Old", "Busy"})
	h.Equal(t, "the newest chats, in whatever folder", boot.Num("sessions.#"), 50)
	h.Equal(t, "more chats", boot.Strs("moreSessions.#.id"), []string{loose})
	open := "/api/chat/boot?openFolders=" + old + "," + busy + ",gone"
	h.Equal(t, "with open folders", ann.Get(open).OK().Strs("moreSessions.#.id"), []string{filed, loose})
	h.Equal(t, "for someone else", bob.Get(open).OK().Str("[folders,moreSessions]"), "[[],[]]")
	h.Equal(t, "his list of her folder", bob.Get("/api/chat/sessions?folder="+busy).OK().Num("totalItems"), 0)
	ann.Get("/api/chat/boot?openFolders=" + strings.Repeat("a,", 20)).Want(http.StatusBadRequest)
}
