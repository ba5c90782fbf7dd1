package operations_test

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	h "github.com/chatkeep/chatkeep/tests/harness"
)

// startFrom starts a new server on a backup's contents.
func startFrom(t *testing.T, contents map[string]string) *h.Server {
	fresh := h.New(t)
	for name, content := range contents {
		path := filepath.Join(fresh.Dir, name)
		h.Equal(t, "make its folder", os.MkdirAll(filepath.Dir(path), 0o700), nil)
		h.Equal(t, "write "+name, os.WriteFile(path, []byte(content), 0o600), nil)
	}
	fresh.Start()
	return fresh
}

// holdAt waits until a backup reads the named pipe, which then holds it up until the file is closed.
func holdAt(t *testing.T, pipe string) (hold *os.File) {
	t.Helper()
	h.Eventually(t, "the backup to reach the pipe", func() bool {
		hold, _ = os.OpenFile(pipe, os.O_WRONLY|syscall.O_NONBLOCK, 0) // fails while nobody reads
		return hold != nil
	})
	t.Cleanup(func() { _ = hold.Close() })
	return hold
}

func TestDeletesDuringABackup(t *testing.T) {
	server, ann := startWithLinkedStorage(t)
	// Chats are copied in the order of their ids, and a pipe takes the place of the first one's file.
	var notes []h.JSON
	for i, text := range []string{"Slow", "Doomed chat", "Doomed message", "Kept"} {
		session := ann.Create("sessions", h.Fields{"id": fmt.Sprintf("%015d", i)}).OK().Str("id")
		note := ann.Attach(session, text, "note.txt", text)
		ann.Wait(note.Str("task"))
		notes = append(notes, note.JSON)
	}
	stored := func(note h.JSON) string {
		return "storage/messages_collection/" + note.Str("id") + "/" + note.Str("files.0")
	}
	pipe, root := filepath.Join(server.Dir, stored(notes[0])), server.Superuser()
	h.Equal(t, "remove the file", os.Remove(pipe), nil)
	h.Equal(t, "make the pipe", syscall.Mkfifo(pipe, 0o600), nil)
	status := make(chan int, 1)
	go func() {
		res, _ := root.Try(http.MethodPost, "/api/backups", h.Fields{"name": "slow.zip"})
		status <- res.Status
	}()
	hold := holdAt(t, pipe)

	ann.Delete("sessions", notes[1].Str("session")).OK()
	root.Delete("messages", notes[2].Str("id")).OK()
	h.Eventually(t, "their files to go", func() bool {
		return !has(server, stored(notes[1])) && !has(server, stored(notes[2]))
	})
	h.Equal(t, "backups listed meanwhile", root.Get("/api/backups").OK().Num("#"), 0)
	h.Equal(t, "close the pipe", hold.Close(), nil)
	h.Equal(t, "the backup", <-status, http.StatusNoContent)

	fresh := startFrom(t, contentsOf(t, server, "slow.zip"))
	ann = fresh.SignIn("users", ann.Email)
	ann.View("sessions", notes[1].Str("session")).Want(http.StatusNotFound)
	h.Equal(t, "the deleted message's files", ann.View("messages", notes[2].Str("id")).OK().Num("files.#"), 0)
	h.Equal(t, "the kept file", ann.Attachment(notes[3]), "Kept")
	fresh.CheckIntegrity()
}

func TestABackupHoldsNothingOfDeletedChats(t *testing.T) {
	server, _, ann := start(t, nil)
	say := func(word string) string {
		message := ann.Attach("", "About "+word, "note.txt", word)
		ann.Wait(message.Str("task"))
		ann.Ask(message.Str("session"), word+"ish "+h.Words(20_000)) // long texts have an index of their own
		return message.Str("session")
	}
	purged, unpurged := say("xylophonist"), say("quizzically")
	say("jackhammered")
	ann.Delete("sessions", purged).OK()
	// As a delete leaves a chat, but without waking the purge.
	execute(t, server.DB("data.db"),
		fmt.Sprintf(`DELETE FROM sessions WHERE id = '%[1]s'; INSERT INTO purges (session) VALUES ('%[1]s')`, unpurged))

	backUp(server, "after.zip")
	all := fmt.Sprint(contentsOf(t, server, "after.zip"))
	// The index may share a word's first letters with the word before it.
	for ending, want := range map[string]bool{"lophonist": false, "izzically": false, "ckhammered": true} {
		h.Equal(t, ending+" in the backup", strings.Contains(all, ending), want)
	}
}

func schedule(server *h.Server, backups h.Fields) {
	backups["cron"] = "0 0 1 1 *"
	server.Superuser().Do(http.MethodPatch, "/api/settings", h.Fields{"backups": backups}).OK()
}

func runSchedule(server *h.Server) { server.Superuser().Post("/api/crons/__pbAutoBackup__", nil).OK() }

func backupStatus(server *h.Server) h.Response {
	return server.Owner().Get("/api/chat/backups/status").OK()
}

func TestAKilledBackupIsNotListedAndCountsAsFailed(t *testing.T) {
	server, _, _ := start(t, nil)
	pipe := filepath.Join(server.Dir, "pipe")
	h.Equal(t, "make the pipe", syscall.Mkfifo(pipe, 0o600), nil)
	schedule(server, h.Fields{})
	runSchedule(server)
	holdAt(t, pipe)
	h.Equal(t, "a failure meanwhile", backupStatus(server).Str("failure"), "")
	server.Kill()
	server.Start()

	left, err := os.ReadDir(filepath.Join(server.Dir, "backups"))
	h.Equal(t, "files in backups/", fmt.Sprint(left, err), "[] <nil>")
	h.Equal(t, "the reason", strings.Contains(backupStatus(server).Str("failure.reason"), "the server stopped"), true)
}

func TestABackupThatHangsShowsAtTheNextScheduledOne(t *testing.T) {
	server, _, _ := start(t, nil)
	pipe := filepath.Join(server.Dir, "pipe")
	h.Equal(t, "make the pipe", syscall.Mkfifo(pipe, 0o600), nil)
	schedule(server, h.Fields{})
	server.Stop()
	server.Start()
	runSchedule(server)
	hold := holdAt(t, pipe)
	runSchedule(server)
	h.Eventually(t, "the failure", func() bool {
		return strings.Contains(backupStatus(server).Str("failure.reason"), "still running")
	})
	h.Equal(t, "close the pipe", hold.Close(), nil)
	h.Eventually(t, "the success", func() bool { return backupStatus(server).Str("failure") == "" })
}

// writableBucket stands in for S3, and returns the settings for it. It refuses everything while down is set.
func writableBucket(t *testing.T, down *atomic.Bool) h.Fields {
	var objects sync.Map
	bucket := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		content, found := objects.Load(r.URL.Path)
		switch {
		case down.Load():
			w.WriteHeader(http.StatusForbidden)
		case r.Method == http.MethodPut:
			body, _ := io.ReadAll(r.Body) // a short one fails the restore
			objects.Store(r.URL.Path, string(body))
		case found:
			http.ServeContent(w, r, "", time.Now(), strings.NewReader(content.(string)))
		default:
			http.NotFound(w, r)
		}
	}))
	t.Cleanup(bucket.Close)
	return h.Fields{
		"enabled": true, "endpoint": bucket.URL, "bucket": "bucket", "region": "here",
		"accessKey": "key", "secret": "secret", "forcePathStyle": true,
	}
}

func TestAFailedScheduledBackupShowsUntilOneSucceeds(t *testing.T) {
	server, _, ann := start(t, h.Env{"CHATKEEP_METRICS_TOKEN": "token"})
	var down atomic.Bool
	down.Store(true)
	schedule(server, h.Fields{"s3": writableBucket(t, &down)})
	ann.Get("/api/chat/backups/status").Want(http.StatusForbidden)
	h.Equal(t, "failing at first", server.Metrics()["backup_failing"], 0)

	runSchedule(server)
	h.Eventually(t, "the failure", func() bool { return server.Metrics()["backup_failures_total"] == 1 })
	server.Kill()
	server.Start()
	h.Equal(t, "failing after a restart", server.Metrics()["backup_failing"], 1)
	h.Equal(t, "the reason", strings.HasPrefix(backupStatus(server).Str("failure.reason"), "upload to S3"), true)

	down.Store(false)
	early := attach(ann, "Early")
	backUp(server, "remote.zip")
	h.Equal(t, "the failure after a success", backupStatus(server).Str("failure"), "")
	late := attach(ann, "Late")
	server.Superuser().Post("/api/backups/remote.zip/restore", nil).OK()
	awaitGone(t, ann, late)
	h.Equal(t, "the file", ann.Attachment(early), "Early")
	metrics := server.Metrics()
	h.Equal(t, "failing after the restore", metrics["backup_failing"], 0)
	h.Equal(t, "a success is known", metrics["backup_last_success_timestamp_seconds"] > 0, true)
}
