package models

import (
	"strings"
	"testing"

	h "github.com/chatkeep/chatkeep/tests/harness"
)

// toolAPIs first think and call a tool, and answer once they have the result and their thought back.
var toolAPIs = map[string]struct {
	path         string
	calls, final answer
	thought      string // where the next request must have it
}{
	"openai": {
		chatPath,
		events(delta(`"reasoning_content":"signed"`),
			delta(`"tool_calls":[{"index":0,"id":"a","function":{"name":"lab__read","arguments":"{\"n\":"}}]`),
			delta(`"tool_calls":[{"index":0,"function":{"arguments":"7}"}}]`), finish("tool_calls")),
		says("Done"), "messages.1.reasoning_content",
	},
	"anthropic": {
		"/v1/messages",
		events(`{"type":"content_block_start","index":0,"content_block":{"type":"thinking"}}`,
			`{"type":"content_block_delta","index":0,"delta":{"signature":"signed"}}`,
			`{"type":"content_block_start","index":1,"content_block":{"type":"tool_use","id":"a","name":"lab__read"}}`,
			`{"type":"content_block_delta","index":1,"delta":{"partial_json":"{\"n\":7}"}}`, `{"type":"message_stop"}`),
		events(`{"type":"content_block_delta","delta":{"text":"Done"}}`, `{"type":"message_stop"}`),
		"messages.1.content.0.signature",
	},
	"responses": {
		"/v1/responses",
		events(`{"type":"response.output_item.done","output_index":0,"item":{"type":"reasoning","encrypted_content":"signed"}}`,
			`{"type":"response.output_item.done","output_index":1,`+
				`"item":{"type":"function_call","call_id":"a","name":"lab__read","arguments":"{\"n\":7}"}}`,
			`{"type":"response.completed"}`),
		events(`{"type":"response.output_text.delta","delta":"Done"}`, `{"type":"response.completed"}`),
		"input.1.encrypted_content",
	},
	"ollama": {
		"/api/chat",
		answer{200, `{"message":{"thinking":"signed","tool_calls":[{"function":{"name":"lab__read","arguments":{"n":7}}}]},` +
			`"done":true}`},
		answer{200, `{"message":{"content":"Done"},"done":true}`}, "messages.1.thinking",
	},
}

// startCalling starts a model of that API which calls a tool until a request holds the result.
func startCalling(t *testing.T, api, result string) *world {
	c := toolAPIs[api]
	return start(t, map[string]route{c.path: func(request h.JSON) answer {
		if strings.Contains(request.Raw, result) {
			return c.final
		}
		return c.calls
	}}, h.Env{"CHATKEEP_MODEL_API": api})
}

func TestAToolRunsOnEveryAPI(t *testing.T) {
	for api, c := range toolAPIs {
		t.Run(api, func(t *testing.T) {
			w := startCalling(t, api, "read: ")
			tools := h.NewToolServer(t)
			w.AddTools(tools, "writes")

			reply := w.ask("", "Read")
			h.Equal(t, "the reply and the runs", []any{reply.Str("content"), len(tools.Runs())}, []any{"Done", 1})
			h.Equal(t, "the thought", w.last(c.path).Str(c.thought), "signed")

			w.setAgent(h.Fields{"tools": []string{}})
			h.Equal(t, "without tools", w.ask(reply.Str("session"), "Again").Str("content"), "Done")
			h.Equal(t, "the thought is sent", strings.Contains(w.last(c.path).Raw, "signed"), false)
		})
	}
}

func TestAModelWithoutToolsStillChats(t *testing.T) {
	w := start(t, map[string]route{chatPath: func(request h.JSON) answer {
		if request.Get("tools").Exists() {
			return refuses(400, "m does not support tools")
		}
		return says("Yes")
	}})
	w.AddTools(h.NewToolServer(t), "writes")
	for range 2 {
		wantFields(t, w.ask("", "Well?"), map[string]string{"content": `"Yes"`, "leftOut.#.reason": `["tools_unsupported"]`})
	}
	h.Equal(t, "calls", len(w.requests(chatPath)), 3)
}
