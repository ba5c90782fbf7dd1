package disk_test

import (
	"archive/zip"
	"bytes"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"testing/fstest"

	h "github.com/chatkeep/chatkeep/tests/harness"
)

// loopDisk is an ext4 file system in an image file. What has not been synced is
// in the kernel's memory alone, so a copy of the image is the disk after a power cut.
type loopDisk struct{ image, folder string }

func newLoopDisk(t *testing.T) loopDisk {
	image := filepath.Join(t.TempDir(), "disk.img")
	output, err := exec.Command("mkfs.ext4", "-q", "-b", "4096", "-E", "lazy_itable_init=0", image, "48M").CombinedOutput()
	if err != nil {
		t.Skipf("a power cut takes mkfs.ext4: %v %s", err, output)
	}
	disk, output, err := mount(t, image)
	if err != nil {
		t.Skipf("a power cut takes the right to mount a loop device: %v %s", err, output)
	}
	return disk
}

func mount(t *testing.T, image string) (loopDisk, []byte, error) {
	folder := t.TempDir()
	// The file system's own commit, every five seconds, would stand in for a missing sync.
	output, err := exec.Command("mount", "-o", "loop,commit=600", image, folder).CombinedOutput()
	if err == nil {
		t.Cleanup(func() { _ = syscall.Unmount(folder, syscall.MNT_DETACH) })
	}
	return loopDisk{image, folder}, output, err
}

// cutPower kills the server and moves it to what its disk held at that moment.
func (d loopDisk) cutPower(t *testing.T, server *h.Server) {
	server.Kill()
	content, err := os.ReadFile(d.image)
	check(t, err)
	check(t, os.WriteFile(d.image+".cut", content, 0o600))
	after, output, err := mount(t, d.image+".cut")
	if err != nil {
		t.Fatalf("mount the disk after the cut: %v %s", err, output)
	}
	server.Dir = filepath.Join(after.folder, "data")
}

// A conversation in ChatGPT's export format, with a picture.
const exported = `[{"id": "c", "title": "Imported", "current_node": "m", "mapping": {"m": {"message": {
	"author": {"role": "user"}, "create_time": 1700000000, "content": {"content_type": "multimodal_text",
	"parts": [{"content_type": "image_asset_pointer", "asset_pointer": "file-service://file-abc"}, "Look"]}}}}}]`

const picture = "\x89PNG\r\n\x1a\n a small picture"

// lostInAPowerCut returns what was acknowledged or shown, and is gone after the cut.
func lostInAPowerCut(t *testing.T, durability string) (lost []string) {
	disk, model := newLoopDisk(t), h.NewModel(t)
	server := h.New(t, model.Env(), h.Env{"CHATKEEP_DURABILITY": durability})
	server.Dir = filepath.Join(disk.folder, "data")
	server.Start()
	ann := server.Member()
	server.Stop() // which saves the login at either level
	server.Start()

	ann.Post("/api/chat/import", h.Form{Files: []h.File{{Field: "file", Name: "export.zip", Data: exportZip(t)}}}).OK()
	imported := ann.List("messages", `content = "Look"`).OK().At("items.0")
	attached := ann.Attach("", "Keep this", "note.txt", "Marmalade")
	ann.Wait(attached.Str("task"))
	shown := h.Words(200)
	unfinished, _ := holdReply(model, ann, shown)
	last := ann.Create("sessions", h.Fields{"title": "Last"}).OK()
	disk.cutPower(t, server)

	var saved string // a failed query leaves it empty
	const query = `SELECT group_concat(data, '' ORDER BY id) FROM entries WHERE task = ?`
	_ = server.DB("journal.db").QueryRow(query, unfinished.Task).Scan(&saved)
	server.Start()
	token := ann.Post("/api/files/token", nil).OK().Str("token")
	file := func(message h.JSON) string {
		return ann.Get("/api/files/messages/" + message.Str("id") + "/" + message.Str("files.0") + "?token=" + token).Body
	}
	for what, survived := range map[string]bool{
		"the imported picture": file(imported) == picture,
		"the attached file":    file(attached.JSON) == "Marmalade",
		"the finished reply":   ann.View("messages", attached.Str("task")).Status == http.StatusOK,
		"the shown text":       saved == shown,
		"the last write":       ann.View("sessions", last.Str("id")).Status == http.StatusOK,
	} {
		if !survived {
			lost = append(lost, what)
		}
	}
	server.CheckIntegrity()
	return lost
}

func exportZip(t *testing.T) []byte {
	var file bytes.Buffer
	archive := zip.NewWriter(&file)
	check(t, archive.AddFS(fstest.MapFS{
		"conversations.json": {Data: []byte(exported)},
		"file-abc-photo.png": {Data: []byte(picture)},
	}))
	check(t, archive.Close())
	return file.Bytes()
}

func TestAPowerCutLosesNothingByDefault(t *testing.T) {
	t.Parallel()
	if lost := lostInAPowerCut(t, ""); len(lost) > 0 {
		t.Errorf("lost %s", strings.Join(lost, ", "))
	}
}

// This shows that the cut does drop what was not synced.
func TestAPowerCutLosesRecentWritesWithProcessDurability(t *testing.T) {
	t.Parallel()
	lost := lostInAPowerCut(t, "process")
	if len(lost) == 0 {
		t.Error("nothing was lost")
	}
	t.Log("lost", strings.Join(lost, ", "))
}
