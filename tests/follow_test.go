package tests

import (
	"context"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	h "github.com/chatkeep/chatkeep/tests/harness"
)

func TestReaderCutFiftyTimesGetsExactText(t *testing.T) {
	_, model, ann := startChat(t)
	text, gate := h.Words(500), h.NewGate(0)
	model.On("Write", h.Reply{Text: text, Reasoning: h.Words(30), Gate: gate, Pace: time.Millisecond})
	sent := ann.Send("", "Write")
	cut, steady := ann.Stream(sent.Task), ann.Stream(sent.Task)
	random := rand.New(rand.NewPCG(1, 2))

	wantPrefix := func(who, shown string) {
		t.Helper()
		if !strings.HasPrefix(text, shown) || !utf8.ValidString(shown) {
			t.Fatalf("%s shows %q", who, shown)
		}
	}
	for i := 1; i <= 50; i++ {
		// The cut leaves part of what was sent unread.
		gate.Allow(i * 10)
		enough := len(h.FirstTokens(text, i*10-random.IntN(10)))
		cut.Until(func() bool { return len(cut.Text) >= enough })
		cut.Reconnect()
		wantPrefix("the cut reader", cut.Text)

		reloaded := ann.Transcript(sent.Session).Str("items.1.content")
		wantPrefix("a reload", reloaded)
		if len(reloaded) < len(cut.Text) {
			t.Fatalf("a reload shows %q, less than %q", reloaded, cut.Text)
		}
	}
	gate.Open()
	for _, stream := range []*h.Stream{cut, steady} {
		h.Equal(t, "status", stream.UntilDone(), "completed")
		h.Equal(t, "stream", []any{stream.Text, stream.Reasoning, stream.Snapshots}, []any{text, h.Words(30), 1})
	}
	h.Equal(t, "calls", len(model.Calls()), 1)
}

func TestReaderThatStopsReadingHoldsNobodyUp(t *testing.T) {
	_, model, ann := startChat(t)
	// Escaped, this is more than a loopback connection's buffers hold, so the server's write must block.
	text, gate := strings.Repeat(" "+strings.Repeat(`"`, 7000), 500), h.NewGate(0)
	model.On("Write", h.Reply{Text: text, Gate: gate})
	sent := ann.Send("", "Write")
	stuck, steady := ann.Stream(sent.Task), ann.Stream(sent.Task)

	gate.Open()
	h.Equal(t, "status", steady.UntilDone(), "completed")
	h.Equal(t, "steady text", steady.Text, text)
	ann.Ask("", "Another chat")

	h.Equal(t, "status", stuck.UntilDone(), "completed")
	h.Equal(t, "late text", stuck.Text, text)
}

func TestLongReplyReplaysWholeAfterARestart(t *testing.T) {
	server, model, ann := startChat(t)
	text, gate := h.Words(20_000), h.NewGate(100)
	if len(text) < 200<<10 {
		t.Fatalf("the reply has only %d bytes", len(text))
	}
	model.On("Write", h.Reply{Text: text, Gate: gate})
	sent := ann.Send("", "Write")
	early := ann.Stream(sent.Task)
	early.UntilText(h.FirstTokens(text, 100))
	early.Close()

	gate.Allow(20_000)
	ann.Stream(sent.Task).UntilText(text)
	server.Kill()
	server.Start()
	ann.Stream(sent.Task).UntilText(text) // from the journal

	gate.Open()
	wantReply(t, ann, sent.Task, "completed", text)
	server.Kill()
	server.Start()
	early.Reconnect()
	for _, stream := range []*h.Stream{early, ann.Stream(sent.Task)} { // from the message
		stream.UntilDone()
		h.Equal(t, "stream", []any{stream.Text, stream.Snapshots, stream.Done.Str("message.content")}, []any{text, 1, text})
	}
}

func TestReplyNeedsNoReader(t *testing.T) {
	_, model, ann := startChat(t)
	gate := h.NewGate(0)
	model.On("Write", h.Reply{Text: h.Words(50), Gate: gate})
	sent := ann.Send("", "Write")
	stream, realtime := ann.Stream(sent.Task), ann.Realtime("chat/tasks/"+sent.Task)
	model.AwaitCall("Write", 1)
	stream.Close()
	realtime.Close()

	h.Equal(t, "status after a wait", ann.Get("/api/chat/tasks/"+sent.Task+"/status?wait=1").Str("status"), "running")
	gate.Open()
	wantReply(t, ann, sent.Task, "completed", h.Words(50))
	h.Equal(t, "calls", len(model.Calls()), 1)
	h.Equal(t, "roles", ann.Transcript(sent.Session).Strs("items.#.role"), []string{"user", "assistant"})
}

func TestSilentStreamCarriesComments(t *testing.T) {
	_, model, ann := startChat(t)
	model.On("Think", h.Reply{Text: "Done", Gate: h.NewGate(0)})
	ctx, cancel := context.WithTimeout(t.Context(), h.Patience)
	defer cancel()
	req, err := ann.Request(ctx, http.MethodGet, "/api/chat/tasks/"+ann.Send("", "Think").Task+"/stream", nil)
	if err != nil {
		t.Fatal(err)
	}
	res, err := http.DefaultClient.Do(req)
	if err != nil {
		t.Fatal(err)
	}
	defer res.Body.Close()
	h.Equal(t, "buffering", res.Header.Get("X-Accel-Buffering"), "no")

	var seen strings.Builder
	for !strings.Contains(seen.String(), "\n:") {
		if _, err := io.CopyN(&seen, res.Body, 1); err != nil {
			t.Fatalf("no comment in %q: %v", seen.String(), err)
		}
	}
}

func TestBadCursorGetsASnapshot(t *testing.T) {
	_, model, ann := startChat(t)
	foreign := ann.Stream(ann.Send("", "Hello").Task)
	foreign.UntilDone()
	held := holdReply(model, ann, "", "Write")
	for _, cursor := range []string{"nonsense", "-1.0.0.0", "99999999999999999999.0.0.0", foreign.Cursor} {
		held.stream.Cursor = cursor
		held.stream.Reconnect()
		event, err := held.stream.Read()
		h.Equal(t, "after "+cursor, []any{event.Str("type"), event.Str("text"), err}, []any{"snapshot", held.shown, nil})
	}
}

func TestTaskTopicSurvivesARestart(t *testing.T) {
	server, model, ann := startChat(t)
	held := holdReply(model, ann, "", "Write")
	// The JS SDK adds options to a topic, and expects events under the full name.
	topic := "chat/tasks/" + held.Task + `?options={"query":{"a":"b"}}`
	before := ann.Realtime(topic)
	before.Await(topic, map[string]string{"type": "snapshot", "text": held.shown})
	before.Subscribe(topic, "chat/me").OK() // restating it must not double anything
	held.gate.Allow(30)
	h.Eventually(t, "more text", func() bool { return before.Shown(topic).Text == h.FirstTokens(held.text, 30) })

	server.Kill()
	server.Start()
	after := ann.Realtime(topic)
	h.Equal(t, "first event", after.Await(topic, nil).Str("type"), "snapshot")
	held.gate.Open()
	after.Await(topic, map[string]string{"type": "done", "status": "completed", "message.content": held.text})
	h.Equal(t, "text", after.Shown(topic).Text, held.text)
}

func TestChangeTopicsEndOnTheLatestVersion(t *testing.T) {
	server, _, ann := startChat(t)
	feeds := map[string]*h.Realtime{"chat/me": ann.Realtime("chat/me"), "chat/all": server.Admin().Realtime("chat/all")}
	for topic, feed := range feeds {
		feed.Await(topic, map[string]string{"action": "heartbeat"})
	}

	sent := ann.Ask("", "Hello")
	for i := range 30 {
		ann.Update("sessions", sent.Session, h.Fields{"title": fmt.Sprint("Title ", i)}).OK()
	}
	marker := ann.Ask("", "Last")
	for topic, feed := range feeds {
		feed.Await(topic, map[string]string{"collection": "messages", "record.id": marker.Task})
		latest := map[string]h.JSON{}
		for _, event := range feed.Events(topic) {
			latest[event.Str("collection")+event.Str("record.id")] = event.At("record")
		}
		h.Equal(t, topic, []string{
			latest["sessions"+sent.Session].Str("title"), latest["sessions"+sent.Session].Str("messageCount"),
			latest["messages"+sent.Message].Str("content"), latest["messages"+sent.Task].Str("content"), latest["tasks"+sent.Task].Str("status"),
		}, []string{"Title 29", "2", "Hello", "You said: Hello", "completed"})
	}

	ann.Delete("sessions", sent.Session).OK()
	for topic, feed := range feeds {
		feed.Await(topic, map[string]string{"collection": "sessions", "action": "delete", "record.id": sent.Session})
	}
}

func TestStalledClientsHoldUpNeitherRepliesNorShutdown(t *testing.T) {
	server, model, ann := startChat(t)
	text, gate := strings.Repeat(" "+strings.Repeat(`"`, 7000), 500), h.NewGate(0)
	model.On("Write", h.Reply{Text: text, Gate: gate})
	sent := ann.Send("", "Write")
	ann.Stream(sent.Task)
	ann.Realtime("chat/tasks/"+sent.Task, "chat/me", "messages/*").Stall()
	lively := ann.Realtime("chat/me")
	lively.Await("chat/me", nil)

	gate.Open()
	lively.Await("chat/me", map[string]string{"collection": "messages", "record.id": ann.Ask(sent.Session, "Next").Task})
	server.Stop()
}
