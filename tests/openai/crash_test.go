package openai

import (
	"fmt"
	"net/http"
	"slices"
	"testing"

	h "github.com/chatkeep/chatkeep/tests/harness"
)

func asRetry(client *h.Client) *h.Client { return client.With("X-Stainless-Retry-Count", "1") }

func TestARetryGetsTheReplyOfItsFirstTry(t *testing.T) {
	w := start(t)
	gate, text := h.NewGate(5), h.Words(20)
	w.model.On("Count", h.Reply{Text: text, Gate: gate})
	body := request(nil, user("Count"))
	first := inBackground(w.key.With("X-Stainless-Retry-Count", "0"), body)
	w.model.AwaitCall("Count", 1)
	task := w.ann.List("tasks", "").OK().Str("items.0.id")
	w.ann.Stream(task).UntilText(h.FirstTokens(text, 5))

	w.Kill()
	h.Equal(t, "an answer had begun", (<-first).Status, 0)
	w.Start()
	second := inBackground(asRetry(w.key), body)
	w.model.AwaitCall("Count", 2)
	w.Stop()
	if status := (<-second).Status; status != 0 && status != http.StatusServiceUnavailable {
		t.Fatalf("a shutdown answered %d, which clients do not try again", status)
	}
	gate.Open()
	w.Start()

	for range 2 { // the second time, the reply is long finished
		answer := asRetry(w.key).Post(completions, body).OK()
		h.Equal(t, "the retry", []string{answer.Str("id"), textOf(answer)}, []string{"chatcmpl-" + task, text})
	}
	h.Equal(t, "tasks and messages", []int{w.count("tasks"), w.count("messages")}, []int{1, 2})

	asRetry(w.ann.Key(nil)).Post(completions, body).OK()
	asRetry(w.key).Post(completions, request(h.Fields{"seed": 1}, user("Count"))).OK()
	w.key.Post(completions, body).OK()
	w.age("11")
	asRetry(w.key).Post(completions, body).OK()
	h.Equal(t, "tasks after another key, another body, a first try and a late retry", w.count("tasks"), 5)
}

func TestAnIdempotencyKeyNamesOneReply(t *testing.T) {
	w := start(t)
	once, body := w.key.With("Idempotency-Key", "order-17"), request(nil, user("Hi"))
	var ids []string
	for _, answered := range []<-chan h.Response{inBackground(once, body), inBackground(once, body),
		inBackground(once, body)} {
		ids = append(ids, (<-answered).Want(200).Str("id"))
	}
	h.Equal(t, "ids and tasks", []int{len(slices.Compact(ids)), w.count("tasks")}, []int{1, 1})
	wantError(t, once.Post(completions, request(nil, user("Bye"))), 400, "idempotency_key_reused", "Idempotency-Key")

	asRetry(w.key).With("Idempotency-Key", "order-18").Post(completions, body).OK()
	w.Member().With("Idempotency-Key", "order-17").Post(completions, body).OK()
	h.Equal(t, "tasks after another key and another user", w.count("tasks"), 3)
}

func TestSamplesOfOnePromptEachKeepTheirOwnReply(t *testing.T) {
	w := start(t)
	gate, body := h.NewGate(0), request(nil, user("Sample"))
	w.model.On("Sample", h.Reply{Text: "one two", Gate: gate})
	for range 3 {
		inBackground(w.key, body)
	}
	w.model.AwaitCall("Sample", 3)
	w.Kill()
	gate.Open()
	w.Start()
	ids := map[string]bool{}
	for range 3 {
		ids[asRetry(w.key).Post(completions, body).OK().Str("id")] = true
	}
	h.Equal(t, "ids and tasks", []int{len(ids), w.count("tasks")}, []int{3, 3})
}

func TestARetryOfARefusedSampleGetsItsOwnReply(t *testing.T) {
	w := start(t, h.Env{"CHATKEEP_USER_TASK_LIMIT": "1"})
	gate, body := h.NewGate(0), request(nil, user("Sample"))
	w.model.On("Sample", h.Reply{Text: "one two", Gate: gate})
	first := inBackground(w.key, body)
	w.model.AwaitCall("Sample", 1)
	w.key.Post(completions, body).Want(http.StatusTooManyRequests)
	gate.Open()
	firstID := (<-first).Want(200).Str("id")

	secondID := asRetry(w.key).Post(completions, body).OK().Str("id")
	h.Equal(t, "the same reply, and tasks", []any{secondID == firstID, w.count("tasks")}, []any{false, 2})
	h.Equal(t, "a further retry", asRetry(w.key).Post(completions, body).OK().Str("id"), secondID)
}

func TestACutStreamNeverLooksComplete(t *testing.T) {
	w := start(t)
	text := h.Words(10)
	begin := func(client *h.Client, prompt string) (*stream, *h.Gate) {
		gate := h.NewGate(3)
		w.model.On(prompt, h.Reply{Text: text, Gate: gate})
		s := w.stream(client, nil, user(prompt))
		h.Equal(t, "the beginning", s.until(h.FirstTokens(text, 3)), nil)
		return s, gate
	}
	wantCut := func(what string, s *stream, codes ...string) {
		t.Helper()
		isBroken := s.toEnd() != nil
		h.Equal(t, what, []any{s.done, s.all("choices.0.finish_reason"), s.all("error.code"), isBroken},
			[]any{false, []string(nil), codes, codes == nil})
	}

	for i, stop := range []func(){w.Kill, w.Stop} {
		s, gate := begin(w.key, fmt.Sprint("Restart ", i))
		stop()
		wantCut("a restart", s)
		gate.Open()
		w.Start()
		h.Equal(t, "by its id", textOf(w.key.Get(completions+"/"+s.chunks[0].Str("id")).OK()), text)
		again := w.stream(asRetry(w.key), nil, user(fmt.Sprint("Restart ", i)))
		h.Equal(t, "as a retry", []any{again.toEnd(), again.done, again.text, again.chunks[0].Str("id")},
			[]any{nil, true, text, s.chunks[0].Str("id")})
	}

	s, _ := begin(w.key, "Cancel")
	w.key.Post(completions+"/"+s.chunks[0].Str("id")+"/cancel", nil).OK()
	wantCut("a stop", s, "reply_cancelled")

	s, _ = begin(w.key, "Delete")
	w.ann.Delete("sessions", w.ann.List("sessions", "title = 'Delete'").OK().Str("items.0.id")).OK()
	wantCut("a delete", s, "reply_deleted")

	w.model.On("Fail", h.Reply{Text: text, Fault: h.Cut, After: 3}, h.Reply{Status: 403})
	wantCut("a failure", w.stream(w.key, nil, user("Fail")), "reply_failed")

	revoked := w.ann.Key(nil)
	s, _ = begin(revoked, "Revoke")
	waiting := inBackground(revoked, request(nil, user("Revoke")))
	w.model.AwaitCall("Revoke", 2)
	w.ann.Do(http.MethodDelete, "/api/chat/keys/"+revoked.KeyID, nil).OK()
	wantCut("a revoked key", s)
	wantError(t, <-waiting, 401, "invalid_api_key", "")
}

func TestHangingUpDoesNotStopAReply(t *testing.T) {
	w := start(t)
	gate := h.NewGate(1)
	w.model.On("Count", h.Reply{Text: "one two three", Gate: gate})
	left := w.stream(w.key, nil, user("Count"))
	h.Equal(t, "the beginning", left.until("one"), nil)
	left.hangUp()

	waiting := inBackground(w.key.With("Idempotency-Key", "mine"), request(nil, user("Count")))
	call := w.model.AwaitCall("Count", 2)
	wantError(t, w.Member().Post(completions+"/mine/cancel", nil), 404, "completion_not_found", "id")
	h.Equal(t, "the stop", w.key.Post(completions+"/mine/cancel", nil).OK().Str("status"), "cancelled")
	wantError(t, <-waiting, http.StatusConflict, "reply_cancelled", "")
	h.Eventually(t, "the model's call to end", call.Ended)

	gate.Open()
	h.Equal(t, "the other reply", textOf(w.key.Get(completions+"/"+left.chunks[0].Str("id")).OK()), "one two three")
}
