package operations_test

import (
	"archive/zip"
	"bytes"
	"fmt"
	"io/fs"
	"maps"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/gofrs/flock"

	h "github.com/chatkeep/chatkeep/tests/harness"
)

// startWithLinkedStorage has storage/ lead to another file system, where the machine has one.
func startWithLinkedStorage(t *testing.T) (server *h.Server, ann *h.Client) {
	t.Parallel()
	disk, err := os.MkdirTemp("/dev/shm", "chatkeep-") //nolint:usetesting // t.TempDir is on the data's disk
	if err != nil {
		disk = t.TempDir()
	}
	t.Cleanup(func() { _ = os.RemoveAll(disk) })
	server = h.New(t, h.NewModel(t).Env())
	h.Equal(t, "link the storage", os.Symlink(disk, filepath.Join(server.Dir, "storage")), nil)
	server.Start()
	return server, server.Member()
}

func attach(user *h.Client, text string) h.JSON {
	message := user.Attach("", "Keep this", "note.txt", text)
	user.Wait(message.Str("task"))
	return message.JSON
}

func backUp(server *h.Server, name string) {
	server.Superuser().Post("/api/backups", h.Fields{"name": name}).OK()
}

// contentsOf downloads a backup, and returns its files by name.
func contentsOf(t *testing.T, server *h.Server, name string) map[string]string {
	t.Helper()
	root := server.Superuser()
	token := root.Post("/api/files/token", nil).OK().Str("token")
	packed := root.Get("/api/backups/" + name + "?token=" + token).OK().Body
	archive, err := zip.NewReader(strings.NewReader(packed), int64(len(packed)))
	h.Equal(t, "open "+name, err, nil)
	contents := map[string]string{}
	for _, file := range archive.File {
		content, err := fs.ReadFile(archive, file.Name)
		h.Equal(t, "read "+file.Name, err, nil)
		contents[file.Name] = string(content)
	}
	return contents
}

func zipOf(t *testing.T, contents map[string]string) []byte {
	var packed bytes.Buffer
	archive := zip.NewWriter(&packed)
	for name, content := range contents {
		w, err := archive.CreateHeader(&zip.FileHeader{Name: name})
		h.Equal(t, "add "+name, err, nil)
		_, _ = w.Write([]byte(content)) // to memory
	}
	h.Equal(t, "close the zip", archive.Close(), nil)
	return packed.Bytes()
}

func putBackup(t *testing.T, server *h.Server, name string, packed []byte) {
	h.Equal(t, "write "+name, os.WriteFile(filepath.Join(server.Dir, "backups", name), packed, 0o600), nil)
}

func has(server *h.Server, name string) bool {
	_, err := os.Lstat(filepath.Join(server.Dir, name))
	return err == nil
}

// killAt kills the server as soon as a file appears. It looks often, since a restore's steps are short.
func killAt(t *testing.T, server *h.Server, name string) {
	t.Helper()
	for deadline := time.Now().Add(h.Patience); !has(server, name); time.Sleep(200 * time.Microsecond) {
		if time.Now().After(deadline) {
			t.Fatalf("%s does not appear", name)
		}
	}
	server.Kill()
}

func awaitGone(t *testing.T, user *h.Client, message h.JSON) {
	t.Helper()
	h.Eventually(t, "the restore", func() bool {
		res, err := user.Try(http.MethodGet, h.Records("messages")+"/"+message.Str("id"), nil)
		return err == nil && res.Status == http.StatusNotFound
	})
}

func TestKillDuringARestore(t *testing.T) {
	for moment, sign := range map[string]string{
		"unpacking":          ".restore/new",
		"restarting":         ".restore/ready",
		"before the chats":   "b000",
		"after the database": "e000",
	} {
		t.Run(moment, func(t *testing.T) {
			server, ann := startWithLinkedStorage(t)
			early := attach(ann, "Early")
			backUp(server, "plain.zip")
			late := attach(ann, "Late")
			// Entries are moved in the order of their names, so these draw out the time around data.db's move.
			contents := contentsOf(t, server, "plain.zip")
			for i := range 100 {
				contents[fmt.Sprintf("b%03d", i)], contents[fmt.Sprintf("e%03d", i)] = "", ""
			}
			putBackup(t, server, "padded.zip", zipOf(t, contents))

			server.Superuser().Post("/api/backups/padded.zip/restore", nil).OK()
			killAt(t, server, sign)
			restored := has(server, ".restore/ready") || has(server, "b000")
			t.Logf("restored: %v, moves left: %v", restored, has(server, ".restore/new/e099"))
			if output, err := server.Run("superuser", "upsert", "new@example.com", h.Password); err != nil {
				t.Fatal(err, output)
			}
			server.Start()

			server.SignIn("_superusers", "new@example.com")
			h.Equal(t, "the early file", ann.Attachment(early), "Early")
			if restored {
				ann.View("messages", late.Str("id")).Want(http.StatusNotFound)
			} else {
				h.Equal(t, "the late file", ann.Attachment(late), "Late")
			}
			h.Equal(t, "the late file is stored", has(server, "storage/messages_collection/"+late.Str("id")), !restored)
			h.Equal(t, "leftovers", has(server, ".restore") || has(server, "storage/.restore"), false)
			_, err := os.Readlink(filepath.Join(server.Dir, "storage"))
			h.Equal(t, "read the link", err, nil)
			server.CheckIntegrity()
		})
	}
}

func TestABadBackupChangesNothing(t *testing.T) {
	server, ann := startWithLinkedStorage(t)
	backUp(server, "good.zip")
	note, good := attach(ann, "Marmalade"), contentsOf(t, server, "good.zip")
	with := func(name, content string) []byte {
		changed := maps.Clone(good)
		changed[name] = content
		return zipOf(t, changed)
	}
	data, whole := good["data.db"], zipOf(t, good)

	for cause, packed := range map[string][]byte{
		"not a valid zip":         whole[:len(whole)/2],
		"checksum":                bytes.Replace(whole, []byte("TABLE purges"), []byte("TABLE purged"), 1),
		"has no data.db":          zipOf(t, map[string]string{"pb_data/data.db": data}),
		"not a Chatkeep database": with("data.db", ""),
		"malformed":               with("data.db", data[:len(data)/2]),
		"outside the data folder": with("../stray", "text"),
	} {
		putBackup(t, server, "bad.zip", packed)
		h.Eventually(t, "the restore to begin", func() bool {
			return server.Superuser().Post("/api/backups/bad.zip/restore", nil).Status == http.StatusNoContent
		})
		h.Eventually(t, "the refusal: "+cause, func() bool { return strings.Contains(server.Output(), cause) })
		h.Equal(t, "leftovers", has(server, ".restore") || has(server, "storage/.restore"), false)
		h.Equal(t, "admins are told", strings.Contains(backupStatus(server).Str("restoreFailure.reason"), cause), true)
	}
	server.Kill()
	server.Start()
	h.Equal(t, "the file", ann.Attachment(note), "Marmalade")
	h.Equal(t, "admins are still told", strings.HasPrefix(backupStatus(server).Str("restoreFailure.reason"), "bad.zip"), true)
}

func TestARestoreWaitsForARunningCommand(t *testing.T) {
	server, _, ann := start(t, nil)
	backUp(server, "early.zip")
	late := attach(ann, "Late")
	command := flock.New(filepath.Join(server.Dir, "commands.lock"))
	h.Equal(t, "stand in for a command", command.RLock(), nil)
	defer command.Close()

	server.Superuser().Post("/api/backups/early.zip/restore", nil).OK()
	h.Eventually(t, "the backup to be unpacked", func() bool { return has(server, ".restore/new/data.db") })
	time.Sleep(500 * time.Millisecond)
	h.Equal(t, "the file meanwhile", ann.Attachment(late), "Late")
	h.Equal(t, "end the command", command.Unlock(), nil)
	awaitGone(t, ann, late)
}
