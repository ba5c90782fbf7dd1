package movein_test

import (
	"archive/zip"
	"bytes"
	"errors"
	"net/http"
	"os"
	"path/filepath"
	"testing"

	h "github.com/chatkeep/chatkeep/tests/harness"
)

const route = "/api/chat/move-in"

func fileForm(name string, content []byte) h.Form {
	return h.Form{Files: []h.File{{Field: "file", Name: name, Data: content}}}
}

func zipOf(t *testing.T, folder string) h.Form {
	var file bytes.Buffer
	archive := zip.NewWriter(&file)
	must(t, errors.Join(archive.AddFS(os.DirFS(folder)), archive.Close()))
	return fileForm("data.zip", file.Bytes())
}

func awaitState(t *testing.T, owner *h.Client, state string) (status h.Response) {
	t.Helper()
	h.Eventually(t, "the state "+state, func() bool {
		status = owner.Get(route).OK()
		return status.Str("state") == state || status.Str("state") == "failed"
	})
	h.Equal(t, "the state, with the error "+status.Str("error"), status.Str("state"), state)
	return status
}

func TestAnOwnerUploadsChecksAndStarts(t *testing.T) {
	server, data, _ := start(t, "0.12")
	owner, admin := server.Owner(), server.Admin()
	running := data.Connect()
	defer running.Close()
	must(t, running.Exec(`UPDATE chat SET title = 'Only in the log' WHERE id = 'c-lease'`))
	outer := t.TempDir()
	must(t, os.CopyFS(filepath.Join(outer, "backend", "data"), os.DirFS(data.Dir)))
	alone, err := os.ReadFile(data.Database)
	must(t, err)

	owner.Post(route, zipOf(t, filepath.Join(data.Dir, "uploads"))).OK()
	mentions(t, awaitState(t, owner, "failed").Str("error"), "holds no webui.db")
	stale := owner.Post(route, fileForm("webui.db", alone)).OK().Str("id")
	mentions(t, awaitState(t, owner, "checked").Str("report.notes"), "without webui.db-wal", "no uploads folder")

	id := owner.Post(route, zipOf(t, outer)).OK().Str("id")
	plan := awaitState(t, owner, "checked").At("report")
	h.Equal(t, "the plan", []any{plan.Str("dryRun"), plan.Num("people.added"), plan.Num("files")}, []any{"true", 5, 2})
	owner.Post(route+"/"+stale+"/start", nil).Want(http.StatusBadRequest)
	owner.Do(http.MethodDelete, route+"/"+stale, nil).OK()
	admin.Get(route).Want(http.StatusForbidden)
	admin.Post(route, fileForm("webui.db", alone)).Want(http.StatusForbidden)
	admin.Post(route+"/"+id+"/start", nil).Want(http.StatusForbidden)
	h.Equal(t, "users before the start", owner.List("users", "").Num("totalItems"), 2)

	for range 2 {
		owner.Post(route+"/"+id+"/start", nil).OK()
	}
	h.Equal(t, "people", awaitState(t, owner, "done").Num("report.people.added"), 5)
	h.Equal(t, "Ann's chats", all(signIn(server, "ann"), "sessions", "title"), "Only in the log")
	var entries int
	must(t, server.DB("data.db").QueryRow(`
		SELECT count(*) FROM audit WHERE actor = ? AND action = 'users.import' AND details ->> 'people' = '5'`,
		owner.ID).Scan(&entries))
	h.Equal(t, "entries of the audit log", entries, 1)

	id = owner.Post(route, fileForm("webui.db", alone)).OK().Str("id")
	awaitState(t, owner, "checked")
	owner.Do(http.MethodDelete, route+"/"+id, nil).OK()
	h.Equal(t, "the state", owner.Get(route).Str("state"), "idle")
	h.Eventually(t, "the upload to be deleted", func() bool { return len(server.FilesWith("Ann likes tea")) == 0 })

	owner.Post(route, fileForm("webui.db", alone)).OK()
	awaitState(t, owner, "checked")
	server.Stop()
	h.Equal(t, "copies after a shutdown", server.FilesWith("Ann likes tea"), []string(nil))
}
