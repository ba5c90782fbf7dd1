package model

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/tidwall/gjson"
)

var hello = Request{Model: "m", Messages: []Message{{Role: User, Text: "hello"}}}

// seen is the last request that a test server got.
type seen struct {
	uri    string
	header http.Header
	body   gjson.Result
}

func serve(t testing.TB, handler http.HandlerFunc) (url string, last *seen) {
	t.Helper()
	last = &seen{}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		*last = seen{uri: r.RequestURI, header: r.Header, body: gjson.ParseBytes(body)}
		handler(w, r)
	}))
	t.Cleanup(server.Close)
	return server.URL, last
}

func answering(status int, body string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		w.WriteHeader(status)
		_, _ = io.WriteString(w, body)
	}
}

func events(data ...string) string { return "data: " + strings.Join(data, "\n\ndata: ") + "\n\n" }

func quoted(text string) string {
	literal, _ := json.Marshal(text)
	return string(literal)
}

func delta(fields string) string {
	return `{"choices":[{"index":0,"delta":{` + fields + `},"finish_reason":null}]}`
}

func content(text string) string { return delta(`"content":` + quoted(text)) }

func finish(reason string) string {
	return fmt.Sprintf(`{"choices":[{"delta":{},"finish_reason":%q}]}`, reason)
}

func block(fields string) string {
	return `{"type":"content_block_delta","index":0,"delta":{` + fields + `}}`
}

func stopReason(reason string) string {
	return fmt.Sprintf(`{"type":"message_delta","delta":{"stop_reason":%q},"usage":{"output_tokens":7}}`, reason)
}

const messageStop = `{"type":"message_stop"}`

// finished is a whole reply in both APIs at once: each ignores the other's events.
var finished = events(content("ok"), block(`"text":"ok"`), finish("stop"), messageStop)

func collect(t testing.TB, m Model, req Request) (all Delta, result Result, err error) {
	t.Helper()
	result, err = m.Stream(t.Context(), req, func(d Delta) {
		all.Text += d.Text
		all.Reasoning += d.Reasoning
	})
	return all, result, err
}

func wantFault(t testing.TB, err error, fault Fault, words string) Error {
	t.Helper()
	failure, ok := errors.AsType[*Error](err)
	if !ok || failure.Fault != fault || !strings.Contains(failure.Message, words) {
		t.Fatalf("got %#v, want fault %d saying %q", err, fault, words)
	}
	return *failure
}

func TestList(t *testing.T) {
	for _, api := range []string{"openai", "anthropic"} {
		url, last := serve(t, answering(200, `{"data":[{"id":"plain"},
			{"id":"llama","meta":{"n_ctx":512,"n_ctx_train":4096}},
			{"id":"vllm","max_model_len":8192},{"id":"router","context_length":1000},
			{"id":"claude","max_input_tokens":200000},
			{"id":"models/flash","owned_by":"google"},{"id":"models/mine.gguf","context_length":null},{}]}`))
		models, err := New(Provider{API: api, URL: url + "/v1"}).List(t.Context())
		want := "[{plain 0} {llama 512} {vllm 8192} {router 1000} {claude 200000} {flash 0} {models/mine.gguf 0}]"
		if got := fmt.Sprint(models); err != nil || got != want || !strings.HasPrefix(last.uri, "/v1/models") {
			t.Errorf("%s: %s gave %s, %v", api, last.uri, got, err)
		}
	}

	url, _ := serve(t, answering(200, `{"object":"list","data":null}`))
	if models, err := New(Provider{URL: url}).List(t.Context()); err != nil || models == nil || len(models) > 0 {
		t.Errorf("no models gave %v, %v", models, err)
	}
	url, _ = serve(t, answering(200, `<html>Welcome</html>`))
	_, err := New(Provider{URL: url}).List(t.Context())
	wantFault(t, err, Refused, "API base")
}

func TestCompleteLeavesOutReasoning(t *testing.T) {
	url, _ := serve(t, answering(200, events(content("<think>hm</think>A "), content("title"), finish("stop"))))
	text, result, err := Complete(t.Context(), New(Provider{URL: url}), hello)
	if text != "A title" || result.FinishReason != "stop" || err != nil {
		t.Fatalf("got %q, %v, %v", text, result, err)
	}
}
