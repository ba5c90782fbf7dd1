package inprocess_test

import (
	"context"
	"log/slog"
	"path/filepath"
	"testing"

	"github.com/pocketbase/pocketbase/core"

	"github.com/chatkeep/chatkeep/app/chat"
	"github.com/chatkeep/chatkeep/app/journal"
)

// buggyStatus panics inside the transaction that gives a task a certain status.
type buggyStatus struct {
	*core.SelectField
	panicsAt map[string]string
}

func (f *buggyStatus) ValidateValue(_ context.Context, _ core.App, task *core.Record) error {
	if f.panicsAt[task.Id] == chat.AsTask(task).Status() {
		panic("a bug")
	}
	return nil
}

func TestAPanicFailsItsOwnTaskAlone(t *testing.T) {
	w := newWorld(t, 0)
	innocent, atItsStart, atItsEnd := w.send(""), w.send(""), w.send("")
	tasks, err := w.FindCachedCollectionByNameOrId(chat.Tasks)
	w.must(err)
	tasks.Fields.Add(&buggyStatus{
		SelectField: tasks.Fields.GetByName("status").(*core.SelectField),
		panicsAt:    map[string]string{atItsStart: chat.Running, atItsEnd: chat.Completed},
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
