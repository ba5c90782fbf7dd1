package model

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"
	"time"
)

var weather = Tool{Name: "weather", Description: "Tells it.", Schema: []byte(`{"properties":{"city":{"type":"string"}}}`)}

func callPiece(index int, id, name, arguments string) string {
	return delta(fmt.Sprintf(`"tool_calls":[{"index":%d,"id":%q,"function":{"name":%q,"arguments":%s}}]`,
		index, id, name, quoted(arguments)))
}

func blockStart(index int, fields string) string {
	return fmt.Sprintf(`{"type":"content_block_start","index":%d,"content_block":{%s}}`, index, fields)
}

func blockDelta(index int, fields string) string {
	return fmt.Sprintf(`{"type":"content_block_delta","index":%d,"delta":{%s}}`, index, fields)
}

func responseEvent(kind string, index int, fields string) string {
	return fmt.Sprintf(`{"type":"response.%s","output_index":%d,%s}`, kind, index, fields)
}

const completed = `{"type":"response.completed","response":{"error":null,"usage":{"input_tokens":3,"output_tokens":2}}}`

// toolSteps each think "hm", say "Looking." and ask for the weather in Oslo and in Rome.
// next is what the request after it must hold, in which the second result is an error with an image.
var toolSteps = map[string]struct {
	provider Provider
	stream   string
	next     map[string]string
}{
	"interleaved pieces": {
		stream: events(delta(`"reasoning_content":"hm"`), content("Looking."),
			callPiece(0, "a", "weather", ""), callPiece(1, "b", "weather", `{"city":`),
			callPiece(0, "", "", `{"city":"Oslo"}`), callPiece(1, "", "", `"Rome"}`), finish("tool_calls")),
		next: map[string]string{
			"tools.0.function.parameters.type": `"object"`,
			"messages.#.role":                  `["user","assistant","tool","tool","user"]`,
			"messages.1.reasoning_content":     `"hm"`,
			"messages.1.tool_calls.1":          `{"function":{"arguments":"{\"city\":\"Rome\"}","name":"weather"},"id":"b","type":"function"}`,
			"messages.3":                       `{"content":"Error: Down","role":"tool","tool_call_id":"b"}`,
			"messages.4.content.1.image_url":   `{"url":"data:image/png;base64,cG5n"}`,
		},
	},
	"gemini": {
		provider: Provider{Preset: "gemini"},
		stream: events(content("<thought>hm</thought>Looking."),
			delta(`"tool_calls":[{"id":"","function":{"name":"weather","arguments":"{\"city\":\"Oslo\"}"},`+
				`"extra_content":{"google":{"thought_signature":"sig"}}}]`),
			delta(`"tool_calls":[{"id":"","function":{"name":"weather","arguments":{"city":"Rome"}}}]`), finish("stop")),
		next: map[string]string{"messages.1.tool_calls.#.extra_content": `[{"google":{"thought_signature":"sig"}}]`},
	},
	"openrouter": {
		stream: events(delta(`"reasoning":"h","reasoning_details":[{"type":"reasoning.text","text":"h","index":0}]`),
			delta(`"reasoning_details":[{"type":"reasoning.text","text":"m","index":0,"signature":null}]`),
			delta(`"reasoning_details":[{"type":"reasoning.text","signature":"sig","index":0}]`),
			delta(`"reasoning_details":[{"type":"reasoning.encrypted","data":"x"}]`), content("Looking."),
			callPiece(0, "a", "weather", `{"city":"Oslo"}`), callPiece(0, "b", "weather", `{"city":"Rome"}`),
			finish("tool_calls")),
		next: map[string]string{
			"messages.1.reasoning_details": `[{"index":0,"signature":"sig","text":"hm","type":"reasoning.text"},` +
				`{"data":"x","type":"reasoning.encrypted"}]`,
		},
	},
	"anthropic": {
		provider: Provider{API: "anthropic"},
		stream: events(blockStart(0, `"type":"thinking","thinking":"","signature":""`),
			blockDelta(0, `"thinking":"hm"`), blockDelta(0, `"signature":"sig"`),
			blockStart(1, `"type":"text","text":""`), blockDelta(1, `"text":"Looking."`),
			blockStart(2, `"type":"tool_use","id":"a","name":"weather","input":{}`),
			blockDelta(2, `"partial_json":"{\"city\":"`), blockDelta(2, `"partial_json":"\"Oslo\"}"`),
			blockStart(3, `"type":"redacted_thinking","data":"x"`),
			blockStart(4, `"type":"tool_use","id":"b","name":"weather","input":{"city":"Rome"}`),
			`{"type":"content_block_stop","index":4}`, stopReason("tool_use"), messageStop),
		next: map[string]string{
			"tools.0.input_schema.type":                             `"object"`,
			"messages.1.content.#.type":                             `["thinking","text","tool_use","redacted_thinking","tool_use"]`,
			"messages.1.content.0":                                  `{"signature":"sig","thinking":"hm","type":"thinking"}`,
			"messages.1.content.4.input":                            `{"city":"Rome"}`,
			"messages.2.content.0":                                  `{"content":"Rain","tool_use_id":"a","type":"tool_result"}`,
			"messages.2.content.1.[is_error,content.0.source.data]": `[true,"cG5n"]`,
		},
	},
	"responses": {
		provider: Provider{API: "responses"},
		stream: events(responseEvent("output_item.added", 0, `"item":{"type":"reasoning","encrypted_content":"half"}`),
			responseEvent("reasoning_summary_text.delta", 0, `"delta":"hm"`),
			responseEvent("output_item.done", 0, `"item":{"type":"reasoning","id":"rs","encrypted_content":"whole"}`),
			responseEvent("output_text.delta", 1, `"delta":"Looking."`),
			responseEvent("output_item.done", 1, `"item":{"type":"message","content":[{"text":"Looking."}]}`),
			responseEvent("output_item.added", 2, `"item":{"type":"function_call","call_id":"a","name":"weather"}`),
			responseEvent("function_call_arguments.delta", 2, `"delta":"{\"city\":\"Oslo\"}"`),
			responseEvent("output_item.done", 2, `"item":{"type":"function_call","arguments":"{\"city\":\"Oslo\"}"}`),
			responseEvent("output_item.done", 3,
				`"item":{"type":"function_call","call_id":"b","name":"weather","arguments":"{\"city\":\"Rome\"}"}`),
			completed),
		next: map[string]string{
			"[store,include,tools.0.strict]": `[false,["reasoning.encrypted_content"],false]`,
			"input.#.type": `["message","reasoning","message","function_call","function_call",` +
				`"function_call_output","function_call_output"]`,
			"input.1":                    `{"type":"reasoning","id":"rs","encrypted_content":"whole"}`,
			"input.5.[call_id,output]":   `["a","Rain"]`,
			"input.6.output.1.image_url": `"data:image/png;base64,cG5n"`,
		},
	},
	"ollama": {
		provider: Provider{API: "ollama"},
		stream: `{"message":{"thinking":"hm"}}` + "\n" + `{"message":{"content":"Looking.","tool_calls":[` +
			`{"function":{"name":"weather","arguments":{"city":"Oslo"}}},` +
			`{"function":{"name":"weather","arguments":{"city":"Rome"}}}]}}` + "\n" + `{"done":true}` + "\n",
		next: map[string]string{
			"truncate": "false", "messages.1.thinking": `"hm"`, "messages.4.images": `["cG5n"]`,
			"messages.1.tool_calls.1.function.arguments": `{"city":"Rome"}`,
			"messages.2.[role,tool_name,content]":        `["tool","weather","Rain"]`,
		},
	},
}

func withTools(steps ...Message) Request {
	return Request{Model: "m", Tools: []Tool{weather}, Messages: append([]Message{{Role: User, Text: "hello"}}, steps...)}
}

func TestCallsComeBackWithWhatTheProviderWants(t *testing.T) {
	for name, c := range toolSteps {
		t.Run(name, func(t *testing.T) {
			url, last := serve(t, answering(200, c.stream))
			c.provider.URL, c.provider.OpenImage = url, keyAsImage
			got, result, err := collect(t, New(c.provider), withTools())
			calls := result.ToolCalls
			if err != nil || got.Text != "Looking." || got.Reasoning != "hm" || len(calls) != 2 {
				t.Fatalf("got %+v, %+v, %v", got, result, err)
			}
			if calls[0].Arguments+calls[1].Arguments != `{"city":"Oslo"}{"city":"Rome"}` || calls[0].ID == calls[1].ID {
				t.Fatalf("the calls are %+v", calls)
			}

			calls[0].Result = ToolResult{Text: "Rain"}
			calls[1].Result = ToolResult{Text: "Down", IsError: true, Images: []Image{{"image/png", "png", 3}}}
			step := Message{Role: Assistant, Text: got.Text, ToolCalls: calls}
			stored, _ := json.Marshal(result.Verbatim)
			_ = json.Unmarshal(stored, &step.Verbatim)
			next := withTools(step)
			_, _, _ = collect(t, New(c.provider), next)
			wantFields(t, last, c.next)

			next.Model = "another"
			_, _, _ = collect(t, New(c.provider), next)
			if body := last.body.Raw; strings.Contains(body, `"hm"`) || strings.Contains(body, `"sig"`) ||
				strings.Contains(body, `"whole"`) || !strings.Contains(body, "Rain") {
				t.Errorf("another model got %s", body)
			}

			next.Tools = nil
			_, _, _ = collect(t, New(c.provider), next)
			wantFields(t, last, map[string]string{"[messages,input].0.#.role": `["user","assistant","user"]`, "tools": ""})
			if body := last.body.Raw; !strings.Contains(body, "Rain") || !strings.Contains(body, "cG5n") {
				t.Errorf("without tools it got %s", body)
			}
		})
	}
}

func TestEarlierCallsAreMadeToFit(t *testing.T) {
	step := Message{Role: Assistant, ToolCalls: []ToolCall{{ID: "functions.x:0", Name: "made up", Arguments: `{"a":`}}}
	req := withTools(step, step, Message{Role: User, Text: "Go on"})
	got := sent(t, Provider{Preset: "mistral"}, req)
	ids := got.body.Get("messages.#.tool_call_id").Array()
	if len(ids) != 2 || ids[0].Str == ids[1].Str || !shortCallID.MatchString(ids[0].Str) {
		t.Errorf("the ids are %v", ids)
	}
	wantFields(t, got, map[string]string{
		"messages.#.role":                  `["user","assistant","tool","assistant","tool","assistant","user"]`,
		"messages.1.tool_calls.0.id":       ids[0].Raw,
		"messages.1.tool_calls.0.function": `{"arguments":"{\"invalid_json\":\"{\\\"a\\\":\"}","name":"made_up"}`,
	})
	wantFields(t, sent(t, Provider{Preset: "gemini"}, req), map[string]string{
		"messages.1.tool_calls.0.extra_content.google.thought_signature": `"skip_thought_signature_validator"`,
	})
	wantFields(t, sent(t, Provider{Preset: "deepseek"}, req), map[string]string{"messages.1.reasoning_content": `""`})
}

func TestOnlyWholeCallsAreReturned(t *testing.T) {
	var many []string
	for i := range MaxToolCalls + 50 {
		many = append(many, callPiece(i, fmt.Sprint("id", i), "weather", "{}"))
	}
	whole, half := callPiece(0, "a", "weather", "{}"), callPiece(1, "b", "weather", `{"ci`)
	for name, c := range map[string]struct {
		stream string
		calls  int
		last   ToolCall
	}{
		"cut by the cap": {events(whole, half, finish("length")), 1, ToolCall{ID: "a", Name: "weather", Arguments: "{}"}},
		"bad arguments":  {events(half, finish("tool_calls")), 1, ToolCall{ID: "b", Name: "weather", Arguments: `{"ci`}},
		"broken":         {stream: events(whole)},
		"filtered":       {stream: events(whole, finish("content_filter"))},
		"too many":       {events(many...), MaxToolCalls, ToolCall{ID: "id127", Name: "weather", Arguments: "{}"}},
		"too long": {
			events(whole, half, callPiece(1, "", "", strings.Repeat("x", MaxArgumentBytes))),
			2, ToolCall{ID: "b", Name: "weather", Arguments: "{}", TooLong: true},
		},
	} {
		url, _ := serve(t, answering(200, c.stream))
		_, result, _ := collect(t, New(Provider{URL: url}), withTools())
		calls := result.ToolCalls
		if len(calls) != c.calls || (c.calls > 0 && fmt.Sprint(calls[c.calls-1]) != fmt.Sprint(c.last)) {
			t.Errorf("%s gave %+v", name, calls)
		}
	}
}

func TestAnyWorkKeepsACallAlive(t *testing.T) {
	for api, c := range map[string][3]string{
		"openai":    {callPiece(0, "a", "weather", ""), callPiece(0, "", "", " "), finish("tool_calls")},
		"anthropic": {blockStart(0, `"type":"thinking"`), blockDelta(0, `"signature":"x"`), messageStop},
		"responses": {"{}", responseEvent("web_search_call.searching", 0, `"item_id":"x"`), completed},
	} {
		t.Run(api, func(t *testing.T) {
			t.Parallel()
			url, _ := serve(t, func(w http.ResponseWriter, _ *http.Request) {
				_, _ = io.WriteString(w, events(c[0]))
				for range 30 {
					_, _ = io.WriteString(w, events(c[1]))
					w.(http.Flusher).Flush()
					time.Sleep(50 * time.Millisecond)
				}
				_, _ = io.WriteString(w, events(c[2]))
			})
			if _, _, err := collect(t, New(Provider{API: api, URL: url, StallTimeout: time.Second}), withTools()); err != nil {
				t.Fatal(err)
			}
		})
	}
}
