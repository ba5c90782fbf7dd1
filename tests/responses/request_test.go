package responses

import (
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	h "github.com/chatkeep/chatkeep/tests/harness"
)

var asJSON = h.Fields{"text": h.Fields{"format": h.Fields{
	"type": "json_schema", "name": "city", "strict": true, "schema": weather["parameters"],
}}}

func TestRequests(t *testing.T) {
	w := start(t)
	w.run("options reach the model, and come back", func(t *testing.T, w *world) {
		w.model.On("Where?", h.Reply{Text: `{"city": "Oslo"}`})
		s := w.stream("Where?", asJSON, h.Fields{
			"instructions": "Be exact.", "temperature": 0, "top_p": 0.5, "max_output_tokens": 99, "user": "u7",
			"reasoning": h.Fields{"effort": "low", "summary": "auto"},
			"include":   []string{"reasoning.encrypted_content"},
		})
		want(t, s.end(), "output.0.content.0.text", `{"city": "Oslo"}`, "instructions", "Be exact.", "temperature", "0",
			"top_p", "0.5", "reasoning.effort", "low", "text.format.schema.type", "object", "user", "u7")
		w.wantReplay(s)
		call := w.model.CallsFor("Where?")[0]
		want(t, call.JSON, "temperature", "0", "top_p", "0.5", "reasoning_effort", "low",
			"response_format.json_schema.name", "city")
		if limit := call.Num("max_tokens") + call.Num("max_completion_tokens"); limit != 99 {
			t.Errorf("the model's limit is %d", limit)
		}
	})
	w.run("a forced function", func(t *testing.T, w *world) {
		w.model.Run("Force", h.Use("weather", "{}"))
		choice := h.Fields{"tools": []any{weather}, "tool_choice": h.Fields{"type": "function", "name": "weather"}}
		calling := w.ask("function_call", "Force", choice)
		want(t, calling, "tool_choice.name", "weather")
		want(t, w.model.CallsFor("Force")[0].JSON, "tool_choice.function.name", "weather")
		wantRefusal(t, w.post("No result", after(calling)), "input")
	})
	w.run("refusals name their field", func(t *testing.T, w *world) {
		calls := len(w.model.Calls())
		for _, c := range badRequests {
			var fields h.Fields
			if err := json.Unmarshal([]byte(c.fields), &fields); err != nil {
				t.Fatal(c.fields, err)
			}
			wantRefusal(t, w.post("Hello", fields), c.param)
		}
		unknown := w.post("Hello", h.Fields{"model": "nobody"}).Want(http.StatusNotFound)
		want(t, unknown.JSON, "error.code", "model_not_found")
		w.key.Post(route, `{"input":`).Want(http.StatusBadRequest)
		if len(w.model.Calls()) != calls {
			t.Error("a refused request reached the model")
		}
		path := route + "/" + w.ask("message", "Hello").Str("id")
		wantRefusal(t, w.key.Get(path+"?stream=true&starting_after=soon"), "starting_after")
		wantRefusal(t, w.key.Get(path+"?starting_after=1"), "starting_after")
		wantRefusal(t, w.key.Get(path+"?include[]=message.output_text.logprobs"), "include")
	})
}

var badRequests = []struct{ param, fields string }{
	{"input", `{"input": null}`},
	{"input", `{"input": []}`},
	{"input", `{"input": 7}`},
	{"input[0].role", `{"input": [{"role": "robot", "content": "x"}]}`},
	{"input[0].content", `{"input": [{"role": "user"}]}`},
	{"input[0].colour", `{"input": [{"role": "user", "content": "x", "colour": "red"}]}`},
	{"input[0].type", `{"input": [{"type": "computer_call"}]}`},
	{"input[0].id", `{"input": [{"type": "item_reference", "id": "msg_abc"}]}`},
	{"input[0]", `{"input": [{"type": "function_call_output", "call_id": "c", "output": "x"}]}`},
	{"input[0].content[0].type", `{"input": [{"role": "user", "content": [{"type": "input_audio"}]}]}`},
	{"input[0].content[0].file_id",
		`{"input": [{"role": "user", "content": [{"type": "input_image", "file_id": "f"}]}]}`},
	{"input[0].encrypted_content", `{"input": [{"type": "reasoning", "summary": [], "encrypted_content": "gAAA"}]}`},
	{"input[0].approve", `{"input": [{"type": "mcp_approval_response", "approval_request_id": "mcpr_a_b"}]}`},
	{"previous_response_id", `{"previous_response_id": "resp_nothing"}`},
	{"temperature", `{"temperature": 3}`},
	{"max_output_tokens", `{"max_output_tokens": 0}`},
	{"max_tool_calls", `{"max_tool_calls": 0}`},
	{"top_logprobs", `{"top_logprobs": 2}`},
	{"include", `{"include": ["message.output_text.logprobs"]}`},
	{"conversation", `{"conversation": "conv_1"}`},
	{"prompt", `{"prompt": {"id": "p"}}`},
	{"messages", `{"messages": []}`},
	{"stream", `{"stream": "yes"}`},
	{"text.format.schema", `{"text": {"format": {"type": "json_schema", "name": "n"}}}`},
	{"reasoning.effort", `{"reasoning": {"effort": "heroic"}}`},
	{"tools[0].type", `{"tools": [{"type": "web_search"}]}`},
	{"tools[0].name", `{"tools": [{"type": "function"}]}`},
	{"tool_choice", `{"tool_choice": {"type": "function", "name": "absent"}}`},
	{"tool_choice.tools[0].name",
		`{"tool_choice": {"type": "allowed_tools", "tools": [{"type": "function", "name": "x"}]}}`},
}

func TestWhatAReplyHoldsBesideText(t *testing.T) {
	chunks := map[string]string{
		"Tides": `"citations":["https://example.org/a","https://example.org/b"],` +
			"\"choices\":[{\"delta\":{\"content\":\"Café at noon[2], `x[1]`, [1, 2] [3]\"}",
		"Decline": `"choices":[{"delta":{"refusal":"I would rather not."}`,
		"Paint": `"choices":[{"delta":{"content":"Here.","images":[{"type":"image_url","image_url":` +
			`{"url":"data:image/png;base64,` + picture(t) + `"}}]}`,
	}
	provider := httptest.NewServer(http.HandlerFunc(func(out http.ResponseWriter, r *http.Request) {
		request, _ := io.ReadAll(r.Body)
		for prompt, chunk := range chunks {
			if strings.Contains(string(request), prompt) {
				_, _ = io.WriteString(out, "data: {"+chunk+`,"finish_reason":"stop"}]}`+"\n\ndata: [DONE]\n\n")
				return
			}
		}
		http.NotFound(out, r)
	}))
	t.Cleanup(provider.Close)
	w := start(t, h.Env{"CHATKEEP_MODEL_URL": provider.URL + "/v1"})

	s := w.stream("Tides")
	cited := s.end()
	want(t, cited, "chatkeep.sources.#", "2")
	want(t, cited.At("output.0.content.0.annotations"), "#.start_index", "[12,25,25]", "#.end_index", "[15,31,31]",
		"#.url", `["https://example.org/b","https://example.org/a","https://example.org/b"]`)
	w.wantReplay(s)
	want(t, w.stream("Decline", asJSON).end(), "output.0.content.0.refusal", "I would rather not.")
	want(t, w.stream("Paint").end(), "output.0.content.0.text", "Here.", "output.1.result", picture(t))
}
