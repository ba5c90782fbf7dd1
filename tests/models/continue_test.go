package models

import (
	"testing"

	h "github.com/chatkeep/chatkeep/tests/harness"
)

func TestLlamaCppIsPrefilledUnlessItRefuses(t *testing.T) {
	w := start(t, map[string]route{
		"/props": always(`{"default_generation_settings":{"n_ctx":4096}}`),
		chatPath: func(request h.JSON) answer {
			switch {
			case request.Num("messages.#") == 1:
				return events(delta(`"content":"One two"`))
			case request.Num("messages.#") == 2 && request.Str("messages.0.content") == "Think":
				return refuses(400, "Assistant response prefill is incompatible with enable_thinking.")
			default:
				return says(" three")
			}
		},
	})
	for question, roles := range map[string]string{"Count": `["user","assistant"]`, "Think": `["user","assistant","user"]`} {
		h.Equal(t, question, w.ask("", question).Str("content"), "One two three")
		wantFields(t, w.last(chatPath), map[string]string{"messages.#.role": roles})
	}
}
