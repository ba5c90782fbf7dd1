package tests

import (
	"net/http"
	"strings"
	"testing"
	"time"

	h "github.com/chatkeep/chatkeep/tests/harness"
)

func TestStopFromAnotherDevice(t *testing.T) {
	server, model, laptop := startChat(t)
	phone := server.SignIn("users", laptop.Email)
	first := holdReply(model, laptop, "", "First")

	h.Equal(t, "answer", phone.Cancel(first.Task).OK().Str("status"), "cancelled")
	h.Eventually(t, "the model's connection to close", model.AwaitCall("First", 1).Ended)
	h.Equal(t, "status on the laptop", first.stream.UntilDone(), "cancelled")

	second := holdReply(model, laptop, first.Session, "Second")
	phone.Cancel(first.Task).OK()
	h.Equal(t, "context", textsOf(model.AwaitCall("Second", 1)), []string{"First", first.shown, "Second"})

	server.Kill()
	first.gate.Open()
	second.gate.Open()
	server.Start()
	wantReply(t, laptop, second.Task, "completed", second.text)
	wantReply(t, laptop, first.Task, "cancelled", first.shown)
	h.Equal(t, "calls for the stopped reply", len(model.CallsFor("First")), 1)
	h.Equal(t, "a late stop", phone.Cancel(second.Task).OK().Str("status"), "completed")
}

func TestStoppedTextIsInSearchAndExport(t *testing.T) {
	_, model, ann := startChat(t)
	const shown, text = "The walrus sleeps", "The walrus sleeps until dawn"
	model.On("Write", h.Reply{Text: text, Gate: h.NewGate(len(h.Tokens(shown)))})
	sent := ann.Send("", "Write")
	stream := ann.Stream(sent.Task)
	stream.Until(func() bool { return strings.HasPrefix(stream.Text, shown) })
	ann.Cancel(sent.Task).OK()

	h.Equal(t, "hits for a shown word", ann.Get("/api/chat/search?q=walrus").OK().Strs("items.#.message"), []string{sent.Task})
	h.Equal(t, "hits for a word that never came", ann.Get("/api/chat/search?q=dawn").OK().Num("items.#"), 0)
	for _, format := range []string{"json", "markdown", "csv", "html"} {
		export := ann.Get("/api/chat/sessions/" + sent.Session + "/export?format=" + format).OK().Body
		if !strings.Contains(export, shown) || strings.Contains(export, text) {
			t.Errorf("the %s export is %s", format, export)
		}
	}
}

func TestStopAnswersOnlyOnceItIsSaved(t *testing.T) {
	server, model, ann := startChat(t)
	held := holdReply(model, ann, "", "Write")
	release := blockWrites(t, server.DB("data.db"))
	answered := make(chan h.Response)
	go func() {
		res, _ := ann.Try(http.MethodPost, "/api/chat/tasks/"+held.Task+"/cancel", nil)
		answered <- res
	}()

	h.Eventually(t, "the model's connection to close", model.AwaitCall("Write", 1).Ended)
	select {
	case res := <-answered:
		t.Fatalf("answered while nothing could be saved: %s", res.Body)
	case <-time.After(500 * time.Millisecond):
	}
	release()
	h.Equal(t, "answer", (<-answered).Status, http.StatusOK)
	server.Kill()
	held.gate.Open()
	server.Start()
	wantReply(t, ann, held.Task, "cancelled", held.shown)
}

func TestStopOfAQueuedReplyKeepsTheQueueInOrder(t *testing.T) {
	_, model, ann := startChat(t)
	first := holdReply(model, ann, "", "First")
	second, third := ann.Send(first.Session, "Second"), ann.Send(first.Session, "Third")

	ann.Cancel(second.Task).OK()
	wantReply(t, ann, second.Task, "cancelled", "")
	h.Equal(t, "third", ann.Get("/api/chat/tasks/"+third.Task+"/status?wait=0.5").Str("status"), "queued")

	first.gate.Open()
	wantReply(t, ann, third.Task, "completed", "You said: Third")
	h.Equal(t, "first reply in the context", model.AwaitCall("Third", 1).Turns[1].Text, first.text)
	h.Equal(t, "calls", len(model.Calls()), 2)
}

func TestStopEndsABackOff(t *testing.T) {
	_, model, ann := startChat(t)
	model.On("Hello", h.Reply{Status: 429, RetryAfter: "200"})
	sent := ann.Send("", "Hello")
	stream := ann.Stream(sent.Task)
	stream.Until(func() bool { return stream.Notice != "" })
	ann.Cancel(sent.Task).OK()
	wantReply(t, ann, sent.Task, "cancelled", "")
}
