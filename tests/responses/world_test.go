// Package responses tests /v1/responses on the built server.
package responses

import (
	"bytes"
	"encoding/base64"
	"image"
	"image/png"
	"maps"
	"net/http"
	"reflect"
	"slices"
	"strings"
	"testing"

	h "github.com/chatkeep/chatkeep/tests/harness"
)

const route = "/v1/responses"

var weather = h.Fields{
	"type": "function", "name": "weather", "description": "Tells a city's weather",
	"parameters": h.Fields{"type": "object", "properties": h.Fields{"city": h.Fields{"type": "string"}}},
}

// world is a server with a stand-in model, and a member who calls it with a key.
type world struct {
	*h.Server
	t        *testing.T
	model    *h.Model
	ann, key *h.Client
	slug     string
}

func start(t *testing.T, envs ...h.Env) *world {
	t.Parallel()
	w := &world{t: t, model: h.NewModel(t)}
	w.Server = h.Start(t, append([]h.Env{w.model.Env()}, envs...)...)
	w.ann = w.Member()
	w.key = w.ann.Key(nil)
	w.slug = w.Owner().List("agents", "default = true").OK().Str("items.0.slug")
	return w
}

// run is a subtest on the same server.
func (w *world) run(name string, test func(t *testing.T, w *world)) {
	w.t.Run(name, func(t *testing.T) {
		in := *w
		in.t, in.ann, in.key = t, w.ann.In(t), w.key.In(t)
		test(t, &in)
	})
}

// body is a request for the default agent.
func (w *world) body(input any, more ...h.Fields) h.Fields {
	body := h.Fields{"model": w.slug, "input": input}
	for _, fields := range more {
		maps.Copy(body, fields)
	}
	return body
}

func (w *world) post(input any, more ...h.Fields) h.Response {
	w.t.Helper()
	return w.key.Post(route, w.body(input, more...))
}

// ask returns a response in the format, whose output has items of these types.
func (w *world) ask(types string, input any, more ...h.Fields) h.JSON {
	w.t.Helper()
	response := w.post(input, more...).OK().JSON
	checkResponse(w.t, response)
	wantTypes(w.t, response, types)
	return response
}

// await polls a response until it has ended.
func (w *world) await(id string) (response h.JSON) {
	w.t.Helper()
	h.Eventually(w.t, id+" to end", func() bool {
		response = w.key.Get(route + "/" + id).OK().JSON
		checkResponse(w.t, response)
		return response.Str("status") != "queued" && response.Str("status") != "in_progress"
	})
	return response
}

func (w *world) messagesIn(response h.JSON) int {
	w.t.Helper()
	inChat := `session = "` + response.Str("chatkeep.session") + `"`
	return w.Superuser().In(w.t).List("messages", inChat).OK().Num("totalItems")
}

func after(response h.JSON) h.Fields { return h.Fields{"previous_response_id": response.Str("id")} }

func says(role string, content any) h.Fields { return h.Fields{"role": role, "content": content} }

func result(call h.JSON, output any) h.Fields {
	return h.Fields{"type": "function_call_output", "call_id": call.Str("call_id"), "output": output}
}

// outputOf is a response's output as a client sends it back.
func outputOf(response h.JSON) []any { return response.At("output").Value().([]any) }

func wantTypes(t *testing.T, response h.JSON, types string) {
	t.Helper()
	if got := strings.Join(response.Strs("output.#.type"), " "); got != types {
		t.Fatalf("the output is %q, want %q: %s", got, types, response.Raw)
	}
}

// want checks values by their paths, given in pairs.
func want(t *testing.T, in h.JSON, pairs ...string) {
	t.Helper()
	for pair := range slices.Chunk(pairs, 2) {
		if got := in.Str(pair[0]); got != pair[1] {
			t.Errorf("%s is %q, want %q: %.2000s", pair[0], got, pair[1], in.Raw)
		}
	}
}

func wantSame(t *testing.T, what string, got, want h.JSON) {
	t.Helper()
	if !reflect.DeepEqual(got.Value(), want.Value()) {
		t.Fatalf("%s is\n%s\nwant\n%s", what, got.Raw, want.Raw)
	}
}

func wantRefusal(t *testing.T, answer h.Response, param string) {
	t.Helper()
	want(t, answer.Want(http.StatusBadRequest).JSON, "error.type", "invalid_request_error", "error.param", param)
	if answer.Str("error.message") == "" {
		t.Errorf("the refusal has no words: %s", answer.Body)
	}
}

// turnsOf lists what a model was sent, as "role: text".
func turnsOf(call *h.Call) string {
	var turns []string
	for _, turn := range call.Turns {
		for _, use := range turn.Uses {
			turn.Text += "<" + use.Name + ">"
		}
		turns = append(turns, turn.Role+": "+turn.Text)
	}
	return strings.Join(turns, " | ")
}

func (w *world) wantLastCall(prompt, turns string) *h.Call {
	w.t.Helper()
	calls := w.model.CallsFor(prompt)
	if len(calls) == 0 {
		w.t.Fatalf("the model was not asked %q", prompt)
	}
	last := calls[len(calls)-1]
	if turnsOf(last) != turns {
		w.t.Fatalf("the model's last call has\n%s\nwant\n%s", turnsOf(last), turns)
	}
	return last
}

// picture is a PNG in base64.
func picture(t *testing.T) string {
	var file bytes.Buffer
	if err := png.Encode(&file, image.NewGray(image.Rect(0, 0, 8, 8))); err != nil {
		t.Fatal(err)
	}
	return base64.StdEncoding.EncodeToString(file.Bytes())
}
