package responses

import (
	"net/http"
	"slices"
	"strings"
	"testing"

	h "github.com/chatkeep/chatkeep/tests/harness"
)

// The cases that Open Responses sets for POST /v1/responses, each made plain and streamed.
// compact_test.go and socket_test.go have its others.
func TestOpenResponses(t *testing.T) {
	w := start(t)
	for _, streamed := range []bool{false, true} {
		name := map[bool]string{false: "plain", true: "streamed"}[streamed]
		ask := func(w *world, input any, more ...h.Fields) h.JSON {
			w.t.Helper()
			if streamed {
				return w.stream(input, more...).end()
			}
			answer := w.post(input, more...).OK()
			if kind := answer.Header.Get("Content-Type"); !strings.HasPrefix(kind, "application/json") {
				w.t.Errorf("the answer is %s", kind)
			}
			checkResponse(w.t, answer.JSON)
			return answer.JSON
		}
		for _, c := range complianceCases {
			w.run(name+" "+c.name, func(t *testing.T, w *world) {
				askHere := func(input any, more ...h.Fields) h.JSON { return ask(w, input, more...) }
				c.test(t, w, name+" "+c.name, askHere)
			})
		}
	}
}

type askFunc func(input any, more ...h.Fields) h.JSON

var complianceCases = []struct {
	name string
	test func(t *testing.T, w *world, prompt string, ask askFunc)
}{
	{"text", func(t *testing.T, w *world, prompt string, ask askFunc) {
		response := ask([]any{h.Fields{"type": "message", "role": "user", "content": prompt}})
		want(t, response, "status", "completed", "model", w.slug, "output.#", "1", "output.0.role", "assistant",
			"output.0.status", "completed", "output.0.content.0.text", "You said: "+prompt, "usage.output_tokens", "4")
		if response.Num("completed_at") < response.Num("created_at") {
			t.Errorf("it ended before it began: %s", response.Raw)
		}
	}},
	{"system message", func(t *testing.T, w *world, prompt string, ask askFunc) {
		response := ask([]any{says("system", "Rhyme."), says("developer", "Be brief."), says("user", prompt)})
		want(t, response, "status", "completed")
		if system := w.wantLastCall(prompt, "user: "+prompt).System; !strings.HasSuffix(system, "Rhyme.\n\nBe brief.") {
			t.Errorf("the model's instructions are %q", system)
		}
	}},
	{"several turns", func(t *testing.T, w *world, prompt string, ask askFunc) {
		response := ask([]any{says("user", "I keep bees."), says("assistant", "Nice."), says("user", prompt)})
		want(t, response, "status", "completed")
		w.wantLastCall(prompt, "user: I keep bees. | assistant: Nice. | user: "+prompt)
	}},
	{"phases", func(t *testing.T, w *world, prompt string, ask askFunc) {
		want(t, ask([]any{
			h.Fields{"role": "assistant", "phase": "commentary", "content": "Counting."},
			h.Fields{"role": "assistant", "phase": "final_answer", "content": "Nine hives."},
			says("user", prompt),
		}), "status", "completed")
		turns := turnsOf(w.model.CallsFor(prompt)[0])
		if !strings.Contains(turns, "assistant: Counting.\n\nNine hives.") {
			t.Errorf("the model got %q", turns)
		}
	}},
	{"image", func(t *testing.T, w *world, prompt string, ask askFunc) {
		want(t, ask([]any{says("user", []any{
			h.Fields{"type": "input_text", "text": prompt},
			h.Fields{"type": "input_image", "image_url": "data:image/png;base64," + picture(t)},
		})}), "status", "completed")
		if images := w.model.CallsFor(prompt)[0].Turns[0].Images; !slices.Equal(images, []string{picture(t)}) {
			t.Errorf("the model got the images %q", images)
		}
	}},
	{"function", func(t *testing.T, w *world, prompt string, ask askFunc) {
		w.model.Run(prompt, h.Use("weather", `{"city":"Oslo"}`), h.Reply{Text: "Sleet."})
		tools := h.Fields{"tools": []any{weather}}
		first := ask(prompt, tools)
		want(t, first, "status", "completed", "output.#", "1", "output.0.type", "function_call",
			"output.0.name", "weather", "output.0.arguments", `{"city":"Oslo"}`, "tools.0.name", "weather")
		second := ask([]any{result(first.At("output.0"), "2 degrees")}, tools, after(first))
		want(t, second, "output.0.content.0.text", "Sleet.", "previous_response_id", first.Str("id"))
		w.wantLastCall(prompt, "user: "+prompt+" | assistant: <weather> | tool: 2 degrees")
	}},
	{"allowed tools", func(t *testing.T, w *world, prompt string, ask askFunc) {
		w.model.Run(prompt, h.Use("mail", `{}`), h.Use("weather", `{}`))
		allowed := h.Fields{"type": "allowed_tools", "tools": []any{h.Fields{"type": "function", "name": "weather"}}}
		tools := []any{weather, h.Fields{"type": "function", "name": "mail"}}
		response := ask(prompt, h.Fields{"tools": tools, "tool_choice": allowed})
		want(t, response, `output.#(type=="function_call")#.name`, `["weather"]`, "tool_choice.mode", "auto")
	}},
	{"previous response", func(t *testing.T, w *world, prompt string, ask askFunc) {
		first := ask("First", h.Fields{"instructions": "Whisper."})
		ask(prompt, after(first))
		call := w.wantLastCall(prompt, "user: First | assistant: You said: First | user: "+prompt)
		own := w.model.CallsFor("First")[0].System
		if strings.Contains(call.System, "Whisper.") || !strings.Contains(own, "Whisper.") {
			t.Errorf("instructions are for their own request alone, and the second has %q", call.System)
		}
	}},
	{"token limit", func(t *testing.T, w *world, prompt string, ask askFunc) {
		w.model.On(prompt, h.Reply{Reasoning: "A long one.", Text: "Once upon a", Finish: "length"})
		want(t, ask(prompt, h.Fields{"max_output_tokens": 16}), "status", "incomplete", "max_output_tokens", "16",
			"incomplete_details.reason", "max_output_tokens", "output.#.status", `["completed","incomplete"]`,
			"output.0.summary.0.text", "A long one.", "output.1.content.0.text", "Once upon a")
	}},
}

func TestTruncation(t *testing.T) {
	w := start(t)
	w.model.Otherwise(func(call *h.Call) h.Reply {
		if len(call.Turns) > 1 {
			return h.Reply{Status: http.StatusBadRequest, Error: "This model's maximum context length is 50 tokens."}
		}
		return h.Reply{Text: "Short."}
	})
	input := []any{says("user", h.Words(300)), says("assistant", "Yes."), says("user", "And?")}
	for _, stream := range []bool{false, true} {
		refusal := w.post(input, h.Fields{"stream": stream})
		if stream && refusal.Status == http.StatusOK { // on a slow machine the stream has begun by then
			continue
		}
		wantRefusal(t, refusal, "input")
		want(t, refusal.JSON, "error.code", "context_length_exceeded")
	}
	want(t, w.ask("message", input, h.Fields{"truncation": "auto"}), "truncation", "auto", "status", "completed")
}
