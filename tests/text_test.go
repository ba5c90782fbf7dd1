package tests

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	h "github.com/chatkeep/chatkeep/tests/harness"
)

func TestTextIsKeptAsWritten(t *testing.T) {
	server, model, ann := startChat(t)
	const odd = "\n  \x00nul \r\n\u2028\ufeff data: x\n\nid: 1\n\n {:id} %s \\u0041 <think> \U0010ffff \n"
	gate := h.NewGate(len(h.Tokens(odd)))
	model.On(odd, h.Reply{Text: odd, Reasoning: odd, Gate: gate})
	sent := ann.Send("", odd)
	ann.Stream(sent.Task).UntilText(odd)
	server.Kill()
	gate.Open()
	server.Start()
	h.Equal(t, "reasoning", wantReply(t, ann, sent.Task, "completed", odd).Str("reasoning"), odd)
	h.Equal(t, "prompt", ann.View("messages", sent.Message).Str("content"), odd)

	// PocketBase guesses the types of a form's values.
	for _, text := range []string{"007", "1.50", "true", "-0", "1e3", "12345678901234567890123", `["a"]`} {
		h.Equal(t, "sent in a form", ann.Create("messages", h.Form{Fields: map[string]string{"content": text}}).OK().Str("content"), text)
	}
}

func TestEmptyReplyCompletesAndTheChatGoesOn(t *testing.T) {
	_, model, ann := startChat(t)
	model.On("Think", h.Reply{Reasoning: "On and on", Finish: "length"}, h.Reply{Text: "There"})
	sent := ann.Send("", "Think")
	h.Equal(t, "reasoning", wantReply(t, ann, sent.Task, "completed", "").Str("reasoning"), "On and on")
	ann.Ask(sent.Session, "Well?")
	h.Equal(t, "speakers", model.AwaitCall("Well?", 1).Strs("messages.#.role"), []string{"user", "assistant", "user"})
	wantReply(t, ann, ann.Create("tasks", h.Fields{"continues": sent.Task}).OK().Str("id"), "completed", "There")
}

func TestBrokenJSONIsRefusedWithItsCause(t *testing.T) {
	_, _, ann := startChat(t)
	// The first is what JavaScript sends for an emoji that was cut in half.
	for body, cause := range map[string]string{`{"content":"cut \ud83d here"}`: "surrogate", `{"content":`: "unexpected EOF"} {
		if got := ann.Create("messages", body).Want(400).Str("message"); !strings.Contains(got, cause) {
			t.Errorf("%s was refused with %q", body, got)
		}
	}
}

func TestMalformedRequestsAreNoServerError(t *testing.T) {
	server, model, _ := startChat(t)
	owner := server.Owner()
	sent := owner.Ask("", "Hello")
	bodies := []string{"", "null", "[]", "7", `"x"`, "{", `{"content":"\ud83d"}`, "{\"content\":\"\xff\"}"}
	for _, value := range []string{"null", "7", "true", `["x"]`, `{"a":1}`, `"\u0000"`} {
		for _, field := range []string{"id", "content", "session", "files", "prompt", "head", "channel", "origin", "agent", "rating", "headers", "options"} {
			bodies = append(bodies, fmt.Sprintf(`{%q:%s}`, field, value))
		}
	}
	for path, method := range map[string]string{
		h.Records("messages"): http.MethodPost, h.Records("tasks"): http.MethodPost, h.Records("sessions"): http.MethodPost,
		h.Records("feedback"): http.MethodPost, h.Records("providers"): http.MethodPost, h.Records("agents"): http.MethodPost,
		h.Records("sessions") + "/" + sent.Session: http.MethodPatch,
		"/api/chat/setup":                          http.MethodPost, "/api/chat/providers/check": http.MethodPost,
	} {
		for _, body := range bodies {
			if res := owner.Do(method, path, body); res.Status >= 500 {
				t.Errorf("%s %s with %q answered %s", method, path, body, res.Body)
			}
		}
	}
	for _, path := range []string{"boot", "sessions", "sessions/" + sent.Session + "/transcript", "tasks/" + sent.Task + "/status"} {
		for _, value := range []string{"-1", "0", "2147483647", "99999999999999999999", "%00", "%ff", "'"} {
			for _, name := range []string{"page", "perPage", "limit", "wait", "before", "around", "session", "workspace", "scope"} {
				if res := owner.Get("/api/chat/" + path + "?" + name + "=" + value); res.Status >= 500 {
					t.Errorf("%s?%s=%s answered %s", path, name, value, res.Body)
				}
			}
		}
	}
	owner.Ask(sent.Session, "Still there?")
	h.Equal(t, "context", textsOf(model.AwaitCall("Still there?", 1)), []string{"Hello", "You said: Hello", "Still there?"})
}
