package openai

import (
	"net/http"
	"strings"
	"testing"

	h "github.com/chatkeep/chatkeep/tests/harness"
)

func TestEveryErrorHasOpenAIsShape(t *testing.T) {
	w := start(t, h.Env{"CHATKEEP_USER_TASK_LIMIT": "1"})
	hello := request(nil, user("Hi"))
	stranger := w.Guest().With("Authorization", "Bearer sk-unknown")
	wantError(t, w.Guest().Get("/v1/models"), 401, "invalid_api_key", "")
	wantError(t, stranger.Post(completions, hello), 401, "invalid_api_key", "")
	wantError(t, stranger.Post(completions, request(nil, user(strings.Repeat("a", 200_000)))), 401, "invalid_api_key",
		"")
	wantError(t, w.Guest().With("Authorization", w.key.Token+"x").Post(completions, hello), 401, "invalid_api_key", "")
	wantError(t, w.Superuser().Post(completions, hello), 403, "", "")
	visitor := w.Owner().Key(h.Fields{"visitors": true}).Visitor("bob")
	wantError(t, visitor.Post(completions, hello), 403, "", "")

	wantError(t, w.key.Post("/v1/embeddings", hello), 404, "unknown_url", "")
	wantError(t, w.key.Get("/v1/files"), 404, "unknown_url", "")
	wantError(t, w.key.Get(completions), 404, "unknown_url", "")
	wantError(t, w.key.Post(completions, `{"model":"helper"`), 400, "invalid_json", "")
	wantError(t, w.key.Post(completions, nil), 400, "invalid_json", "")
	wantError(t, w.key.Post(completions, `{"stop":[`+strings.Repeat("0,", 300_000)+`0]}`), 413, "request_too_large", "")

	call := h.Fields{"role": "assistant", "tool_calls": []h.Fields{
		{"id": "a", "type": "function", "function": h.Fields{"name": "weather", "arguments": "{}"}},
	}}
	for param, body := range map[string]h.Fields{
		"messages":    {"model": "helper", "messages": []any{}},
		"messages[0]": request(nil, user(strings.Repeat("a", 2<<20+1))),
		"messages[1]": request(nil, user("Hi"), result("a", "Sunny")),
		"messages[2]": request(nil, user("Hi"), call, user("Well?")),
		"messages[3]": request(nil, user("Hi"), call, result("a", "Sunny"), result("a", "Rainy")),
		"tools":       request(h.Fields{"tools": []h.Fields{weather, weather}}, user("Hi")),
		"tool_choice": request(h.Fields{"tool_choice": "required"}, user("Hi")),
		"metadata":    request(h.Fields{"metadata": h.Fields{"a": strings.Repeat("a", 20_000)}}, user("Hi")),
	} {
		wantError(t, w.key.Post(completions, body), 400, "invalid_value", param)
	}
	h.Equal(t, "chats after refusals", w.count("sessions"), 0)

	// curl -d calls its body a form.
	w.key.With("Content-Type", "application/x-www-form-urlencoded").Post(completions, hello).OK()

	w.model.On("Hi", h.Reply{Status: 401, Error: "Incorrect API key"})
	wantError(t, w.key.Post(completions, hello), http.StatusBadGateway, "reply_failed", "")

	w.model.On("Slow", h.Reply{Text: "one two", Gate: h.NewGate(1)})
	h.Equal(t, "the slow reply", w.stream(w.key, nil, user("Slow")).until("one"), nil)
	busy := w.key.Post(completions, hello).Want(http.StatusTooManyRequests)
	h.Equal(t, "at the limit", []string{busy.Str("error.type"), busy.Header.Get("X-Should-Retry")},
		[]string{"rate_limit_error", "true"})
}
