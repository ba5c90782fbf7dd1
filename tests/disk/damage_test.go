package disk_test

import (
	"archive/zip"
	"bytes"
	"os"
	"path/filepath"
	"strings"
	"testing"

	h "github.com/chatkeep/chatkeep/tests/harness"
)

const pageSize = 4096

func garbage(n int) []byte { return bytes.Repeat([]byte("?"), n) }

// damage changes a file of a stopped server.
func damage(t *testing.T, server *h.Server, name string, change func([]byte) []byte) {
	path := filepath.Join(server.Dir, name)
	content, err := os.ReadFile(path)
	check(t, err)
	check(t, os.WriteFile(path, change(content), 0o600))
}

func badHeader(b []byte) []byte { return append(garbage(100), b[100:]...) }

func TestADamagedJournalOrLogIsSetAside(t *testing.T) {
	t.Parallel()
	for name, change := range map[string]func([]byte) []byte{
		"a bad header":  badHeader,
		"a bad version": func(b []byte) []byte { b[47] = 99; return b },
		"cut short":     func(b []byte) []byte { return b[:len(b)/2+7] },
		"a bad page":    func(b []byte) []byte { copy(b[len(b)/pageSize/2*pageSize:], garbage(pageSize)); return b },
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			model := h.NewModel(t)
			server := h.Start(t, model.Env())
			ann, shown := server.Member(), h.Words(3000)
			sent, gate := holdReply(model, ann, shown)
			server.Stop()
			files := []string{"journal.db", "auxiliary.db"}
			for _, file := range files {
				damage(t, server, file, change)
			}

			gate.Open()
			server.Start()
			if end := ann.Wait(sent.Task); end.Str("status") != "completed" || end.Str("response") != shown+" and the end" {
				t.Errorf("the reply ended as %.300s", end.Body)
			}
			for _, file := range files {
				_, err := os.Stat(filepath.Join(server.Dir, file+".damaged"))
				check(t, err)
				if !strings.Contains(server.Output(), file+" is now "+file+".damaged") {
					t.Errorf("the log says nothing of %s", file)
				}
			}
			server.Superuser().Get("/api/logs").OK()
			server.CheckIntegrity()
		})
	}
}

// SQLite takes a write-ahead log to end where its checksums stop matching.
func TestADamagedWriteAheadLogStopsNothing(t *testing.T) {
	t.Parallel()
	model := h.NewModel(t)
	server := h.Start(t, model.Env())
	ann := server.Member()
	sent, gate := holdReply(model, ann, "The start")
	server.Kill()
	for _, file := range []string{"journal.db-wal", "journal.db-shm", "auxiliary.db-wal", "auxiliary.db-shm"} {
		damage(t, server, file, func(b []byte) []byte { return garbage(len(b) + pageSize) })
	}
	gate.Open()
	server.Start()
	if end := ann.Wait(sent.Task); end.Str("response") != "The start and the end" {
		t.Errorf("the reply ended as %s", end.Body)
	}
	server.Superuser().Get("/api/logs").OK()
}

func TestASetAsideJournalIsInNoBackupAndGoesWithADelete(t *testing.T) {
	t.Parallel()
	model := h.NewModel(t)
	server := h.Start(t, model.Env())
	ann, s := server.Member(), newSecret()
	sent, _ := holdReply(model, ann, s.String())
	server.Stop()
	damage(t, server, "journal.db", badHeader)
	server.Start()

	server.Superuser().Post("/api/backups", h.Fields{"name": "b.zip"}).OK()
	backup, err := zip.OpenReader(filepath.Join(server.Dir, "backups", "b.zip"))
	check(t, err)
	defer backup.Close()
	for _, file := range backup.File {
		if strings.Contains(file.Name, "journal") {
			t.Errorf("the backup holds %s", file.Name)
		}
	}
	if files := server.FilesWith(s.tail()); !strings.Contains(strings.Join(files, " "), "journal.db.damaged") {
		t.Fatalf("the text is only in %v", files)
	}
	ann.Delete("sessions", sent.Session).OK()
	server.AwaitErased(s.tail())
}
