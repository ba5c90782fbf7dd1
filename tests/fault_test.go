package tests

import (
	"net"
	"net/http"
	"strings"
	"testing"
	"time"

	h "github.com/chatkeep/chatkeep/tests/harness"
)

func TestReplyGoesOnAfterAModelFault(t *testing.T) {
	text := h.Words(60)
	for _, api := range []string{"openai", "anthropic"} {
		t.Run(api, func(t *testing.T) {
			_, model, ann := startChat(t, h.Env{"CHATKEEP_MODEL_API": api, "CHATKEEP_MODEL_STALL_TIMEOUT": "3s"})
			scripts := map[string][]h.Reply{
				"cut":         {{Fault: h.Cut, After: 30}, {}},
				"no finish":   {{Fault: h.NoFinish, After: 30}, {}},
				"error":       {{Fault: h.ErrorEvent, After: 30}, {}},
				"stall":       {{Fault: h.Stall, After: 30}, {}},
				"starts over": {{Fault: h.Cut, After: 30}, {StartOver: true}},
				"overlaps":    {{Fault: h.Cut, After: 30}, {Overlap: 6}},
				"busy":        {{Fault: h.Cut, After: 30}, {Status: 503}, {}},
				"twice over":  {{Fault: h.Cut, After: 30}, {StartOver: true, Fault: h.Cut, After: 15}, {StartOver: true}},
			}
			tasks := map[string]string{}
			for prompt, script := range scripts {
				for i := range script {
					script[i].Text = text
				}
				model.On(prompt, script...)
				tasks[prompt] = ann.Send("", prompt).Task
			}
			for prompt, task := range tasks {
				t.Run(prompt, func(t *testing.T) {
					message := wantReply(t, ann.In(t), task, "completed", text)
					h.Equal(t, "seams", message.Num("resumedAt.#"), 1)
					h.Equal(t, "text before the seam", string([]rune(text)[:message.Num("resumedAt.0")]), h.FirstTokens(text, 30))
					h.Equal(t, "attempts", ann.In(t).View("tasks", task).Num("attempts"), len(model.CallsFor(prompt)))
				})
			}
		})
	}
}

func TestModelThatAlwaysBreaksIsGivenUpOn(t *testing.T) {
	_, model, ann := startChat(t)
	text := h.Words(60)
	half := h.FirstTokens(text, 30)
	model.On("error", h.Reply{Text: text, Fault: h.ErrorEvent, After: 30, Error: "the GPU fell off"})
	model.On("no finish", h.Reply{Text: text, Fault: h.NoFinish, After: 30, StartOver: true})
	tasks := map[string]string{"error": ann.Send("", "error").Task, "no finish": ann.Send("", "no finish").Task}

	for prompt, cause := range map[string]string{"error": "the GPU fell off", "no finish": "ended before"} {
		if got := wantReply(t, ann, tasks[prompt], "failed", half).Str("error"); !strings.Contains(got, cause) {
			t.Errorf("the error is %q, without %q", got, cause)
		}
		h.Equal(t, "one call with text, five without", len(model.CallsFor(prompt)), 6)

		model.On(prompt, h.Reply{Text: text})
		wantReply(t, ann, ann.Create("tasks", h.Fields{"continues": tasks[prompt]}).OK().Str("id"), "completed", text)
	}
}

func TestFaultsWithProgressAreNotCounted(t *testing.T) {
	_, model, ann := startChat(t)
	text := h.Words(80)
	model.Otherwise(func(c *h.Call) h.Reply {
		return h.Reply{Text: text, Fault: h.Cut, After: len(h.Tokens(c.Partial)) + 11}
	})
	h.Equal(t, "seams", wantReply(t, ann, ann.Send("", "Write").Task, "completed", text).Num("resumedAt.#"), 7)
}

func TestFinishReasons(t *testing.T) {
	_, model, ann := startChat(t)
	model.On("long", h.Reply{Text: "One two", Finish: "length"}, h.Reply{Text: "One two three"})
	model.On("no DONE", h.Reply{Text: "One two", Fault: h.NoDone})

	clean := wantReply(t, ann, ann.Send("", "no DONE").Task, "completed", "One two")
	h.Equal(t, "clean finish", []any{clean.Str("finishReason"), clean.Num("resumedAt.#"), clean.Num("usage.outputTokens")}, []any{"stop", 0, 2})

	long := ann.Send("", "long")
	h.Equal(t, "finish reason", wantReply(t, ann, long.Task, "completed", "One two").Str("finishReason"), "length")
	h.Equal(t, "calls", len(model.Calls()), 2)
	wantReply(t, ann, ann.Create("tasks", h.Fields{"continues": long.Task}).OK().Str("id"), "completed", "One two three")
}

func TestRefusalFailsAtOnceWithTheProvidersWords(t *testing.T) {
	_, model, ann := startChat(t)
	model.On("Hello", h.Reply{Status: 403, Error: "Not in your region"})
	sent := ann.Send("", "Hello")
	stream := ann.Stream(sent.Task)
	if stream.UntilDone() != "failed" || !strings.Contains(stream.Done.Str("error"), "Not in your region") {
		t.Fatalf("ended with %s", stream.Done.Raw)
	}
	wantReply(t, ann, sent.Task, "failed", "")
	h.Equal(t, "calls", len(model.Calls()), 1)
	ann.Ask(sent.Session, "Again")
}

func TestRetryAfterIsHonoured(t *testing.T) {
	_, model, ann := startChat(t)
	model.On("Hello", h.Reply{Status: 429, RetryAfter: "3"}, h.Reply{Text: "At last"})
	start := time.Now()
	wantReply(t, ann, ann.Send("", "Hello").Task, "completed", "At last")
	if waited := time.Since(start); waited < 3*time.Second {
		t.Fatalf("tried again after %s", waited)
	}
}

func TestModelThatIsStillBootingIsWaitedFor(t *testing.T) {
	address := h.FreeAddress(t)
	_, model, ann := startChat(t, h.Env{"CHATKEEP_MODEL_URL": "http://" + address + "/v1"})
	sent := ann.Send("", "Hello")
	stream := ann.Stream(sent.Task)
	stream.Until(func() bool { return strings.Contains(stream.Notice, "unreachable") })

	listener, err := net.Listen("tcp", address)
	if err != nil {
		t.Fatal(err)
	}
	booted := &http.Server{Handler: model, ReadHeaderTimeout: h.Patience}
	defer booted.Close()
	go func() { _ = booted.Serve(listener) }()
	wantReply(t, ann, sent.Task, "completed", "You said: Hello")
}

func TestModelThatStaysUnreachableFailsTheReply(t *testing.T) {
	address := h.FreeAddress(t)
	_, _, ann := startChat(t, h.Env{"CHATKEEP_MODEL_URL": "http://" + address, "CHATKEEP_MODEL_UNREACHABLE_TIMEOUT": "1s"})
	if got := wantReply(t, ann, ann.Send("", "Hello").Task, "failed", "").Str("error"); !strings.Contains(got, address) {
		t.Fatalf("the error does not name the model's address: %q", got)
	}
}
