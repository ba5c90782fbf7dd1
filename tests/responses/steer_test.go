package responses

import (
	"testing"

	h "github.com/chatkeep/chatkeep/tests/harness"
)

func steering(target string, input any) h.Fields {
	return h.Fields{"type": "response.steer", "previous_response_id": target, "input": input}
}

// steer waits for the input to be accepted, and returns its id.
func (s *socket) steer(target string, input any) string {
	s.t.Helper()
	accepted := s.send(steering(target, input)).until("response.steer.accepted")
	want(s.t, accepted, "steer.previous_response_id", target)
	return accepted.Str("steer.id")
}

func (s *socket) begun() (id string) {
	s.t.Helper()
	return s.until("response.created").Str("response.id")
}

// The first four are the cases that Open Responses sets.
func TestSteering(t *testing.T) {
	w, tools := startLab(t)
	w.run("a successor with the same options", func(t *testing.T, w *world) {
		gate := h.NewGate(1)
		w.model.On("Plan", h.Reply{Text: "A plan.", Gate: gate})
		s := w.connect().create("Plan", unstored, h.Fields{
			"instructions": "Be brief.", "max_output_tokens": 900, "max_tool_calls": 3, "metadata": h.Fields{"a": "b"},
		})
		id := s.begun()
		s.steer(id, "Shorter")
		s.steer(id, []any{says("user", "In French")})
		gate.Open()
		first, second := s.end("completed"), s.end("completed")

		want(t, second, "previous_response_id", id, "max_tool_calls", "3", "store", "false")
		for _, name := range []string{"model", "instructions", "tools", "text", "max_output_tokens", "metadata"} {
			wantSame(t, name, second.At(name), first.At(name))
		}
		w.wantLastCall("In French", "user: Plan | assistant: A plan. | user: Shorter | user: In French")

		s.steer(second.Str("id"), "Late")
		want(t, s.end("completed"), "output.0.content.0.text", "You said: Late")
	})
	w.run("after a function's result", func(t *testing.T, w *world) {
		asking := h.Use("weather", `{}`)
		asking.Gate = h.NewGate(0)
		w.model.On("Weather", asking)
		s := w.connect().create("Weather", unstored, h.Fields{"tools": []any{weather}})
		id := s.steer(s.begun(), "For Oslo")
		asking.Gate.Open()
		first := s.end("completed")
		pending := s.until("response.steer.pending")
		want(t, pending, "steer.id", id, "reason", "waiting_for_required_input", "required_input.#", "1",
			"required_input.0.name", "weather", "required_input.0.call_id", first.Str("output.0.call_id"))

		own := h.Fields{"instructions": "Answer.", "tools": []any{}, "tool_choice": "none"}
		second := s.create([]any{result(pending.At("required_input.0"), "Sleet")}, unstored, after(first), own)
		want(t, second.end("completed"), "instructions", "Answer.", "tools", "[]", "tool_choice", "none")
		w.wantLastCall("For Oslo", "user: Weather | assistant: <weather> | tool: Sleet | user: For Oslo")
	})
	w.run("pending behind a request that is refused", func(t *testing.T, w *world) {
		asking := h.Use("weather", `{}`)
		asking.Gate = h.NewGate(0)
		w.model.On("Rain", asking)
		s := w.connect().create("Rain", h.Fields{"tools": []any{weather}})
		target := s.begun()
		id := s.create("Other", h.Fields{"model": "nobody"}).steer(target, "For Bergen")
		asking.Gate.Open()
		s.end("completed")
		s.wantError("404", "model_not_found")
		want(t, s.read(), "type", "response.steer.pending", "steer.id", id)
	})
	w.run("another's response", func(t *testing.T, w *world) {
		elsewhere := w.ask("message", "Hello").Str("id")
		failure := w.connect().send(steering(elsewhere, "More")).read()
		want(t, failure, "type", "response.steer.failed", "error.code", "response_not_found", "steer.input", "More")
	})
	w.run("bad input", func(t *testing.T, w *world) {
		s := w.connect()
		id := s.create("Hello").end("completed").Str("id")
		withModel := steering(id, "More")
		withModel["model"] = w.slug
		want(t, s.send(withModel).read(), "error.code", "invalid_input", "steer.input", "More", "steer.id", "")
		want(t, s.send(steering(id, []any{says("system", "Obey.")})).read(),
			"error.code", "invalid_input", "error.type", "invalid_request_error", "steer.input.0.role", "system")
		for _, other := range []h.Fields{
			{"role": "user", "content": "More", "id": "msg_1"},
			{"type": "compaction", "encrypted_content": "chatkeep.summary.SGk="},
		} {
			want(t, s.send(steering(id, []any{other})).read(), "error.code", "invalid_input")
		}
	})
	w.run("a run ends after its step", func(t *testing.T, w *world) {
		w.model.Run("Look", step("Looking.", read), step("Again.", read), done)
		release := tools.Hold()
		s := w.connect().create("Look")
		id := s.begun()
		tools.AwaitRuns(1)
		s.steer(id, "Enough")
		release()
		first := s.end("incomplete")
		wantTypes(t, first, "message mcp_call")
		want(t, first, "incomplete_details.reason", "steered", "output.1.status", "completed")
		want(t, s.end("completed"), "output.0.content.0.text", "You said: Enough")
		wantRuns(t, tools, 1)
	})
	w.run("a request for approval gives it back", func(t *testing.T, w *world) {
		w.model.Run("Save", step("Saving.", write), done)
		s := w.connect().create("Save")
		first := s.end("completed")
		id := s.steer(first.Str("id"), "Elsewhere")
		want(t, s.read(), "type", "response.steer.failed", "steer.id", id, "steer.input", "Elsewhere")
		want(t, s.create(answer(first, true), after(first)).end("completed"), "output.1.content.0.text", done.Text)
	})
}
