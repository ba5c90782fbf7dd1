package responses

import (
	"context"
	"net/http"
	"strings"
	"testing"

	"github.com/coder/websocket"
	"github.com/coder/websocket/wsjson"
	"github.com/tidwall/gjson"

	h "github.com/chatkeep/chatkeep/tests/harness"
)

var unstored = h.Fields{"store": false}

// socket is a WebSocket to /v1/responses. It keeps the events of steering apart from those of responses.
type socket struct {
	*world
	ctx      context.Context
	conn     *websocket.Conn
	events   []h.JSON
	steering []h.JSON
}

func (w *world) connect() *socket {
	w.t.Helper()
	ctx, cancel := context.WithTimeout(w.t.Context(), h.Patience)
	w.t.Cleanup(cancel)
	request, err := w.key.Request(ctx, http.MethodGet, route, nil)
	if err != nil {
		w.t.Fatal(err)
	}
	options := &websocket.DialOptions{HTTPHeader: request.Header}
	conn, _, err := websocket.Dial(ctx, request.URL.String(), options) //nolint:bodyclose // it is the connection
	if err != nil {
		w.t.Fatal(err)
	}
	w.t.Cleanup(func() { _ = conn.CloseNow() })
	conn.SetReadLimit(-1)
	return &socket{world: w, ctx: ctx, conn: conn}
}

func (s *socket) send(message any) *socket {
	s.t.Helper()
	if err := wsjson.Write(s.ctx, s.conn, message); err != nil {
		s.t.Fatal(err)
	}
	return s
}

func (s *socket) create(input any, more ...h.Fields) *socket {
	s.t.Helper()
	return s.send(s.body(input, append(more, h.Fields{"type": "response.create"})...))
}

func (s *socket) read() h.JSON {
	s.t.Helper()
	_, data, err := s.conn.Read(s.ctx)
	if err != nil || !gjson.ValidBytes(data) {
		s.t.Fatalf("got %q, error %v", data, err)
	}
	event := h.JSON{Result: gjson.ParseBytes(data)}
	switch kind := event.Str("type"); {
	case strings.HasPrefix(kind, "response.steer."):
		checkShape(s.t, event.Result, "sequence_number:number steer.previous_response_id:string")
		s.steering = append(s.steering, event)
	case kind != "error":
		s.events = append(s.events, event)
	}
	return event
}

func (s *socket) until(kind string) h.JSON {
	s.t.Helper()
	for {
		event := s.read()
		if event.Str("type") == kind {
			return event
		}
		if event.Str("type") == "error" {
			s.t.Fatalf("waited for %s, and got %s", kind, event.Raw)
		}
	}
}

// end checks the events of a response that ends with this status, and returns it.
func (s *socket) end(status string) h.JSON {
	s.t.Helper()
	s.until("response." + status)
	events := s.events
	s.events = nil
	return checkEvents(s.t, events)
}

func (s *socket) wantError(status, code string) {
	s.t.Helper()
	want(s.t, s.read(), "type", "error", "status", status, "error.code", code)
}

// wantClosed reads what is left.
func (s *socket) wantClosed() (status websocket.StatusCode) {
	s.t.Helper()
	for {
		if _, _, err := s.conn.Read(s.ctx); s.ctx.Err() != nil {
			s.t.Fatal("the connection has stayed open")
		} else if err != nil {
			return websocket.CloseStatus(err)
		}
	}
}

// The cases that Open Responses sets for WebSockets, but for steering.
func TestOpenResponsesOverAWebSocket(t *testing.T) {
	w := start(t)
	w.run("one after another", func(t *testing.T, w *world) {
		s := w.connect().create([]any{says("user", "One")}).create("Two", unstored)
		first := s.end("completed")
		want(t, first, "output.0.content.0.text", "You said: One")
		want(t, s.end("completed"), "output.0.content.0.text", "You said: Two", "store", "false")
		wantSame(t, "the stored response", w.replay(first.Str("id")).end(), first)
	})
	w.run("only its own connection follows what is not stored", func(t *testing.T, w *world) {
		s := w.connect()
		first := s.create("Teal", unstored).end("completed")
		other := w.connect()
		other.create("Which?", unstored, after(first)).wantError("400", "previous_response_not_found")
		other.create("Afresh", unstored).end("completed")

		want(t, s.create("Which?", unstored, after(first)).end("completed"), "previous_response_id", first.Str("id"))
		w.wantLastCall("Which?", "user: Teal | assistant: You said: Teal | user: Which?")
	})
	w.run("an unknown previous response", func(_ *testing.T, w *world) {
		s := w.connect().create("Hello", unstored, h.Fields{"previous_response_id": "resp_none"})
		s.wantError("400", "previous_response_not_found")
	})
	w.run("a failure forgets the previous response", func(_ *testing.T, w *world) {
		s := w.connect()
		first := s.create("Amber", unstored).end("completed")
		stray := h.Fields{"type": "function_call_output", "call_id": "call_none", "output": "Nothing"}
		s.create([]any{stray}, unstored, after(first)).wantError("400", "invalid_value")
		s.create("Still there?", unstored, after(first)).wantError("400", "previous_response_not_found")
	})
	w.run("after a compaction", func(_ *testing.T, w *world) {
		w.summarizeWith(h.Reply{Text: "Nine hives."})
		compaction := w.compact([]any{says("user", "I keep bees."), says("assistant", "Nice."), says("user", "Nine.")})
		input := append(outputOf(compaction), says("user", "How many?"))
		w.connect().create(input, unstored, h.Fields{"tools": []any{}}).end("completed")
		w.wantLastCall("How many?", summaryTurn+" | user: How many?")
	})
}

func TestASocketRefusesBadMessagesAndStaysOpen(t *testing.T) {
	w, gate := start(t), h.NewGate(1)
	w.model.On("Slow", h.Reply{Text: "one two", Gate: gate})
	w.model.On("Broken", h.Reply{Status: http.StatusBadRequest, Error: "No."})
	s := w.connect()
	s.send("text").wantError("400", "invalid_json")
	s.send(w.body("Hello")).wantError("400", "missing_required_parameter")
	s.create("Hello", h.Fields{"background": true}).wantError("400", "unsupported_value")
	s.create("Hello", h.Fields{"model": "nobody"}).wantError("404", "model_not_found")
	s.create("Broken").until("response.failed")
	s.events = nil

	s.create("Slow").until("response.output_text.delta")
	s.create("Second").create("Third").wantError("429", "too_many_pending_responses")
	gate.Open()
	s.end("completed")
	want(t, s.end("completed"), "output.0.content.0.text", "You said: Second")

	s.send(make([]int, 250_001))
	if status := s.wantClosed(); status != websocket.StatusMessageTooBig {
		t.Errorf("a message with too many values closed the connection with %v", status)
	}
	want(t, w.key.Get(route).Want(http.StatusBadRequest).JSON, "error.type", "invalid_request_error")
}

func TestASocketEndsWithItsLoginAndItsReplyGoesOn(t *testing.T) {
	w, gate := start(t), h.NewGate(1)
	w.model.On("Slow", h.Reply{Text: "one two", Gate: gate})
	byKey := w.connect().create("Slow")
	id := byKey.until("response.created").Str("response.id")
	w.ann.Do(http.MethodDelete, "/api/chat/keys/"+w.ann.Get("/api/chat/keys").Str("items.0.id"), nil)
	if status := byKey.wantClosed(); status != websocket.StatusPolicyViolation {
		t.Errorf("a revoked key closed the connection with %v", status)
	}

	w.key = w.ann
	gate.Open()
	want(t, w.await(id), "output.0.content.0.text", "one two")

	byLogin := w.connect()
	w.Superuser().Do(http.MethodPatch, h.Records("users")+"/"+w.ann.ID, h.Fields{"role": "admin"}).OK()
	if status := byLogin.create("Late").wantClosed(); status != websocket.StatusPolicyViolation {
		t.Errorf("a changed login closed the connection with %v", status)
	}
	if calls := w.model.CallsFor("Late"); len(calls) > 0 {
		t.Error("a changed login has started a reply")
	}
}

func TestASocketEndsWhenItsTokenExpires(t *testing.T) {
	w := start(t)
	brief := w.Superuser().Post("/api/collections/users/impersonate/"+w.ann.ID, h.Fields{"duration": 5}).OK()
	w.key.Token = brief.Str("token")
	if status := w.connect().wantClosed(); status != websocket.StatusPolicyViolation {
		t.Errorf("an expired token closed the connection with %v", status)
	}
}

func TestASuspensionClosesAnIdleSocket(t *testing.T) {
	w := start(t)
	byKey := w.connect()
	w.key = w.ann
	byLogin := w.connect()
	w.Superuser().Do(http.MethodPatch, h.Records("users")+"/"+w.ann.ID, h.Fields{"suspended": true}).OK()
	for _, s := range []*socket{byKey, byLogin} {
		if status := s.wantClosed(); status != websocket.StatusPolicyViolation {
			t.Errorf("the connection was closed with %v", status)
		}
	}
}

func TestLargeMessagesThatWaitGiveUpTheirMemory(t *testing.T) {
	w, gate := start(t), h.NewGate(1)
	w.model.On("Slow", h.Reply{Text: "one two", Gate: gate})
	s, large := w.connect().create("Slow"), strings.Repeat("long ", 200_000)
	id := s.begun()
	s.until("response.output_text.delta")
	s.create(large)
	givenBack := s.steer(id, large)
	s.steer(id, "Small")

	other := w.connect().send(make([]int, 249_990)) // this needs nearly all of a user's share
	s.wantError("503", "server_busy")
	want(t, s.read(), "type", "response.steer.failed", "steer.id", givenBack, "error.code", "server_busy")
	other.wantError("400", "invalid_json")
	gate.Open()
	s.end("completed")
	want(t, s.end("completed"), "output.0.content.0.text", "You said: Small")
}
