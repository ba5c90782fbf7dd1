package operations_test

import (
	"archive/zip"
	"fmt"
	"io/fs"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	h "github.com/chatkeep/chatkeep/tests/harness"
)

const (
	replies     = 15
	replyTokens = 600
)

var longReply = h.Words(replyTokens)

// backUpInMidStream makes "busy.zip" while tokens flow. The gate only keeps the replies from finishing.
func backUpInMidStream(server *h.Server, model *h.Model, user *h.Client) (*h.Gate, []*h.Stream) {
	gate := h.NewGate(replyTokens - 1)
	model.On("Write", h.Reply{Text: longReply, Gate: gate, Pace: 5 * time.Millisecond})
	var streams []*h.Stream
	for range replies {
		stream := user.Stream(user.Send("", "Write").Task)
		stream.Until(func() bool { return stream.Text != "" })
		streams = append(streams, stream)
	}
	server.Superuser().Post("/api/backups", h.Fields{"name": "busy.zip"}).OK()
	return gate, streams
}

func TestBackupDisturbsNoReplyAndStartsANewServer(t *testing.T) {
	server, model, ann := start(t, nil)
	note := ann.Attach("", "Keep this", "note.txt", "Marmalade")
	ann.Wait(note.Str("task"))
	gate, streams := backUpInMidStream(server, model, ann)
	gate.Open()
	for _, stream := range streams {
		h.Equal(t, "the stream", []any{stream.UntilDone(), stream.Text, stream.Snapshots}, []any{"completed", longReply, 1})
	}
	h.Equal(t, "calls", len(model.CallsFor("Write")), replies)

	root := server.Superuser()
	packed := root.Get("/api/backups/busy.zip?token=" + root.Post("/api/files/token", nil).OK().Str("token")).OK().Body
	backup, err := zip.NewReader(strings.NewReader(packed), int64(len(packed)))
	h.Equal(t, "open the backup", err, nil)
	for _, pattern := range []string{"journal.db*", "*.lock"} {
		found, err := fs.Glob(backup, pattern)
		h.Equal(t, pattern+" in the backup", fmt.Sprint(found, err), "[] <nil>")
	}

	fresh := h.New(t, model.Env())
	h.Equal(t, "unpack the backup", os.CopyFS(fresh.Dir, backup), nil)
	fresh.Start()
	ann = fresh.SignIn("users", ann.Email)
	h.Equal(t, "the file", ann.Attachment(note.JSON), "Marmalade")
	h.Equal(t, "the search hit", ann.Get("/api/chat/search?q=keep").Str("items.0.session"), note.Str("session"))
	for _, task := range ann.List("tasks", `id != "`+note.Str("task")+`"`).Strs("items.#.id") {
		h.Equal(t, "the reply", ann.Wait(task).Strs("[status,response]"), []string{"completed", longReply})
	}
	h.Equal(t, "whole chats", ann.List("sessions", "messageCount = 2").Num("totalItems"), replies+1)
	fresh.CheckIntegrity()
}

func TestRestoreWhileRepliesStream(t *testing.T) {
	server, model, ann := start(t, nil)
	gate, streams := backUpInMidStream(server, model, ann)
	model.On("Later", h.Reply{Text: longReply, Gate: gate})
	later := ann.Send("", "Later")
	laterStream := ann.Stream(later.Task)
	laterStream.Until(func() bool { return laterStream.Text != "" })

	server.Superuser().Post("/api/backups/busy.zip/restore", nil).OK()
	for _, stream := range streams {
		for err := error(nil); err == nil; { // until the restart breaks it
			_, err = stream.Read()
		}
	}
	model.AwaitCall("Write", 2*replies)

	gate.Open()
	for _, stream := range streams {
		stream.Reconnect()
		// The journal stays through a restore, so no reader has to let go of any text.
		h.Equal(t, "the stream", []any{stream.UntilDone(), stream.Text, stream.Snapshots}, []any{"completed", longReply, 1})
	}
	laterStream.Reconnect()
	h.Equal(t, "a reply from after the backup", laterStream.UntilDone(), "unknown")
	ann.View("sessions", later.Session).Want(http.StatusNotFound)
	server.CheckIntegrity()
}

// A named pipe in the data folder holds the backup up for as long as the test likes.
func TestRepliesGoOnWhileABackupIsUnderWay(t *testing.T) {
	server, model, ann := start(t, nil)
	gate := h.NewGate(1)
	model.On("Write", h.Reply{Text: longReply, Gate: gate})
	stream := ann.Stream(ann.Send("", "Write").Task)
	stream.Until(func() bool { return stream.Text != "" })

	pipe, root := filepath.Join(server.Dir, "pipe"), server.Superuser()
	h.Equal(t, "make the pipe", exec.CommandContext(t.Context(), "mkfifo", pipe).Run(), nil)
	status := make(chan int, 1)
	go func() {
		res, _ := root.Try(http.MethodPost, "/api/backups", h.Fields{"name": "slow.zip"})
		status <- res.Status
	}()
	hold := holdAt(t, pipe)

	gate.Open()
	h.Equal(t, "the stream", []any{stream.UntilDone(), stream.Text}, []any{"completed", longReply})
	h.Equal(t, "backups ended so far", len(status), 0)
	h.Equal(t, "close the pipe", hold.Close(), nil)
	h.Equal(t, "the backup", <-status, http.StatusNoContent)
}
