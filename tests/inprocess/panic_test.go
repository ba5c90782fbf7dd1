package inprocess_test

import (
	"log/slog"
	"path/filepath"
	"testing"

	"github.com/pocketbase/pocketbase/core"

	"github.com/chatkeep/chatkeep/app/chat"
	"github.com/chatkeep/chatkeep/app/journal"
)

func TestAPanicFailsItsOwnTaskAlone(t *testing.T) {
	w := newWorld(t, 0)
	innocent, atItsStart, atItsEnd := w.send(""), w.send(""), w.send("")
	w.OnRecordUpdate(chat.Tasks).BindFunc(func(e *core.RecordEvent) error {
		status := chat.AsTask(e.Record).Status()
		if e.Record.Id == atItsStart && status == chat.Running || e.Record.Id == atItsEnd && status == chat.Completed {
			panic("a bug")
		}
		return e.Next()
	})
	w.must(w.Replies.Start(filepath.Join(t.TempDir(), "journal.db"), journal.Options{
		BeforePrune: func() error { return nil }, Logger: slog.Default(),
	}))
	defer func() { w.must(w.Replies.Stop()) }()

	statuses := map[string]string{innocent: chat.Completed, atItsStart: chat.Failed, atItsEnd: chat.Failed}
	for task, want := range statuses {
		w.must(w.Replies.Wait(t.Context(), task))
		message, err := w.Chats.Message(w.ann, task)
		w.must(err)
		if got := message.Status(); got != want {
			t.Errorf("a reply is %s, want %s: %s", got, want, message.Failure())
		}
	}
}
