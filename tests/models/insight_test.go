package models

import (
	"strings"
	"testing"

	h "github.com/chatkeep/chatkeep/tests/harness"
)

func TestInsightsFitTheContextThatTheServerTells(t *testing.T) {
	const found = `{\"summary\":\"Words.\",\"topics\":[\"words\"],\"sentiment\":\"neutral\",\"resolved\":true}`
	w := start(t, map[string]route{
		"/v1/models": always(`{"data":[{"id":"m","meta":{"n_ctx":2000}}]}`),
		chatPath:     func(h.JSON) answer { return says(found) },
	})
	reply := h.JSON{}
	for range 5 {
		reply = w.ask(reply.Str("session"), strings.Repeat("word ", 400))
	}

	w.Owner().Post("/api/chat/sessions/"+reply.Str("session")+"/summarize", nil).OK()
	asked := w.last(chatPath)
	wantFields(t, asked, map[string]string{"max_tokens": "1000"})
	h.Equal(t, "the transcript fits the other half", len(prompt(asked)) < 3000, true)
}
