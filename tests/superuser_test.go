package tests

import (
	"net/http"
	"testing"

	h "github.com/chatkeep/chatkeep/tests/harness"
)

// PocketBase's admin UI works through the records API as a superuser, and submits every field of its form.

func TestAdminUIEditsKeepAChatConsistent(t *testing.T) {
	server, model, ann := startChat(t)
	root := server.Superuser()
	first := ann.Ask("", "One")
	staleForm := root.View("sessions", first.Session).OK().Value().(h.Fields)
	second := ann.Ask(first.Session, "Two")
	summary := func() []string {
		return ann.View("sessions", first.Session).Strs("[title,head,messageCount,userMessageCount,preview]")
	}

	staleForm["title"] = "Renamed"
	root.Update("sessions", first.Session, staleForm).OK()
	h.Equal(t, "after a stale form", summary(), []string{"Renamed", second.Task, "4", "2", "You said: Two"})

	form := root.View("messages", second.Task).OK().Value().(h.Fields)
	form["content"] = "Redacted"
	root.Update("messages", second.Task, form).OK()
	h.Equal(t, "after an edit", summary(), []string{"Renamed", second.Task, "4", "2", "Redacted"})
	wantReply(t, ann, second.Task, "completed", "Redacted")

	added := root.Create("messages", h.Fields{"session": first.Session, "role": "assistant", "content": "Added"}).OK().Str("id")
	h.Equal(t, "after an addition", summary(), []string{"Renamed", added, "5", "2", "Added"})
	root.Update("messages", added, h.Fields{"role": "tool"}).OK()
	h.Equal(t, "after a change of role", summary()[2:], []string{"4", "2", "Redacted"})

	root.Update("messages", first.Message, h.Fields{"parent": second.Task}).Want(400) // a loop
	root.Update("messages", first.Message, h.Fields{"session": ann.Ask("", "Elsewhere").Session}).Want(400)
	root.Update("tasks", first.Task, h.Fields{"status": "queued", "completedAt": ""})
	server.Kill()
	server.Start()
	h.Equal(t, "an ended task", ann.View("tasks", first.Task).Str("status"), "completed")
	h.Equal(t, "calls", len(model.Calls()), 3)
}

func TestAdminUIDeletesKeepAChatConsistent(t *testing.T) {
	server, model, ann := startChat(t)
	root := server.Superuser()
	first := ann.Ask("", "One")
	second, third := ann.Ask(first.Session, "Two"), ann.Ask(first.Session, "Three")
	ann.Create("feedback", h.Fields{"message": third.Task, "rating": 1}).OK()
	summary := func() []string {
		return ann.View("sessions", first.Session).Strs("[head,messageCount,userMessageCount,preview]")
	}

	root.Delete("messages", second.Message).OK()
	root.Delete("messages", third.Task).OK()
	h.Equal(t, "branch", ann.Transcript(first.Session).Strs("items.#.id"), []string{first.Message, first.Task, second.Task, third.Message})
	h.Equal(t, "session", summary(), []string{third.Message, "4", "2", "Three"})
	h.Equal(t, "ratings", root.List("feedback", "").Num("totalItems"), 0)
	h.Equal(t, "the deleted reply", ann.Status(third.Task).Str("status"), "unknown")

	held := holdReply(model, ann, first.Session, "Task goes")
	queued := ann.Send(first.Session, "Queued")
	root.Delete("tasks", held.Task).OK()
	h.Equal(t, "a deleted task", held.stream.UntilDone(), "unknown")
	wantReply(t, ann, queued.Task, "completed", "You said: Queued")

	held = holdReply(model, ann, first.Session, "Prompt goes")
	root.Delete("messages", held.Message).OK()
	h.Equal(t, "a task without its prompt", held.stream.UntilDone(), "unknown")
	h.Eventually(t, "the model's connection to close", model.AwaitCall("Prompt goes", 1).Ended)
	h.Equal(t, "session", summary(), []string{queued.Task, "7", "4", "You said: Queued"})
}

func TestAdminUITruncatesSessions(t *testing.T) {
	server, model, ann := startChat(t)
	held := holdReply(model, ann, ann.Ask("", "One").Session, "Two")
	server.Superuser().Do(http.MethodDelete, "/api/collections/sessions/truncate", nil).OK()
	h.Equal(t, "status", held.stream.UntilDone(), "unknown")
	data := server.DB("data.db")
	h.Eventually(t, "the purge", func() bool { return countRows(t, data, "messages")+countRows(t, data, "tasks") == 0 })
}

func TestAdminUITruncatesMessages(t *testing.T) {
	server, _, ann := startChat(t)
	sent := ann.Ask(ann.Ask("", "One").Session, "Two")
	server.Superuser().Do(http.MethodDelete, "/api/collections/messages/truncate", nil).OK()
	h.Equal(t, "session", ann.View("sessions", sent.Session).Strs("[head,messageCount,preview]"), []string{"", "0", ""})
	ann.Ask(sent.Session, "Three")
	h.Equal(t, "messages", ann.Transcript(sent.Session).Num("items.#"), 2)
}

func TestAdminUICannotLeaveTheServerWithoutAnAgent(t *testing.T) {
	server, _, ann := startChat(t)
	root := server.Superuser()
	root.Do(http.MethodDelete, "/api/collections/agents/truncate", nil).Want(400)
	wantReply(t, ann, ann.Send("", "Hello").Task, "completed", "You said: Hello")

	onlyAgent := func() string { return ann.List("agents", "").Str("items.0.id") }
	root.Delete("agents", onlyAgent()).OK()
	root.Delete("agents", onlyAgent()).Want(400) // the guide
}

func TestAdminUIHandsAChatOverWithItsReplies(t *testing.T) {
	server, model, ann := startChat(t)
	bob, held := server.Member(), holdReply(model, ann, "", "Write")
	server.Superuser().Update("sessions", held.Session, h.Fields{"owner": bob.ID}).OK()
	h.Equal(t, "the former owner's tasks", ann.Get("/api/chat/boot").OK().Num("tasks.#"), 0)
	h.Equal(t, "the new owner's tasks", bob.Get("/api/chat/boot").OK().Strs("tasks.#.id"), []string{held.Task})
}
