// Package openai tests Chat Completions and the list of models, against the built server.
package openai

import (
	"bufio"
	"context"
	"maps"
	"net/http"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	h "github.com/chatkeep/chatkeep/tests/harness"
)

const completions = "/v1/chat/completions"

// world is a server with an agent named "helper", and a key of a member's.
type world struct {
	*h.Server
	t        *testing.T
	model    *h.Model
	agent    string
	ann, key *h.Client
}

func start(t *testing.T, envs ...h.Env) *world {
	t.Parallel()
	w := &world{t: t, model: h.NewModel(t)}
	w.Server = h.Start(t, append([]h.Env{w.model.Env()}, envs...)...)
	w.agent = w.Owner().Create("agents", h.Fields{
		"slug": "helper", "model": h.ModelName, "instructions": "Be kind.", "default": true,
		"provider": w.Owner().List("providers", "").OK().Str("items.0.id"),
	}).OK().Str("id")
	w.ann = w.Member()
	w.key = w.ann.Key(nil)
	return w
}

func says(role, content string) h.Fields { return h.Fields{"role": role, "content": content} }
func user(content string) h.Fields       { return says("user", content) }

func result(call, content string) h.Fields {
	return h.Fields{"role": "tool", "tool_call_id": call, "content": content}
}

// request is a body for the agent, with more fields if there are any.
func request(more h.Fields, messages ...any) h.Fields {
	body := h.Fields{"model": "helper", "messages": messages}
	maps.Copy(body, more)
	return body
}

// ask sends a request with the key, which must succeed.
func (w *world) ask(more h.Fields, messages ...any) h.Response {
	w.t.Helper()
	return w.key.Post(completions, request(more, messages...)).OK()
}

// echo is an answer's message, as a client sends it back.
func echo(answer h.Response) any { return answer.Get("choices.0.message").Value() }

func textOf(answer h.Response) string { return answer.Str("choices.0.message.content") }
func chatOf(answer h.Response) string { return answer.Str("chatkeep.session") }

func (w *world) lastCall() *h.Call {
	calls := w.model.Calls()
	return calls[len(calls)-1]
}

// turnsOf describes what the model was sent, as "role: text".
func turnsOf(call *h.Call) (turns []string) {
	for _, turn := range call.Turns {
		turns = append(turns, turn.Role+": "+turn.Text)
	}
	return turns
}

func (w *world) count(query string, args ...any) (n int) {
	w.t.Helper()
	if err := w.DB("data.db").QueryRowContext(w.t.Context(), "SELECT count(*) FROM "+query,
		args...).Scan(&n); err != nil {
		w.t.Fatal(err)
	}
	return n
}

// age moves the ends of all replies into the past, as the clock would.
func (w *world) age(minutes string) {
	w.t.Helper()
	const update = `UPDATE tasks SET completedAt = strftime('%Y-%m-%d %H:%M:%fZ', completedAt, ?)
		WHERE completedAt != ''`
	if _, err := w.DB("data.db").ExecContext(w.t.Context(), update, "-"+minutes+" minutes"); err != nil {
		w.t.Fatal(err)
	}
}

// inBackground sends a request whose answer may never come.
func inBackground(client *h.Client, body any) <-chan h.Response {
	answered := make(chan h.Response, 1)
	go func() {
		answer, _ := client.Try(http.MethodPost, completions, body) // its status is zero after a failure
		answered <- answer
	}()
	return answered
}

// stream reads a streamed completion.
type stream struct {
	lines  *bufio.Scanner
	hangUp context.CancelFunc
	chunks []h.JSON
	text   string
	done   bool
}

func (w *world) stream(client *h.Client, more h.Fields, messages ...any) *stream {
	w.t.Helper()
	body := request(more, messages...)
	body["stream"] = true
	ctx, hangUp := context.WithTimeout(w.t.Context(), h.Patience)
	w.t.Cleanup(hangUp)
	sent, err := client.Request(ctx, http.MethodPost, completions, body)
	if err != nil {
		w.t.Fatal(err)
	}
	answer, err := http.DefaultClient.Do(sent) //nolint:bodyclose // hangUp closes it
	if err != nil {
		w.t.Fatal(err)
	}
	h.Equal(w.t, "the stream's type", answer.Header.Get("Content-Type"), "text/event-stream")
	return &stream{lines: bufio.NewScanner(answer.Body), hangUp: hangUp}
}

// until reads until the text is this, or else to the end. It returns the error of a broken connection.
func (s *stream) until(text string) error {
	for s.text != text && s.lines.Scan() {
		data, isData := strings.CutPrefix(s.lines.Text(), "data: ")
		s.done = s.done || data == "[DONE]"
		if isData && !s.done {
			s.chunks = append(s.chunks, h.JSON{Result: gjson.Parse(data)})
			s.text += gjson.Get(data, "choices.0.delta.content").Str
		}
	}
	return s.lines.Err()
}

func (s *stream) toEnd() error { return s.until("\x00") }

// all lists the values that the chunks have at a path.
func (s *stream) all(path string) (values []string) {
	for _, chunk := range s.chunks {
		if value := chunk.Str(path); value != "" {
			values = append(values, value)
		}
	}
	return values
}

// wantError checks an error's status and shape, and that clients are told not to try again.
func wantError(t *testing.T, answer h.Response, status int, code, param string) {
	t.Helper()
	failure := answer.At("error")
	isShaped := failure.Str("message") != "" && failure.Str("type") != "" && failure.Get("param").Exists()
	if answer.Status != status || failure.Str("code") != code || failure.Str("param") != param || !isShaped {
		t.Errorf("got %d %.500s, want %d with the code %q and the param %q", answer.Status, answer.Body, status, code,
			param)
	}
	if retry := answer.Header.Get("X-Should-Retry"); retry != "false" {
		t.Errorf("x-should-retry is %q for %.200s", retry, answer.Body)
	}
}
