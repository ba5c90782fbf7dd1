package model

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"reflect"
	"strings"
	"testing"
	"time"
	"unicode/utf8"
)

func TestFinishedStreams(t *testing.T) {
	const usage = `{"choices":[],"usage":{"prompt_tokens":3,"completion_tokens":2}}`
	stop := Result{FinishReason: "stop"}
	for name, c := range map[string]struct {
		api, body string
		want      Delta
		result    Result
	}{
		"usage comes last": {
			body: events(delta(`"role":"assistant","content":null`), content("a"), content(" b"), finish("length"),
				usage, "[DONE]"),
			want:   Delta{Text: "a b"},
			result: Result{FinishReason: "length", Usage: Usage{InputTokens: 3, OutputTokens: 2}},
		},
		"everything in one chunk": {
			body: events(`{"error":null,"choices":[{"delta":{"content":"a"},"finish_reason":"stop"}],` +
				`"usage":{"prompt_tokens":3}}`),
			want: Delta{Text: "a"}, result: Result{FinishReason: "stop", Usage: Usage{InputTokens: 3}},
		},
		"comments, CRLF, no last blank line": {
			body: ": PROCESSING\r\n\r\ndata:\r\n\r\ndata:" + content("a") + "\r\n\r\ndata: " + finish("eos"),
			want: Delta{Text: "a"}, result: Result{FinishReason: "eos"},
		},
		"every name for reasoning": {
			body: events(delta(`"reasoning":"a","reasoning_content":"a"`), delta(`"reasoning_content":"b"`),
				delta(`"reasoning":"c","reasoning_details":[{"text":"c"}]`),
				delta(`"reasoning_details":[{"summary":"d"},{"data":"x"}]`),
				content("e"), finish("stop")),
			want: Delta{Text: "e", Reasoning: "abcd"}, result: stop,
		},
		"content in parts": {
			body: events(delta(`"content":[{"type":"thinking","thinking":[{"type":"text","text":"a"}]}]`),
				delta(`"content":[{"type":"thinking","thinking":[{"type":"text","text":"b"}]},`+
					`{"type":"text","text":"c"}]`),
				content("d"), finish("stop")),
			want: Delta{Text: "cd", Reasoning: "ab"}, result: stop,
		},
		"thought in the text": {
			body: events(content("<thought>hm"), content("</thought>Yes"), finish("stop")),
			want: Delta{Text: "Yes", Reasoning: "hm"}, result: stop,
		},
		"refusal": {
			body: events(delta(`"refusal":"No."`), finish("stop")),
			want: Delta{Text: "No."}, result: Result{FinishReason: FinishRefusal},
		},
		"split characters": {
			body: events(delta(`"content":"\ud83d"`), delta(`"content":"\ude00`+"\xe6\x98\""),
				delta("\"content\":\"\xa8\""), finish("stop")),
			want: Delta{Text: "😀昨"}, result: stop,
		},
		"anthropic": {
			api: "anthropic",
			body: events(`{"type":"message_start","message":{"content":[],`+
				`"usage":{"input_tokens":1,"cache_read_input_tokens":20,"output_tokens":1}}}`,
				`{"type":"ping"}`, `{"type":"content_block_start","content_block":{"type":"thinking","thinking":""}}`,
				block(`"type":"thinking_delta","thinking":"hm"`), block(`"type":"signature_delta","signature":"x"`),
				`{"type":"novelty"}`,
				block(`"type":"text_delta","text":"Yes"`), stopReason("max_tokens"), messageStop),
			want: Delta{Text: "Yes", Reasoning: "hm"},
			result: Result{FinishReason: "length", Usage: Usage{
				InputTokens: 21, OutputTokens: 7, CachedInputTokens: 20,
			}},
		},
		"anthropic refusal": {
			api: "anthropic", body: events(stopReason("refusal"), messageStop),
			result: Result{FinishReason: "content_filter", Usage: Usage{OutputTokens: 7}},
		},
	} {
		t.Run(name, func(t *testing.T) {
			url, _ := serve(t, answering(200, c.body))
			got, result, err := collect(t, New(Provider{API: c.api, URL: url}), hello)
			if !reflect.DeepEqual(got, c.want) || !reflect.DeepEqual(result, c.result) || err != nil {
				t.Fatalf("got %+v, %+v, %v; want %+v, %+v", got, result, err, c.want, c.result)
			}
		})
	}
}

func TestBrokenStreamsKeepTheirText(t *testing.T) {
	for name, c := range map[string]struct {
		api, rest string
		fault     Fault
		words     string
	}{
		"just ends":           {rest: events(content("")), words: "ended before"},
		"DONE with no finish": {rest: events("[DONE]"), words: "ended before"},
		"cut in a chunk":      {rest: `data: {"choices":[{"del`, words: "cannot be read"},
		"cut in a character":  {rest: events(delta(`"content":"\ud83d"`)), words: "ended before"},
		"error, then DONE":    {rest: events(`{"error":{"message":"engine died"}}`, "[DONE]"), words: "engine died"},
		"error as a string":   {rest: events(`{"error":"engine died"}`), words: "engine died"},
		"error in an array": {
			rest: events(`[{"error":{"code":503,"message":"later"}}]`), fault: Busy, words: "later",
		},
		"error with a finish": {
			rest:  events(`{"error":{"code":"server_error","message":"gone"},"choices":[{"finish_reason":"error"}]}`),
			words: "gone",
		},
		"finish is an error": {rest: events(finish("error")), words: "gave up"},
		"out of resources":   {rest: events(finish("insufficient_system_resource")), fault: Busy, words: "resources"},
		"late overflow": {
			rest:  events(`{"error":{"message":"long","metadata":{"error_type":"context_length_exceeded"}}}`),
			fault: Overflow,
		},
		"no message_stop": {api: "anthropic", rest: events(stopReason("end_turn")), words: "ended before"},
		"overloaded": {
			api: "anthropic", fault: Busy, words: "Overloaded",
			rest: "event: error\n" +
				events(`{"type":"error","error":{"type":"overloaded_error","message":"Overloaded"}}`),
		},
	} {
		t.Run(name, func(t *testing.T) {
			url, _ := serve(t, answering(200, events(content("half"), block(`"text":"half"`))+c.rest))
			got, result, err := collect(t, New(Provider{API: c.api, URL: url}), hello)
			wantFault(t, err, c.fault, c.words)
			if got.Text != "half" || result.FinishReason != "" {
				t.Fatalf("got %+v, %+v", got, result)
			}
		})
	}
}

// idling sends opening, then filler until the client leaves.
func idling(opening, filler string) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		_, _ = io.WriteString(w, opening)
		for r.Context().Err() == nil {
			if _, _ = io.WriteString(w, filler); filler != "" {
				w.(http.Flusher).Flush()
			}
			time.Sleep(5 * time.Millisecond)
		}
	}
}

func TestKeepAlivesAreNotProgress(t *testing.T) {
	for _, api := range []string{"openai", "anthropic"} {
		for _, filler := range []string{"", ": keep-alive\n\n", events(`{"type":"ping"}`), events(content(""))} {
			url, _ := serve(t, idling("", filler))
			_, _, err := collect(t, New(Provider{API: api, URL: url, StallTimeout: 300 * time.Millisecond}), hello)
			wantFault(t, err, Broken, "sent nothing for 300ms")
		}
	}
}

func TestFinishedReplyDoesNotWaitForTheConnection(t *testing.T) {
	url, _ := serve(t, idling(events(content("ok"), finish("stop")), ": still here\n\n"))
	if got, _, err := collect(t, New(Provider{URL: url}), hello); got.Text != "ok" || err != nil {
		t.Fatalf("got %+v, %v", got, err)
	}
}

func TestCancelIsNoFault(t *testing.T) {
	url, _ := serve(t, idling(events(content("a")), ":\n\n"))
	ctx, cancel := context.WithCancel(t.Context())
	_, err := New(Provider{URL: url}).Stream(ctx, hello, func(Delta) { cancel() })
	if !errors.Is(err, context.Canceled) {
		t.Fatalf("got %v", err)
	}
}

// replay reads a stream without a network.
func replay(body string, format api, emit func(Delta)) (*call, error) {
	c := &call{endpoint: newEndpoint(Provider{Key: "sk-secret"}), out: &output{emit: emit},
		reader: format.newReader(), offersTools: true, watchdog: time.NewTimer(time.Hour), maxSilence: time.Hour}
	err := c.readEvents(strings.NewReader(body))
	c.out.flush(false)
	return c, err
}

func FuzzStream(f *testing.F) {
	f.Add(finished)
	f.Add(events(delta(`"content":"<think>\ud83d"`), delta(`"reasoning":"\\ud83d"`),
		`{"error":{"code":429,"message":"sk-secret"}}`))
	f.Add(`[{"error":{"details":[{"retryDelay":"3s"}]}}]`)
	f.Add(events(`{"citations":["https://a.example"],"choices":[{"delta":{"content":[35],"images":["data:,AA"]}}]}`))
	for _, step := range toolSteps {
		f.Add(step.stream)
	}
	f.Fuzz(func(t *testing.T, body string) {
		for _, format := range []api{chatCompletions{}, anthropic{}, responses{}, ollama{}} {
			c, err := replay(body, format, func(d Delta) {
				if (d.Text+d.Reasoning == "" && d.Sources == nil) || !utf8.ValidString(d.Text) || !utf8.ValidString(d.Reasoning) {
					t.Fatalf("emitted %+q", d)
				}
			})
			failure := asError(err)
			if failure == nil || !utf8.ValidString(failure.Message) || strings.Contains(failure.Message, "sk-secret") {
				t.Fatalf("ended with %#v", err)
			}
			wantSendable(t, c, format)
		}
	})
}

// wantSendable checks that whatever calls a stream gave can be stored, and then be sent back.
func wantSendable(t *testing.T, c *call, format api) {
	t.Helper()
	e, req := newEndpoint(Provider{API: format.name()}), Request{Tools: []Tool{weather}}
	origin := e.newDraft(req, unknownServer, nil).origin()
	step := Message{Role: Assistant, ToolCalls: c.wholeCalls(), Verbatim: newVerbatim(origin, c.reader.verbatim())}
	if _, err := json.Marshal(step); err != nil {
		t.Fatal(err)
	}
	req.Messages = []Message{step}
	if _, err := encodeBody(format.body(e.newDraft(req, unknownServer, nil)), nil); err != nil {
		t.Fatal(err)
	}
}

func BenchmarkToken(b *testing.B) {
	chunk := events(`{"choices":[{"finish_reason":null,"index":0,"delta":{"content":" word"}}],"created":1700000000,` +
		`"id":"chatcmpl-0123456789abcdef0123456789abcdef","model":"m",` +
		`"system_fingerprint":"b1-0123456","object":"chat.completion.chunk"}`)
	body := strings.Repeat(chunk, b.N)
	b.ReportAllocs()
	b.ResetTimer()
	_, _ = replay(body, chatCompletions{}, func(Delta) {})
}
