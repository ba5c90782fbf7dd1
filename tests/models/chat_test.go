package models

import (
	"strings"
	"testing"

	h "github.com/chatkeep/chatkeep/tests/harness"
)

const (
	chatPath = "/v1/chat/completions"
	pixel    = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAAAAAA6fptVAAAACklEQVR4nGNgAAAAAgABSK+kcQAAAABJRU5ErkJggg=="
)

func prompt(request h.JSON) string { return request.Str("messages.@reverse.0.content") }

func TestWhatAProviderSendsIsKept(t *testing.T) {
	cases := map[string]struct {
		answer
		want map[string]string
	}{
		"no finish reason": {
			events(delta(`"content":35`), `{"choices":[],"usage":{"prompt_tokens":3,"completion_tokens":1}}`, "[DONE]"),
			map[string]string{"content": `"35"`, "finishReason": `"stop"`},
		},
		"other tags": {
			events(delta(`"content":"[THI"`), delta(`"content":"NK]Six sevens.[/"`), delta(`"content":"THINK]42"`), finish("stop")),
			map[string]string{"[reasoning,content]": `["Six sevens.","42"]`},
		},
		"a lone tag": {
			events(delta(`"content":"Six sevens."`), delta(`"content":"</think>\n\n42"`), finish("stop")),
			map[string]string{"[reasoning,content]": `["Six sevens.","42"]`},
		},
		"citations": {
			events(`{"choices":[{"delta":{"content":"noon[1]"}}],"citations":["https://example.org/tides"]}`, finish("stop")),
			map[string]string{"content": `"noon[1]"`, "sources.#.url": `["https://example.org/tides"]`},
		},
		"a picture": {
			events(delta(`"images":[{"image_url":{"url":"data:image/png;base64,`+pixel+`"}}]`), finish("stop")),
			map[string]string{"files.#": "1", "finishReason": `"stop"`},
		},
		"a refusal": {
			events(delta(`"refusal":"No."`), finish("stop")),
			map[string]string{"content": `"No."`, "finishReason": `"refusal"`},
		},
		"a filtered prompt": {
			answer{400, `{"error":{"code":"content_filter","message":"Against the policy."}}`},
			map[string]string{"finishReason": `"content_filter"`, `leftOut.#(detail%"*Against the policy*")#|#`: "1"},
		},
	}
	w := start(t, map[string]route{chatPath: func(request h.JSON) answer { return cases[prompt(request)].answer }})
	for name, c := range cases {
		wantFields(t, w.ask("", name), c.want)
	}
	h.Equal(t, "calls", len(w.requests(chatPath)), len(cases))
}

func TestARefusedFieldIsRememberedUntilTheProviderIsEdited(t *testing.T) {
	w := start(t, map[string]route{chatPath: func(request h.JSON) answer {
		if request.Get("user").Exists() {
			return answer{422, `{"detail":[{"type":"extra_forbidden","loc":["body","user"],"msg":"Not permitted"}]}`}
		}
		return says("Yes")
	}})
	wantCalls := func(when string, want int) {
		t.Helper()
		before := len(w.requests(chatPath))
		h.Equal(t, when, []any{w.ask("", "Well?").Str("content"), len(w.requests(chatPath)) - before}, []any{"Yes", want})
	}
	wantCalls("at first", 2)
	wantCalls("once it is known", 1)
	w.Kill()
	w.Start()
	wantCalls("after a restart", 1)
	wantFields(t, w.Owner().View("providers", w.provider).JSON, map[string]string{"withdrawn": `{"m":["user"]}`})
	w.Owner().Update("providers", w.provider, h.Fields{"name": "Mended"}).OK()
	wantCalls("after an edit", 2)
}

func TestATitleIsPlainAndInheritsNothingCostly(t *testing.T) {
	w := start(t, map[string]route{chatPath: func(request h.JSON) answer {
		switch {
		case request.Get("max_tokens").Exists():
			return refuses(400, "Unsupported parameter: 'max_tokens'. Use 'max_completion_tokens' instead.")
		case strings.Contains(prompt(request), "Write the title"):
			return says("A title, then.</think>**Six** `sevens`")
		default:
			return says("A secret thought.</think>42")
		}
	}}, h.Env{"CHATKEEP_TITLES": "model"})
	w.setAgent(h.Fields{"options": h.Fields{"reasoning_effort": "high", "web_search_options": h.Fields{}}})

	session := w.ask("", "What is 6 times 7?").Str("session")
	h.Eventually(t, "the title", func() bool { return w.ann.View("sessions", session).Str("title") == "Six sevens" })
	asked := w.last(chatPath)
	wantFields(t, asked, map[string]string{"max_completion_tokens": "1024", "[reasoning_effort,web_search_options]": "[]"})
	h.Equal(t, "the thought is in the title's request", strings.Contains(asked.Raw, "secret"), false)
}

func TestAChatGoesOnPastAnOverflowInUnknownWords(t *testing.T) {
	w := start(t, map[string]route{chatPath: func(request h.JSON) answer {
		if len(request.Raw) > 5000 {
			return refuses(400, "Die Anfrage passt nicht.")
		}
		return says("Ja")
	}})
	reply := h.JSON{}
	for range 6 {
		reply = w.ask(reply.Str("session"), strings.Repeat("Wort ", 300))
		h.Equal(t, "the reply", reply.Str("content"), "Ja")
	}
	h.Equal(t, "older turns are shown as left out", reply.Str("contextStart") != "", true)

	paste := w.ask(reply.Str("session"), strings.Repeat("Wort ", 3000))
	h.Equal(t, "a paste that cannot fit", paste.Str("finishReason"), "context_overflow")
	h.Equal(t, "the next reply", w.ask(reply.Str("session"), "Und?").Str("content"), "Ja")
}

func TestARateLimitIsWaitedOutButASpendLimitIsNot(t *testing.T) {
	limited := 0
	w := start(t, map[string]route{chatPath: func(request h.JSON) answer {
		if prompt(request) == "Spend" {
			return answer{429, `{"error":{"message":"Spent","details":{"error_code":"enforced_spend_limit_reached"}}}`}
		}
		limited++
		if limited <= 5 {
			return refuses(429, "Slow down")
		}
		return says("At last")
	}})
	h.Equal(t, "past a spend limit", []any{w.ask("", "Spend").Str("status"), len(w.requests(chatPath))}, []any{"failed", 1})
	h.Equal(t, "past a rate limit", w.ask("", "Rate").Str("content"), "At last")
}
