//go:build unix

package disk_test

import (
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
	"testing"

	h "github.com/chatkeep/chatkeep/tests/harness"
)

func wantPrivate(t *testing.T, folder string) {
	t.Helper()
	check(t, filepath.WalkDir(folder, func(path string, _ fs.DirEntry, _ error) error {
		if info, err := os.Stat(path); err == nil && info.Mode().Perm()&0o077 != 0 {
			t.Errorf("%s has the mode %v", path, info.Mode())
		}
		return nil
	}))
}

func openToAll(t *testing.T, folder string) {
	check(t, filepath.WalkDir(folder, func(path string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		if entry.IsDir() {
			return os.Chmod(path, 0o755)
		}
		return os.Chmod(path, 0o644)
	}))
}

func TestEveryFileIsPrivate(t *testing.T) {
	t.Parallel()
	server := h.New(t, h.NewModel(t).Env())
	server.Dir = filepath.Join(server.Dir, "data")
	server.Start()
	ann := server.Member()
	ann.Wait(ann.Attach("", "Keep this", "note.txt", "Marmalade").Str("task"))
	server.Superuser().Post("/api/backups", h.Fields{"name": "b.zip"}).OK()
	wantPrivate(t, server.Dir)

	later := ann.Ask("", "After the backup").Session
	server.Superuser().Post("/api/backups/b.zip/restore", nil).OK()
	h.Eventually(t, "the restore", func() bool {
		res, err := ann.Try(http.MethodGet, h.Records("sessions")+"/"+later, nil)
		return err == nil && res.Status == http.StatusNotFound
	})
	wantPrivate(t, server.Dir)

	server.Kill()
	openToAll(t, server.Dir)
	server.Start()
	wantPrivate(t, server.Dir)
}

func TestACommandClosesRelease1sFolderAndLeavesOtherFilesAlone(t *testing.T) {
	t.Parallel()
	server := h.New(t)
	unpackRelease1(t, server)
	storage, elsewhere := filepath.Join(server.Dir, "storage"), filepath.Join(t.TempDir(), "storage")
	foreign := filepath.Join(server.Dir, "notes.txt")
	check(t, os.WriteFile(foreign, nil, 0o600))
	openToAll(t, server.Dir)
	check(t, os.Rename(storage, elsewhere))
	check(t, os.Symlink(elsewhere, storage))

	if output, err := server.Run("reindex"); err != nil {
		t.Fatal(err, output)
	}
	if info, err := os.Stat(foreign); err != nil || info.Mode().Perm() != 0o644 {
		t.Errorf("a file that is not Chatkeep's was changed: %v", err)
	}
	check(t, os.Remove(foreign))
	wantPrivate(t, server.Dir)
	wantPrivate(t, elsewhere)
}
