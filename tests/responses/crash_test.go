package responses

import (
	"fmt"
	"net/http"
	"testing"
	"time"

	h "github.com/chatkeep/chatkeep/tests/harness"
)

var background = h.Fields{"background": true}

func TestABackgroundStreamResumesExactly(t *testing.T) {
	w := start(t)
	text, gate := h.Words(300), h.NewGate(40)
	w.model.On("Write", h.Reply{Reasoning: h.Words(20), Text: text, Gate: gate, Pace: time.Millisecond})
	s := w.stream("Write", background).untilText(h.FirstTokens(text, 40))
	want(t, w.key.Get(route+"/"+s.id()).OK().JSON, "status", "in_progress", "output.1.content.0.text", s.text)

	// The second and the third time, the server goes down in full flow.
	for i, stop := range []func(){w.Kill, w.Kill, w.Stop} {
		stop()
		s.broken()
		w.Start()
		s = w.resume(s)
		gate.Allow(120 + 60*i)
		s.until("more text", func() bool { return len(s.text) >= len(h.FirstTokens(text, 80+60*i)) })
	}
	late := w.replay(s.id()).untilText(h.FirstTokens(text, 240))
	gate.Open()

	final := s.end()
	wantSame(t, "a late reader's response", late.end(), final)
	wantTypes(t, final, "reasoning message")
	want(t, final, "status", "completed", "output.1.content.0.text", text, "output.0.summary.0.text", h.Words(20))
	w.wantReplay(late)
	w.Kill()
	w.Start()
	w.wantReplay(s)
	for _, n := range []int{0, len(s.events) / 2, len(s.events) - 2} {
		rest := w.resume(&stream{events: s.events[: n+1 : n+1]})
		wantSame(t, fmt.Sprint("the response after event ", n), rest.end(), final)
	}
}

func TestAModelThatThinksAgainAfterACrashStillWritesOneMessage(t *testing.T) {
	w := start(t)
	first := h.Reply{Reasoning: "Let me see.", Text: h.Words(30), Gate: h.NewGate(20)}
	w.model.On("Write", first, h.Reply{Reasoning: "Where was I?", Text: first.Text, StartOver: true})
	s := w.stream("Write", background).untilText(h.FirstTokens(first.Text, 20))
	w.Kill()
	w.Start()
	s = w.resume(s.broken())
	final := s.end()
	wantTypes(t, final, "reasoning message reasoning")
	want(t, final, "output.1.content.0.text", first.Text)
	w.wantReplay(s)
}

func TestARetriedCallGetsTheOneReply(t *testing.T) {
	w := start(t)
	text, gate := h.Words(30), h.NewGate(10)
	w.model.On("Write", h.Reply{Text: text, Gate: gate})
	failed := make(chan error)
	go func() {
		_, err := w.key.With("X-Stainless-Retry-Count", "0").Try(http.MethodPost, route, w.body("Write"))
		failed <- err
	}()
	w.model.AwaitCall("Write", 1)
	w.Kill()
	if err := <-failed; err == nil {
		t.Fatal("the call was answered by a dead server")
	}
	gate.Open()
	w.Start()

	retry := w.key.With("X-Stainless-Retry-Count", "1")
	response := retry.Post(route, w.body("Write")).OK().JSON
	want(t, response, "status", "completed", "output.0.content.0.text", text)
	wantSame(t, "a second retry's answer", retry.Post(route, w.body("Write")).OK().JSON, response)
	want(t, w.ann.List("tasks", "").OK().JSON, "totalItems", "1")
}

func TestEnds(t *testing.T) {
	w := start(t)
	w.run("a caller who hangs up does not stop the reply", func(t *testing.T, w *world) {
		gate := h.NewGate(1)
		w.model.On("Go on", h.Reply{Text: "one two three", Gate: gate})
		s := w.stream("Go on").untilText("one")
		s.hangUp()
		gate.Open()
		want(t, w.await(s.id()), "status", "completed", "output.0.content.0.text", "one two three")
	})
	w.run("cancel", func(t *testing.T, w *world) {
		w.model.On("Endless", h.Reply{Text: "one two three", Gate: h.NewGate(2)})
		s := w.stream("Endless", background).untilText("one two")
		wantRefusal(t, w.post("Next", h.Fields{"previous_response_id": s.id()}), "previous_response_id")
		cancelled := w.key.Post(route+"/"+s.id()+"/cancel", nil).OK().JSON
		want(t, cancelled, "status", "cancelled", "output.0.status", "incomplete", "output.0.content.0.text", "one two")
		wantSame(t, "the stream's response", s.end(), cancelled)
		wantSame(t, "a second cancel's answer", w.key.Post(route+"/"+s.id()+"/cancel", nil).OK().JSON, cancelled)
		h.Eventually(t, "the model's call to end", w.model.CallsFor("Endless")[0].Ended)
		w.wantReplay(s)
		w.ask("message", "Next", after(cancelled))
		w.wantLastCall("Next", "user: Endless | assistant: one two | user: Next")
	})
	w.run("a model that fails halfway", func(t *testing.T, w *world) {
		gate := h.NewGate(2)
		w.model.On("Break", h.Reply{Text: "one two three", Fault: h.Cut, After: 2, Gate: gate},
			h.Reply{Status: http.StatusForbidden, Error: "No credit left"})
		s := w.stream("Break").untilText("one two")
		gate.Open()
		want(t, s.end(), "status", "failed", "output.0.status", "incomplete", "output.0.content.0.text", "one two")
		want(t, s.events[len(s.events)-2], "type", "error")
		w.wantReplay(s)

		refusal := w.post("Break").Want(http.StatusBadGateway)
		if refusal.Header.Get("X-Should-Retry") != "false" {
			t.Errorf("a client would try again: %v", refusal.Header)
		}
	})
	w.run("deleted halfway", func(t *testing.T, w *world) {
		w.model.On("Doomed", h.Reply{Text: "one two", Gate: h.NewGate(1)})
		s := w.stream("Doomed").untilText("one")
		w.key.Do(http.MethodDelete, route+"/"+s.id(), nil).OK()
		want(t, s.end(), "status", "failed", "error.code", "not_found")
	})
	w.run("a revoked key", func(_ *testing.T, w *world) {
		w.model.On("Secret", h.Reply{Text: "one two", Gate: h.NewGate(1)})
		s := w.stream("Secret").untilText("one")
		w.ann.Do(http.MethodDelete, "/api/chat/keys/"+w.key.KeyID, nil).OK()
		s.broken()
	})
}
