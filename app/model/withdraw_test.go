package model

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/tidwall/gjson"
)

// strict starts a server that answers with an error whenever refuses says so, and counts the requests for replies.
func strict(t *testing.T, status int, message string, refuses func(path, body string) bool) (string, *atomic.Int32) {
	t.Helper()
	var calls atomic.Int32
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Method == http.MethodGet {
			http.NotFound(w, r)
			return
		}
		calls.Add(1)
		body, _ := io.ReadAll(r.Body)
		if refuses(r.URL.Path, string(body)) {
			answering(status, message)(w, r)
			return
		}
		answering(200, finished+events(responseEvent("output_text.delta", 0, `"delta":"ok"`), completed))(w, r)
	}))
	t.Cleanup(server.Close)
	return server.URL, &calls
}

func saying(words string) string { return `{"error":{"message":` + quoted(words) + `}}` }

func TestWhatIsRefusedIsWithdrawn(t *testing.T) {
	for name, c := range map[string]struct {
		api            string
		status         int
		error, refused string
		remembered     string
	}{
		"mistral": {
			status: 422, refused: "user", remembered: "[user]",
			error: `{"message":{"detail":[{"type":"extra_forbidden","loc":["body","user"],"input":"max_tokens tools"}]}}`,
		},
		"the cap's name": {
			status: 400, refused: "max_tokens", remembered: "[max_tokens]",
			error: saying("Unsupported parameter: 'max_tokens'. Use 'max_completion_tokens' instead."),
		},
		"unnamed": {
			status: 400, refused: "stream_options", remembered: "[stream_options user]", error: saying("Unknown field"),
		},
		"an older claude": {
			api: "anthropic", status: 400, refused: "thinking", remembered: "[thinking]",
			error: saying("adaptive thinking is not supported on this model"),
		},
		"no reasoning model": {
			api: "responses", status: 400, refused: "reasoning", remembered: "[reasoning]",
			error: saying("Unsupported parameter: 'reasoning.summary' is not supported with this model."),
		},
		"only responses": {
			status: 404, refused: "messages", remembered: "[/chat/completions]",
			error: saying("This model is only supported in v1/responses and not in v1/chat/completions."),
		},
		"ollama's no tools": {status: 400, refused: "tools", remembered: "[tools]", error: saying("m does not support tools")},
		"llama.cpp's":       {status: 500, refused: "tools", remembered: "[tools]", error: saying("tools param requires --jinja flag")},
		"openrouter's": {
			status: 404, refused: "tools", remembered: "[tools]", error: saying("No endpoints found that support tool use."),
		},
		"one bad tool": {
			status: 400, refused: "tools", remembered: "[]", error: saying("Invalid schema for function 'weather'"),
		},
		"a stale signature": {
			api: "anthropic", status: 400, refused: "messages.1.content.0.input", remembered: "[]",
			error: saying("messages.1.content.0: Invalid `signature` in `thinking` block"),
		},
	} {
		t.Run(name, func(t *testing.T) {
			url, calls := strict(t, c.status, c.error, func(_, body string) bool { return gjson.Get(body, c.refused).Exists() })
			var saved map[string][]string
			p := Provider{API: c.api, URL: url, Memory: NewMemory(nil, func(all map[string][]string) { saved = all })}
			req := withTools(Message{Role: Assistant, ToolCalls: []ToolCall{{ID: "a", Name: "weather"}}})
			req.User, req.MaxTokens = "u1", 9

			got, result, err := collect(t, New(p), req)
			if got.Text != "ok" || err != nil || calls.Load() != 2 || result.ToolsWithdrawn != (c.refused == "tools") {
				t.Fatalf("got %+v, %+v, %v in %d calls", got, result, err, calls.Load())
			}
			if fmt.Sprint(saved["m"]) != c.remembered {
				t.Fatalf("remembered %v", saved)
			}
			p.Memory = NewMemory(saved, nil)
			if _, _, err := collect(t, New(p), req); err != nil || (saved != nil && calls.Load() != 3) {
				t.Fatalf("then %v, after %d calls", err, calls.Load())
			}
		})
	}
}

func TestWhatIsNotChatkeepsStays(t *testing.T) {
	req := withOptions(t, `{"user":"the admin's"}`)
	req.User, req.MaxTokens = "u1", 9
	for _, words := range []string{"'user' is not allowed", "max_tokens must be less than 5"} {
		url, calls := strict(t, 400, saying(words), func(string, string) bool { return true })
		_, _, err := collect(t, New(Provider{URL: url}), req)
		if wantFault(t, err, Refused, words); calls.Load() != 1 {
			t.Errorf("%q took %d calls", words, calls.Load())
		}
	}
}

func TestAnthropicsOwnCapIsLoweredForAnOlderModel(t *testing.T) {
	url, calls := strict(t, 400, saying("max_tokens: 32000 > 4096, which is the maximum allowed"),
		func(_, body string) bool { return gjson.Get(body, "max_tokens").Int() > 4096 })
	if _, _, err := collect(t, New(Provider{API: "anthropic", URL: url}), hello); err != nil || calls.Load() != 3 {
		t.Errorf("%v after %d calls", err, calls.Load())
	}
}

func TestAnOverflowIsProvedWhateverItsWords(t *testing.T) {
	long := Request{Messages: []Message{{Role: User, Text: strings.Repeat("word ", 1000)}}}
	isLong := func(_, body string) bool { return len(body) > 2000 }
	var flaky atomic.Int32
	for name, c := range map[string]struct {
		status, tries int
		refuses       func(path, body string) bool
		want          string
	}{
		"400":             {400, 1, isLong, fmt.Sprint(Overflow)},
		"500":             {500, faultsBeforeProof, isLong, fmt.Sprint(Overflow)},
		"429":             {429, 2, isLong, fmt.Sprint(Overflow)},
		"another cause":   {400, 1, func(string, string) bool { return true }, fmt.Sprint(Refused)},
		"a passing fault": {400, 1, func(string, string) bool { return flaky.Add(1) == 1 }, "ok"},
	} {
		url, _ := strict(t, c.status, saying("Zu viel: 1234"), c.refuses)
		m := New(Provider{URL: url})
		for range c.tries - 1 {
			_, _, err := collect(t, m, long)
			wantFault(t, err, Busy, "Zu viel")
			m.(*remote).refusals.since = time.Now().Add(-rateLimitWindow)
		}
		got, _, err := collect(t, m, long)
		if failure := asError(err); failure != nil {
			got.Text = fmt.Sprint(failure.Fault)
		}
		if got.Text != c.want {
			t.Errorf("%s gave %s, %v", name, got.Text, err)
		}
	}
}

func TestOnlyALimitByTheMinuteIsWaitedOut(t *testing.T) {
	for body, want := range map[string]Error{
		saying("Slow down"): {Fault: Busy, RateLimited: true},
		saying("tokens per min (TPM): Limit 30000, Used 29000, Requested 2000"):                         {Fault: Busy, RateLimited: true},
		saying("tokens per min (TPM): Limit 30000, Requested 45000"):                                    {Fault: Overflow},
		saying("requests per day"):                                                                      {Fault: Busy},
		`{"error":{"type":"rate_limit_error","details":{"error_code":"enforced_spend_limit_reached"}}}`: {Fault: Refused},
	} {
		url, _ := serve(t, answering(429, body))
		_, _, err := collect(t, New(Provider{URL: url}), hello)
		if got := asError(err); got.Fault != want.Fault || got.RateLimited != want.RateLimited {
			t.Errorf("%s gave %+v", body, got)
		}
	}
}
