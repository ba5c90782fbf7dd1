package chaos

import (
	"archive/zip"
	"context"
	"database/sql"
	"fmt"
	"math/rand/v2"
	"net/http"
	"os"
	"path/filepath"
	"sync"
	"testing"
	"time"

	h "github.com/chatkeep/chatkeep/tests/harness"
)

// fillerChats make a user's delete take several transactions.
const fillerChats = 150

// operator makes backups, and deletes users and chats with files meanwhile. Unlike
// a user, it repeats no request, so what a kill cuts short is the server's to finish.
type operator struct {
	t      testing.TB
	server *h.Server
	root   *h.Client
	data   *sql.DB

	uploader *h.Client
	uploaded []string        // the uploader's chats
	backups  []string        // acknowledged
	leavers  map[string]bool // users whose delete was asked for, and whether it was acknowledged
}

func newOperator(t testing.TB, server *h.Server) *operator {
	return &operator{
		t: t, server: server, root: server.Superuser(), data: server.DB("data.db"),
		uploader: server.Member(), leavers: map[string]bool{},
	}
}

// start has the operator work until stop is called.
func (o *operator) start() (stop func()) {
	ctx, cancel := context.WithCancel(o.t.Context())
	var working sync.WaitGroup
	repeat := func(pause time.Duration, action func()) {
		working.Go(func() {
			for ctx.Err() == nil {
				action()
				time.Sleep(pause)
			}
		})
	}
	repeat(300*time.Millisecond, o.backUp)
	repeat(300*time.Millisecond, o.addAndDeleteUser)
	repeat(50*time.Millisecond, o.addAndDeleteFile)
	return func() {
		cancel()
		working.Wait()
		// So that there is one of each, however the kills fell.
		o.addAndDeleteUser()
		o.backUp()
	}
}

// try sends a request once. It may go unanswered, but must not be refused.
func (o *operator) try(client *h.Client, method, path string, body any) (answer h.Response, answered bool) {
	answer, err := client.Try(method, path, body)
	if err == nil && answer.Status >= 300 {
		o.t.Errorf("%s %s: %d %s", method, path, answer.Status, answer.Body)
	}
	return answer, err == nil && answer.Status < 300
}

func (o *operator) backUp() {
	name := h.NewID() + ".zip"
	if _, ok := o.try(o.root, http.MethodPost, "/api/backups", h.Fields{"name": name}); ok {
		o.backups = append(o.backups, name)
	}
}

func (o *operator) addAndDeleteFile() {
	file := h.File{Field: "files", Name: "note.txt", Data: []byte("A note")}
	form := h.Form{Fields: map[string]string{"content": "file-" + h.NewID()}, Files: []h.File{file}}
	if message, ok := o.try(o.uploader, http.MethodPost, h.Records("messages"), form); ok {
		o.uploaded = append(o.uploaded, message.Str("session"))
	}
	if len(o.uploaded) > 3 {
		o.try(o.uploader, http.MethodDelete, h.Records("sessions")+"/"+o.uploaded[0], nil)
		o.uploaded = o.uploaded[1:]
	}
}

func (o *operator) addAndDeleteUser() {
	if _, up := o.try(o.root, http.MethodGet, "/api/health", nil); !up {
		return
	}
	id := h.NewID()
	// In SQL, since hashing a password and adding the chats would take longer than the server lives.
	_, err := o.data.ExecContext(o.t.Context(), fmt.Sprintf(`
		BEGIN IMMEDIATE;
		INSERT INTO users (id, email, tokenKey, role) VALUES ('%[1]s', '%[1]s@example.com', '%[1]s', 'member');
		WITH RECURSIVE n (i) AS (VALUES (1) UNION ALL SELECT i + 1 FROM n WHERE i < %[2]d)
		INSERT INTO sessions (owner, title) SELECT '%[1]s', 'filler' FROM n;
		COMMIT`, id, fillerChats))
	if err != nil {
		o.t.Errorf("add a user: %v", err)
	}
	_, o.leavers[id] = o.try(o.root, http.MethodDelete, h.Records("users")+"/"+id, nil)
}

func (o *operator) checkPromises(counts map[string]int) {
	for id, acknowledged := range o.leavers {
		remains := count(o.t, o.data, `users WHERE id = '`+id+`'`)
		chats := count(o.t, o.data, `sessions WHERE owner = '`+id+`'`)
		if chats != remains*fillerChats || acknowledged && remains > 0 {
			o.t.Errorf("of user %s there are %d, with %d chats; acknowledged: %v", id, remains, chats, acknowledged)
		}
		counts["delete user"] += 1 - remains
	}
	listed := o.root.Get("/api/backups").OK().Strs("#.key")
	for _, name := range listed {
		checkFiles(o.t, o.unpack(name))
	}
	if len(listed) < len(o.backups) {
		o.t.Errorf("%d backups were acknowledged, and %d are listed", len(o.backups), len(listed))
	}
	counts["backup"] = len(o.backups)
}

// unpack returns a server, not started, on a backup.
func (o *operator) unpack(name string) *h.Server {
	backup, err := zip.OpenReader(filepath.Join(o.server.Dir, "backups", name))
	if err != nil {
		o.t.Fatalf("open %s: %v", name, err)
	}
	defer backup.Close()
	copied := h.New(o.t)
	if err := os.CopyFS(copied.Dir, backup); err != nil {
		o.t.Fatalf("unpack %s: %v", name, err)
	}
	return copied
}

// restoreAndKill kills the server at some point of a restore, and says which data it came up with.
func (o *operator) restoreAndKill(random *rand.Rand) (outcome string) {
	name := o.backups[random.IntN(len(o.backups))]
	old, restored := prompts(o.t, o.server), prompts(o.t, o.unpack(name))
	o.root.Post("/api/backups/"+name+"/restore", nil).OK()

	// The files are staged, then marked ready, and then moved after a restart.
	sign := filepath.Join(o.server.Dir, ".restore", []string{"new", "ready", "ready"}[random.IntN(3)])
	for deadline := time.Now().Add(h.Patience); !exists(sign); time.Sleep(200 * time.Microsecond) {
		if time.Now().After(deadline) {
			o.t.Fatalf("%s does not appear", sign)
		}
	}
	time.Sleep(time.Duration(random.IntN(100)) * time.Millisecond)
	o.server.Kill()
	o.server.Start()

	switch prompts(o.t, o.server) {
	case restored:
		return "restore finished"
	case old:
		return "restore dropped"
	}
	o.t.Errorf("after a restore of %s, the server has neither its old data nor the backup's", name)
	return "restore torn"
}

// prompts lists the ids of all that users have sent to chats that still exist.
func prompts(t testing.TB, server *h.Server) (ids string) {
	err := server.DB("data.db").QueryRowContext(t.Context(), `
		SELECT coalesce(group_concat(id ORDER BY id), '') FROM messages
		WHERE role = 'user' AND session IN (SELECT id FROM sessions)`).Scan(&ids)
	if err != nil {
		t.Fatal(err)
	}
	return ids
}

// checkFiles expects every file that a message names to be stored.
func checkFiles(t testing.TB, server *h.Server) {
	rows, err := server.DB("data.db").QueryContext(t.Context(), `SELECT m.id, value FROM messages m, json_each(files)`)
	if err != nil {
		t.Fatal(err)
	}
	defer rows.Close()
	for rows.Next() {
		var message, name string
		if err := rows.Scan(&message, &name); err != nil {
			t.Fatal(err)
		}
		if path := fmt.Sprintf("%s/storage/messages_collection/%s/%s", server.Dir, message, name); !exists(path) {
			t.Errorf("%s is missing", path)
		}
	}
	if err := rows.Err(); err != nil {
		t.Fatal(err)
	}
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}
