package tests

import (
	"errors"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	h "github.com/chatkeep/chatkeep/tests/harness"
)

func TestFullDiskLosesNothingAndNeedsNoRestart(t *testing.T) {
	t.Parallel()
	disk := t.TempDir()
	if err := syscall.Mount("tmpfs", disk, "tmpfs", 0, "size=24m"); err != nil {
		t.Skipf("a small disk takes the right to mount one: %v", err)
	}
	t.Cleanup(func() { _ = syscall.Unmount(disk, syscall.MNT_DETACH) })
	model := h.NewModel(t)
	server := h.New(t, model.Env())
	server.Dir = filepath.Join(disk, "data")
	server.Start()
	ann := server.Member()
	going, ending := holdReply(model, ann, "", "Go on"), holdReply(model, ann, "", "End")

	ballast := filepath.Join(disk, "ballast")
	if err := os.WriteFile(ballast, make([]byte, 24<<20), 0o600); !errors.Is(err, syscall.ENOSPC) {
		t.Fatalf("filling the disk: %v", err)
	}
	// A write-ahead log has room of its own, until it is asked for more than it ever held.
	large, id := strings.Repeat("word ", 400_000), h.NewID()
	var refusal h.Response
	h.Eventually(t, "a send to be refused", func() bool {
		id = h.NewID()
		refusal = ann.Create("messages", h.Fields{"id": id, "content": large})
		return refusal.Status != http.StatusOK
	})
	wantMention(t, refusal.Want(http.StatusInsufficientStorage).Str("message"), "disk is full")
	ann.Create("messages", h.Form{Files: []h.File{{Field: "files", Name: "a.txt", Data: []byte(large)}}}).Want(http.StatusInsufficientStorage)

	going.gate.Allow(40)
	ending.gate.Open()
	going.stream.Until(func() bool { return strings.Contains(going.stream.Notice, "disk is full") })
	saved := ""
	if err := server.DB("journal.db").QueryRow(`SELECT group_concat(data, '') FROM entries WHERE task = ?`, going.Task).Scan(&saved); err != nil {
		t.Fatal(err)
	}
	h.Equal(t, "text shown while the disk is full", going.stream.Text, saved)
	h.Equal(t, "history while the disk is full", ann.Transcript(going.Session).Str("items.1.content"), saved)

	if err := os.Remove(ballast); err != nil {
		t.Fatal(err)
	}
	going.gate.Open()
	for _, held := range []heldReply{going, ending} {
		h.Equal(t, "status", held.stream.UntilDone(), "completed")
		h.Equal(t, "text", held.stream.Text, held.text)
	}
	h.Equal(t, "model calls", len(model.CallsFor("Go on")), 1)
	wantReply(t, ann, ann.Create("messages", h.Fields{"id": id, "content": "Again"}).OK().Str("task"), "completed", "You said: Again")
}
