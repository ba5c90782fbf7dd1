package models

import (
	"strings"
	"testing"

	h "github.com/chatkeep/chatkeep/tests/harness"
)

func TestOllamaIsRecognisedAndAskedForItsContextSize(t *testing.T) {
	loaded := ""
	w := start(t, map[string]route{
		"/v1/models": always(`{"data":[{"id":"m:latest","owned_by":"library"}]}`),
		"/api/ps":    func(h.JSON) answer { return answer{200, `{"models":[` + loaded + `]}`} },
		"/api/generate": func(h.JSON) answer {
			loaded = `{"name":"m:latest","context_length":1000}`
			return answer{200, `{"done":true,"done_reason":"load"}`}
		},
		"/api/chat": always(`{"message":{"content":"Yes"}}` + "\n" + `{"done":true,"done_reason":"stop","eval_count":1}`),
	})
	w.setAgent(h.Fields{"options": h.Fields{"temperature": 0.5}, "maxTokens": 9})

	reply := h.JSON{}
	for range 4 {
		reply = w.ask(reply.Str("session"), strings.Repeat("word ", 250))
	}
	wantFields(t, reply, map[string]string{"content": `"Yes"`, "usage.outputTokens": "1"})
	h.Equal(t, "older turns are shown as left out", reply.Str("contextStart") != "", true)
	wantFields(t, w.last("/api/chat"), map[string]string{
		"messages.#": "3", "truncate": "false", "shift": "", "options": `{"num_predict":9,"temperature":0.5}`,
	})
	h.Equal(t, "loads, and calls of /v1", []int{len(w.requests("/api/generate")), len(w.requests(chatPath))}, []int{1, 0})

	// Chatkeep's estimate errs high, so it is for Ollama to say whether a prompt fits.
	h.Equal(t, "a prompt near the limit", w.ask("", strings.Repeat("word ", 800)).Str("content"), "Yes")
}
