package responses

import (
	"net/http"
	"strings"
	"testing"

	h "github.com/chatkeep/chatkeep/tests/harness"
)

const summaryTurn = "user: A summary of our conversation so far:\n\nNine hives."

// summarizeWith has the model give a reply when it is asked for a summary.
func (w *world) summarizeWith(reply h.Reply) {
	w.model.Otherwise(func(call *h.Call) h.Reply {
		if strings.Contains(call.Prompt, "Write that summary") {
			return reply
		}
		return h.Reply{Text: "Noted."}
	})
}

func (w *world) compact(input any, more ...h.Fields) h.JSON {
	w.t.Helper()
	compaction := w.key.Post(route+"/compact", w.body(input, more...)).OK().JSON
	checkShape(w.t, compaction.Result, "id:string created_at:number output:list chatkeep.task:string")
	checkShape(w.t, compaction.Get("usage"), usageShape)
	want(w.t, compaction, "object", "response.compaction")
	for _, item := range compaction.Get("output").Array() {
		checkTyped(w.t, item)
	}
	return compaction
}

func TestACompactionStandsForItsConversation(t *testing.T) {
	w := start(t)
	w.summarizeWith(h.Reply{Reasoning: "Be short.", Text: "Nine hives."})
	conversation := []any{says("developer", "Rhyme."), says("user", "I keep nine hives.")}
	stored := w.ask("message", conversation)

	for name, compaction := range map[string]h.JSON{
		"sent whole": w.compact(append(conversation, outputOf(stored)...), h.Fields{"prompt_cache_key": "bees"}),
		"stored":     w.compact(nil, after(stored)),
	} {
		wantTypes(t, compaction, "message compaction")
		w.ask("message", append(outputOf(compaction), says("user", name)))
		if call := w.model.CallsFor(name); len(call) != 1 {
			t.Fatalf("%s: the model got %d calls", name, len(call))
		}
		call := w.wantLastCall(name, summaryTurn+" | user: "+name)
		if !strings.HasSuffix(call.System, "Rhyme.") {
			t.Errorf("%s: the model's instructions are %q", name, call.System)
		}
	}
	for _, call := range w.model.Calls()[1:3] {
		if !strings.HasPrefix(turnsOf(call), "user: I keep nine hives. | assistant: Noted. | ") {
			t.Errorf("the model was to sum up %q", turnsOf(call))
		}
	}
	w.ask("message", "As before", after(stored))
	w.wantLastCall("As before", "user: I keep nine hives. | assistant: Noted. | user: As before")
}

func TestCompactionsThatAreRefused(t *testing.T) {
	w := start(t)
	wantRefusal(t, w.key.Post(route+"/compact", h.Fields{"input": "Hello"}), "model")
	wantRefusal(t, w.key.Post(route+"/compact", w.body([]any{})), "input")
	wantRefusal(t, w.key.Post(route+"/compact", w.body("Hello", h.Fields{"stream": true})), "stream")
	foreign := h.Fields{"type": "compaction", "encrypted_content": "gAAAAABp"}
	wantRefusal(t, w.post([]any{foreign, says("user", "Hello")}), "input[0].encrypted_content")

	for _, reply := range []h.Reply{
		{Text: "Nine hi", Finish: "length"}, {Reasoning: "Hm."}, {Text: " \n"},
		{Text: "I cannot help.", Finish: "refusal"},
	} {
		w.summarizeWith(reply)
		want(t, w.key.Post(route+"/compact", w.body("Hello")).Want(http.StatusBadGateway).JSON,
			"error.code", "compaction_failed")
	}
}

func TestARetryFindsItsCompactionAfterACrash(t *testing.T) {
	w, gate := start(t), h.NewGate(1)
	w.summarizeWith(h.Reply{Text: "Nine hives.", Gate: gate})
	go func() { _, _ = w.key.Try(http.MethodPost, route+"/compact", w.body("Bees")) }() // the kill breaks it
	h.Eventually(t, "the model to be asked", func() bool { return len(w.model.Calls()) == 1 })
	w.Kill()
	gate.Open()
	w.Start()

	w.key = w.key.With("X-Stainless-Retry-Count", "1")
	wantTypes(t, w.compact("Bees"), "compaction")
	if tasks := w.ann.List("tasks", "").OK().Num("totalItems"); tasks != 1 {
		t.Errorf("there are %d tasks", tasks)
	}
}
