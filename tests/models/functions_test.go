package models

import (
	"strings"
	"testing"

	h "github.com/chatkeep/chatkeep/tests/harness"
)

// A program's client knows nothing of signed thoughts, so the server has to keep them between two requests.
func TestACallersFunctionRunsOnEveryAPI(t *testing.T) {
	for api, c := range toolAPIs {
		t.Run(api, func(t *testing.T) {
			w := startCalling(t, api, "seven")
			model := w.ann.Get("/v1/models").OK().Str("data.0.id")
			complete := func(messages ...any) h.JSON {
				tools := []h.Fields{{"type": "function", "function": h.Fields{"name": "lab__read"}}}
				body := h.Fields{"model": model, "messages": messages, "tools": tools, "temperature": 0.25}
				return w.ann.Post("/v1/chat/completions", body).OK().At("choices.0.message")
			}

			calls := complete(h.Fields{"role": "user", "content": "Read"})
			h.Equal(t, "the arguments", calls.Str("tool_calls.0.function.arguments"), `{"n":7}`)
			h.Equal(t, "the option is sent", strings.Contains(w.last(c.path).Raw, `"temperature":0.25`), true)
			result := h.Fields{"role": "tool", "tool_call_id": calls.Str("tool_calls.0.id"), "content": "seven"}
			for _, question := range []string{"Read", "Read, in a history that the program has edited"} {
				final := complete(h.Fields{"role": "user", "content": question}, calls.Value(), result)
				h.Equal(t, "the reply", final.Str("content"), "Done")
				h.Equal(t, "the thought", w.last(c.path).Str(c.thought), "signed")
			}
		})
	}
}

func TestAResponsesFunctionRunsOnEveryAPI(t *testing.T) {
	for api, c := range toolAPIs {
		t.Run(api, func(t *testing.T) {
			w := startCalling(t, api, "seven")
			body := h.Fields{
				"model": w.ann.Get("/v1/models").OK().Str("data.0.id"), "input": "Read",
				"tools": []h.Fields{{"type": "function", "name": "lab__read"}},
			}
			first := w.ann.Post("/v1/responses", body).OK()
			call := first.At(`output.#(type=="function_call")`)
			h.Equal(t, "the arguments", call.Str("arguments"), `{"n":7}`)

			body["previous_response_id"] = first.Str("id")
			body["input"] = []h.Fields{{"type": "function_call_output", "call_id": call.Str("call_id"), "output": "seven"}}
			final := w.ann.Post("/v1/responses", body).OK()
			h.Equal(t, "the reply", final.Str(`output.#(type=="message").content.0.text`), "Done")
			h.Equal(t, "the thought", w.last(c.path).Str(c.thought), "signed")
		})
	}
}
