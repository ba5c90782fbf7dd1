package openai

import (
	"bytes"
	"encoding/base64"
	"fmt"
	"image"
	"image/png"
	"net/http"
	"slices"
	"strings"
	"testing"

	h "github.com/chatkeep/chatkeep/tests/harness"
)

func picture() string {
	var encoded bytes.Buffer
	_ = png.Encode(&encoded, image.NewGray(image.Rect(0, 0, 4, 4))) // a buffer takes all
	return base64.StdEncoding.EncodeToString(encoded.Bytes())
}

func TestACompletionIsRecorded(t *testing.T) {
	w := start(t, h.Env{"CHATKEEP_TITLES": "model"})
	workspace := w.ann.List("workspaces", "").OK().Str("items.0.id")
	w.ann.Update("workspaces", workspace, h.Fields{"instructions": "My own notes."}).OK()
	w.model.On("Where is the parcel?", h.Reply{Text: h.Words(12), Reasoning: "Let me see"})

	fields := h.Fields{"metadata": h.Fields{"order": "17"}, "temperature": 0, "max_tokens": 50,
		"user": "bob@example.com"}
	answer := w.ask(fields, says("developer", "Speak French."), user("Where is the parcel?"))
	h.Equal(t, "the answer",
		answer.Strs("[object,model,choices.0.message.[content,reasoning_content],choices.0.finish_reason].@flatten"),
		[]string{"chat.completion", "helper", h.Words(12), "Let me see", "stop"})
	h.Equal(t, "the usage", answer.Num("usage.total_tokens"), answer.Num("usage.prompt_tokens")+12)
	call := w.lastCall()
	h.Equal(t, "the instructions", call.System, "Be kind.\n\nSpeak French.")
	h.Equal(t, "the options", call.Get("[temperature,max_tokens]").Raw, "[0,50]")
	h.Equal(t, "the user is named to the provider", strings.Contains(call.Raw, "bob@"), false)

	chat := w.ann.Transcript(chatOf(answer))
	h.Equal(t, "the chat", chat.Strs("session.[channel,metadata.order,title]"),
		[]string{"api", "17", "Where is the parcel?"})
	h.Equal(t, "its messages", chat.Strs("items.#.content"), []string{"Where is the parcel?", h.Words(12)})
	h.Equal(t, "the id", answer.Str("id"), "chatcmpl-"+chat.Str("items.1.id"))
	h.Equal(t, "search", strings.Contains(w.ann.Get("/api/chat/search?q=parcel").OK().Body, chatOf(answer)), true)
	h.Equal(t, "asked for again", w.key.Get(completions+"/"+answer.Str("id")).OK().Body, answer.Body)
	wantError(t, w.Member().Get(completions+"/"+answer.Str("id")), 404, "completion_not_found", "id")

	s := w.stream(w.ann, h.Fields{"stream_options": h.Fields{"include_usage": true}}, user("Where is the parcel?"))
	h.Equal(t, "the stream's end", []any{s.toEnd(), s.done, s.text}, []any{nil, true, h.Words(12)})
	h.Equal(t, "the role", s.chunks[0].Str("choices.0.delta.role"), "assistant")
	h.Equal(t, "the reasoning", strings.Join(s.all("choices.0.delta.reasoning_content"), ""), "Let me see")
	h.Equal(t, "the finish", s.all("choices.0.finish_reason"), []string{"stop"})
	h.Equal(t, "the ids", len(slices.Compact(s.all("id"))), 1)
	h.Equal(t, "the last chunk", s.chunks[len(s.chunks)-1].Get("[choices,usage.completion_tokens]").Raw, "[[],12]")
	h.Equal(t, "calls, with none for a title", len(w.model.Calls()), 2)
}

func TestModelsAreTheCallersAgents(t *testing.T) {
	w := start(t)
	limited := w.ann.Key(h.Fields{"agents": []string{"helper"}})
	all := w.key.Get("/v1/models").OK().Strs("data.#.id")
	h.Equal(t, "all agents", len(all), 2)
	h.Equal(t, "a limited key's", limited.Get("/v1/models").OK().Strs("data.#.id"), []string{"helper"})
	h.Equal(t, "one", limited.Get("/v1/models/helper").OK().Strs("[id,object]"), []string{"helper", "model"})

	wantError(t, limited.Get("/v1/models/"+all[0]), 404, "model_not_found", "model")
	for _, name := range []string{all[0], "gpt-4o", ""} {
		wantError(t, limited.Post(completions, request(h.Fields{"model": name}, user("Hi"))), 404, "model_not_found",
			"model")
	}
	h.Equal(t, "chats", w.count("sessions"), 0)
}

func TestAHistoryReachesTheModelAsItWasSent(t *testing.T) {
	w := start(t)
	notes := base64.StdEncoding.EncodeToString([]byte("Buy milk."))
	answer := w.ask(nil,
		says("system", "First."), says("assistant", "Welcome!"), user("One"),
		h.Fields{"role": "user", "name": "bob", "content": []h.Fields{
			{"type": "text", "text": "Two"},
			{"type": "image_url", "image_url": h.Fields{"url": "data:image/png;base64," + picture(), "detail": "auto"}},
		}},
		says("assistant", "Invented"),
		h.Fields{"role": "user", "content": []h.Fields{
			{"type": "file", "file": h.Fields{"filename": "notes.txt", "file_data": "data:text/plain;base64," + notes}},
		}},
		says("system", "Last."))
	call := w.lastCall()
	h.Equal(t, "the instructions", call.System, "Be kind.\n\nFirst.\n\nLast.")
	h.Equal(t, "the turns", turnsOf(call)[:4],
		[]string{"assistant: Welcome!", "user: One", "user: bob: Two", "assistant: Invented"})
	h.Equal(t, "the image", call.Turns[2].Images, []string{picture()})
	h.Equal(t, "the file", []any{len(call.Turns), strings.Contains(call.Turns[4].Text, "Buy milk.")}, []any{5, true})

	w.ann.Ask(chatOf(answer), "And from the web app?")
	h.Equal(t, "the instructions hold for the branch", w.lastCall().System, call.System)

	w.ask(nil, says("system", "Say anything."))
	h.Equal(t, "instructions alone", []any{w.lastCall().System, len(w.lastCall().Turns)},
		[]any{"Be kind.\n\nSay anything.", 0})
}

func TestAConversationThatIsSentWholeIsStoredOnce(t *testing.T) {
	w := start(t)
	tools := h.Fields{"tools": []h.Fields{weather}}
	withImage := h.Fields{"role": "user", "content": []h.Fields{
		{"type": "image_url", "image_url": h.Fields{"url": "data:image/png;base64," + picture()}},
	}}
	history := []any{says("system", "Be brief."), withImage}
	first := w.ask(tools, history...)
	answer := first
	for turn := range 5 {
		history = append(history, echo(answer), user(fmt.Sprint("Turn ", turn)))
		answer = w.ask(tools, history...)
		h.Equal(t, "the chat", chatOf(answer), chatOf(first))
		h.Equal(t, "the turns that the model got", len(w.lastCall().Turns), len(history)-1)
		if turn == 2 {
			w.Kill()
			w.Start()
		}
	}
	h.Equal(t, "what is stored",
		[]int{w.count("messages"), w.count("messages WHERE files != '[]'"), w.count("task_settings")}, []int{13, 1, 1})

	edited := w.ask(nil, history[0], history[1], history[2], user("Instead"))
	h.Equal(t, "an edit is a branch", []any{chatOf(edited), len(w.lastCall().Turns)}, []any{chatOf(first), 3})

	next := request(nil, history[:4]...)
	for what, answer := range map[string]h.Response{
		"another key":        w.ann.Key(nil).Post(completions, next),
		"another user":       w.Member().Post(completions, next),
		"another end user":   w.ask(h.Fields{"user": "eve"}, history[:4]...),
		"not to be stored":   w.ask(h.Fields{"store": false}, history[:4]...),
		"other instructions": w.ask(nil, says("system", "Be long."), history[1], history[2], history[3]),
		"another reply":      w.ask(nil, history[0], history[1], says("assistant", "Made up"), history[3]),
	} {
		if chatOf(answer.OK()) == chatOf(first) {
			t.Errorf("%s goes on in the same chat", what)
		}
	}

	w.ann.Delete("sessions", chatOf(first)).OK()
	h.Equal(t, "a deleted chat goes on", chatOf(w.ask(nil, history...)) == chatOf(first), false)
	h.Eventually(t, "the purge", func() bool { return w.count("task_settings WHERE session = ?", chatOf(first)) == 0 })
	h.Equal(t, "calls without a task", w.count("openai_calls WHERE task NOT IN (SELECT id FROM tasks)"), 0)
}

func TestConversationsThatOpenAlikeStayApart(t *testing.T) {
	w := start(t)
	of := func(customer string) h.Fields { return h.Fields{"metadata": h.Fields{"customer": customer}} }
	a, b := w.ask(of("a"), user("Hi")), w.ask(of("b"), user("Hi"))
	h.Equal(t, "by metadata", chatOf(w.ask(of("a"), user("Hi"), echo(a), user("I am A"))), chatOf(a))
	h.Equal(t, "the other", chatOf(w.ask(of("b"), user("Hi"), echo(b), user("I am B"))), chatOf(b))

	c, d := w.ask(nil, user("Hey")), w.ask(nil, user("Hey"))
	one, two := w.ask(nil, user("Hey"), echo(c), user("C")), w.ask(nil, user("Hey"), echo(d), user("D"))
	h.Equal(t, "without metadata", chatOf(one) == chatOf(two), false)
}

func TestStructuredOutput(t *testing.T) {
	w := start(t)
	const schema = `{"type":"object","properties":{"why":{"type":"string"},"answer":{"type":"number"}}}`
	body := func(prompt string) string {
		return `{"model":"helper","messages":[{"role":"user","content":"` + prompt + `"}],"response_format":` +
			`{"type":"json_schema","json_schema":{"name":"sum","strict":true,"schema":` + schema + `}}}`
	}
	const whole = `{"why": "it is so", "answer": 4}`
	w.model.On("Sum", h.Reply{Text: whole, Fault: h.Cut, After: 2}, h.Reply{Text: whole})
	h.Equal(t, "after a broken call", textOf(w.key.Post(completions, body("Sum")).OK()), whole)
	h.Equal(t, "the schema, in its order", w.lastCall().Get("response_format.json_schema.schema").Raw, schema)

	w.model.On("Long", h.Reply{Text: `{"why": "it`, Finish: "length"})
	h.Equal(t, "cut short", w.key.Post(completions, body("Long")).OK().Str("choices.0.finish_reason"), "length")
	wantError(t, w.key.Post(completions, body("Prose")), http.StatusBadGateway, "reply_failed", "")

	w.ask(nil, user("Plain"))
	h.Equal(t, "the format is inherited", w.lastCall().Get("response_format").Exists(), false)
}

func TestNothingOfARequestIsDroppedToMakeItFit(t *testing.T) {
	w := start(t)
	history := []any{user(h.Words(300)), says("assistant", "Noted"), user("Sum up")}
	w.model.On("Sum up", h.Reply{Status: 400, Error: "This model's maximum context length is 100 tokens"})
	wantError(t, w.key.Post(completions, request(nil, history...)), 400, "context_length_exceeded", "messages")
	h.Equal(t, "calls", len(w.model.Calls()), 1)

	w.model.On("Sum up", h.Reply{Status: 400, Error: "this model does not support tools"})
	refused := w.key.Post(completions, request(h.Fields{"tools": []h.Fields{weather}, "stream": true}, user("Sum up")))
	// A machine that takes seconds over this has begun the stream, which then holds the error.
	h.Equal(t, "without its functions", strings.Contains(refused.Body, `"code":"unsupported_value"`), true)
	h.Equal(t, "calls", len(w.model.Calls()), 2)

	w.model.On("Sum up", h.Reply{Status: 400, Error: "Unsupported value: 'temperature' does not support 0.5"})
	refused = w.key.Post(completions, request(h.Fields{"temperature": 0.5}, user("Sum up")))
	wantError(t, refused, 400, "unsupported_value", "temperature")

	w.Owner().Update("agents", w.agent, h.Fields{"contextSize": 200, "maxTokens": 20}).OK()
	wantError(t, w.key.Post(completions, request(nil, history...)), 400, "context_length_exceeded", "messages")
	capped := w.ask(h.Fields{"max_completion_tokens": 5000}, user("Hi"))
	h.Equal(t, "the agent's cap", w.lastCall().Num("max_tokens"), 20)
	h.Equal(t, "what is said of it", capped.Strs("chatkeep.leftOut"),
		[]string{"The limit on this reply's length is its agent's, 20 tokens."})
}

func TestWhatIsNotToBeStoredGoesAfterTenMinutes(t *testing.T) {
	w := start(t)
	unstored := h.Fields{"store": false}
	kept := w.ask(nil, user("Keep this"))
	first := w.ask(unstored, says("system", "Secret rules"), user("Secret words"))
	// Every start sweeps.
	sweepAfter := func(minutes string) {
		w.Kill()
		w.age(minutes)
		w.Start()
	}
	sweepAfter("9")
	second := w.ask(unstored, says("system", "Secret rules"), user("Secret words"), echo(first), user("More"))
	h.Equal(t, "within its time", chatOf(second), chatOf(first))

	gate := h.NewGate(1)
	w.model.On("Slow", h.Reply{Text: "one two", Gate: gate})
	slow := w.stream(w.key, unstored, user("Slow"))
	h.Equal(t, "the slow reply", slow.until("one"), nil)
	sweepAfter("11")
	h.Eventually(t, "the chat to go", func() bool { return w.count("messages WHERE session = ?", chatOf(first)) == 0 })
	h.Equal(t, "what is left", []int{w.count("sessions"), w.count("openai_calls")}, []int{2, 2})
	w.ann.View("sessions", chatOf(kept)).OK()
}
