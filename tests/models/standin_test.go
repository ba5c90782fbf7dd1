// Package models tests the built server against stand-ins that answer as each provider does on the wire.
package models

import (
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/tidwall/gjson"

	h "github.com/chatkeep/chatkeep/tests/harness"
)

// An answer is a status and a body.
type answer struct {
	status int
	body   string
}

// A route answers the requests to one path.
type route func(request h.JSON) answer

func always(body string) route { return func(h.JSON) answer { return answer{200, body} } }

func events(data ...string) answer {
	return answer{200, "data: " + strings.Join(data, "\n\ndata: ") + "\n\n"}
}

func delta(fields string) string { return `{"choices":[{"delta":{` + fields + `}}]}` }

func finish(reason string) string {
	return `{"choices":[{"delta":{},"finish_reason":"` + reason + `"}]}`
}

func says(text string) answer { return events(delta(`"content":"`+text+`"`), finish("stop"), "[DONE]") }

func refuses(status int, words string) answer {
	return answer{status, `{"error":{"message":"` + words + `"}}`}
}

// world is a server whose default agent has the model "m" of a stand-in.
type world struct {
	*h.Server
	ann      *h.Client
	provider string

	mu     sync.Mutex
	posted map[string][]h.JSON
}

func start(t *testing.T, routes map[string]route, envs ...h.Env) *world {
	t.Helper()
	t.Parallel()
	w := &world{posted: map[string][]h.JSON{}}
	standIn := httptest.NewServer(http.HandlerFunc(func(out http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		request, given := h.JSON{Result: gjson.ParseBytes(body)}, answer{404, "404 page not found"}
		w.mu.Lock()
		w.posted[r.URL.Path] = append(w.posted[r.URL.Path], request)
		if serve := routes[r.URL.Path]; serve != nil {
			given = serve(request)
		}
		w.mu.Unlock()
		out.WriteHeader(given.status)
		_, _ = io.WriteString(out, given.body)
	}))
	t.Cleanup(standIn.Close)
	w.Server = h.Start(t, append(envs, h.Env{"CHATKEEP_MODEL_URL": standIn.URL + "/v1", "CHATKEEP_MODEL": "m"})...)
	w.ann, w.provider = w.Member(), w.Owner().List("providers", "").Str("items.0.id")
	return w
}

func (w *world) requests(path string) []h.JSON {
	w.mu.Lock()
	defer w.mu.Unlock()
	return slices.Clone(w.posted[path])
}

func (w *world) last(path string) h.JSON { return w.requests(path)[len(w.requests(path))-1] }

func (w *world) setAgent(fields h.Fields) {
	owner := w.Owner()
	owner.Update("agents", owner.List("agents", "default = true").Str("items.0.id"), fields).OK()
}

// ask returns the message that answers a prompt, however the reply ended.
func (w *world) ask(session, prompt string) h.JSON {
	sent := w.ann.Send(session, prompt)
	w.ann.Wait(sent.Task)
	return w.ann.View("messages", sent.Task).OK().JSON
}

// wantFields compares raw JSON by path. An empty value means that the field is absent.
func wantFields(t *testing.T, got h.JSON, want map[string]string) {
	t.Helper()
	for path, value := range want {
		if got.Get(path).Raw != value {
			t.Errorf("%s is not %s in %.2000s", path, value, got.Raw)
		}
	}
}
