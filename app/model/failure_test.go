package model

import (
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"
)

func TestRefusals(t *testing.T) {
	for name, c := range map[string]struct {
		status       int
		header, body string
		fault        Fault
		words        string
		retryAfter   time.Duration
	}{
		"bad key": {
			status: 401, body: `{"error":{"message":"Bad key"}}`, fault: Refused, words: "401 Unauthorized: Bad key",
		},
		"no such model": {
			status: 404, body: `{"error":"model 'x' not found"}`, fault: Refused, words: "model 'x' not found",
		},
		"wrong path": {status: 404, body: "404 page not found", fault: Refused, words: "API base"},
		"web page":   {status: 200, body: "<!doctype html>", fault: Refused, words: "API base"},
		"error under a 200": {
			status: 200, body: `{"error":{"code":402,"message":"No credit"}}`, fault: Refused, words: "No credit",
		},
		"redirect": {status: 307, header: "Location=/elsewhere", fault: Refused, words: "/elsewhere"},
		"rate limit": {
			status: 429, header: "Retry-After=7", body: `{"message":"too many tokens"}`, fault: Busy,
			retryAfter: 7 * time.Second,
		},
		"rate limit in ms": {
			status: 429, header: "Retry-After-Ms=250", fault: Busy, retryAfter: 250 * time.Millisecond,
		},
		"date in the past": {status: 503, header: "Retry-After=Mon, 02 Jan 2006 15:04:05 GMT", fault: Busy},
		"delay in the body": {
			status: 429, body: `[{"error":{"message":"Quota","details":[{},{"retryDelay":"31s"}]}}]`, fault: Busy,
			words: ": Quota", retryAfter: 31 * time.Second,
		},
		"no quota": {
			status: 429, body: `{"error":{"code":"insufficient_quota","message":"Pay"}}`, fault: Refused, words: "Pay",
		},
		"proxy page": {status: 502, body: "<html>nginx</html>", fault: Busy, words: "502 Bad Gateway"},
		"overloaded": {
			status: 529, body: `{"type":"error","error":{"message":"Overloaded"}}`, fault: Busy,
			words: "529: Overloaded",
		},
		"loading": {status: 503, body: `{"error":{"message":"Loading model"}}`, fault: Unreachable},
		"upstream cause": {
			status: 400, body: `{"error":{"message":"Provider returned error","metadata":{"raw":"no images"}}}`,
			fault: Refused, words: "no images",
		},
		"openai overflow":   {status: 400, body: `{"error":{"code":"context_length_exceeded"}}`, fault: Overflow},
		"llamacpp overflow": {status: 400, body: `{"error":{"type":"exceed_context_size_error"}}`, fault: Overflow},
		"vllm overflow": {
			status: 400, body: `{"message":"This model's maximum context length is 4096 tokens"}`, fault: Overflow,
		},
		"anthropic overflow": {
			status: 400, body: `{"error":{"message":"prompt is too long: 9 tokens > 8"}}`, fault: Overflow,
		},
		"gemini overflow": {
			status: 400, body: `[{"error":{"message":"The input exceeds the maximum number of tokens"}}]`,
			fault: Overflow,
		},
		"too large": {status: 413, fault: Overflow},
	} {
		for _, api := range []string{"openai", "anthropic"} {
			t.Run(api+" "+name, func(t *testing.T) {
				var calls atomic.Int32
				url, _ := serve(t, func(w http.ResponseWriter, r *http.Request) {
					calls.Add(1)
					if name, value, ok := strings.Cut(c.header, "="); ok {
						w.Header().Set(name, value)
					}
					answering(c.status, c.body)(w, r)
				})
				_, _, err := collect(t, New(Provider{API: api, URL: url}), hello)
				if got := wantFault(t, err, c.fault, c.words); got.RetryAfter != c.retryAfter || calls.Load() != 1 {
					t.Fatalf("got %+v after %d calls", got, calls.Load())
				}
			})
		}
	}
}

func TestNoConnection(t *testing.T) {
	gone := httptest.NewServer(nil)
	gone.Close()
	selfSigned := httptest.NewUnstartedServer(nil)
	selfSigned.Config.ErrorLog = log.New(io.Discard, "", 0)
	selfSigned.StartTLS()
	defer selfSigned.Close()
	hangsUp, _ := serve(t, func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) })

	for _, c := range []struct {
		provider Provider
		fault    Fault
		words    string
	}{
		{Provider{URL: gone.URL}, Unreachable, "unreachable"},
		{Provider{URL: selfSigned.URL}, Refused, "certificate"},
		{Provider{URL: strings.Replace(hangsUp, "http", "https", 1)}, Refused, "secure"},
		{Provider{URL: hangsUp}, Broken, "broke"},
		{Provider{URL: strings.TrimPrefix(hangsUp, "http://")}, Refused, "must look like"},
		{Provider{URL: hangsUp, Key: "two\nlines"}, Refused, "character"},
	} {
		for _, c.provider.API = range []string{"openai", "anthropic"} {
			_, _, err := collect(t, New(c.provider), hello)
			wantFault(t, err, c.fault, c.words)
		}
	}
}

func TestErrorsHoldNoSecret(t *testing.T) {
	const echo = `{"error":{"message":"1 of sk-key, sk-key-longer, gate-token, in-query or in-url"}}`
	for _, handler := range []http.HandlerFunc{answering(401, echo), answering(200, events(echo))} {
		url, _ := serve(t, handler)
		_, _, err := collect(t, New(Provider{
			URL: strings.Replace(url, "//", "//me:in-url@", 1) + "?key=in-query", Key: "sk-key",
			Headers: map[string]string{"X-Gate": "Bearer gate-token", "X-Other": "sk-key-longer", "X-Flag": "1"},
		}), hello)
		if want := "1 of [hidden], [hidden], [hidden], [hidden] or [hidden]"; !strings.HasSuffix(err.Error(), want) {
			t.Errorf("got %q", err)
		}
	}
}
