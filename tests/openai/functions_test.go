package openai

import (
	"strings"
	"testing"

	h "github.com/chatkeep/chatkeep/tests/harness"
)

var (
	weather = h.Fields{"type": "function", "function": h.Fields{
		"name": "weather", "description": "Today's weather",
		"parameters": h.Fields{"type": "object", "properties": h.Fields{"city": h.Fields{"type": "string"}}},
	}}
	withWeather = h.Fields{"tools": []h.Fields{weather}}

	inOslo = h.ToolUse{Name: "weather", Arguments: `{"city": "Oslo"}`}
	inRome = h.ToolUse{Name: "weather", Arguments: `{"city": "Rome"}`}
)

func callsOf(answer h.Response) []string { return answer.Strs("choices.0.message.tool_calls.#.id") }

func resultsIn(call *h.Call) (texts []string) {
	for _, result := range call.Results {
		texts = append(texts, result.Text)
	}
	return texts
}

func TestTheCallersFunctionsAreHandedBack(t *testing.T) {
	w := start(t)
	question := user("Where to?")
	w.model.Run("Where to?",
		h.Reply{Text: "Let me look.", Tools: []h.ToolUse{inOslo, inRome}}, h.Use("weather",
			`{"city":`), h.Reply{Text: "Rome."})

	first := w.ask(withWeather, question)
	h.Equal(t, "the first answer",
		first.Strs("choices.0.[finish_reason,message.content,message.tool_calls.1.function.arguments]"),
		[]string{"tool_calls", "Let me look.", inRome.Arguments})
	h.Equal(t, "the call's record", w.ann.Status(first.Str("chatkeep.task")).Strs("toolCalls.#.status"),
		[]string{"delegated", "delegated"})

	w.Kill()
	w.Start()
	// A client may write the arguments anew, and answer in any order.
	rewritten := echo(first).(h.Fields)
	rewritten["tool_calls"].([]any)[0].(h.Fields)["function"].(h.Fields)["arguments"] = `{"city":"Oslo"}`
	history := []any{question, rewritten, result(callsOf(first)[1], "Sun"), result(callsOf(first)[0], "Snow")}
	second := w.ask(withWeather, history...)
	h.Equal(t, "the results", w.lastCall().Results,
		[]h.ToolResult{{ID: "call_0_0", Text: "Snow"}, {ID: "call_0_1", Text: "Sun"}})
	h.Equal(t, "broken arguments, without text",
		second.Get("choices.0.message.[content,tool_calls.0.function.arguments]").Raw, `[null,"{\"city\":"]`)

	history = append(history, echo(second), result(callsOf(second)[0], "Which city?"))
	third := w.ask(withWeather, history...)
	h.Equal(t, "the end", []string{textOf(third), chatOf(third)}, []string{"Rome.", chatOf(first)})
	h.Equal(t, "all results", resultsIn(w.lastCall()), []string{"Snow", "Sun", "Which city?"})

	other := w.ask(withWeather, question, echo(first), result(callsOf(first)[0], "Fog"),
		result(callsOf(first)[1], "Rain"))
	h.Equal(t, "other results", []any{chatOf(other), resultsIn(w.lastCall())},
		[]any{chatOf(first), []string{"Fog", "Rain"}})
	w.ask(withWeather, append(history, echo(third), user("Thanks"))...)
	h.Equal(t, "the first results stay", turnsOf(w.lastCall()), []string{
		"user: Where to?", "assistant: Let me look.", "tool: Snow", "tool: Sun", "assistant: ", "tool: Which city?",
		"assistant: Rome.", "user: Thanks",
	})
	unanswered := request(withWeather, question, echo(first), result(callsOf(first)[0], "Fog"))
	wantError(t, w.key.Post(completions, unanswered), 400, "invalid_value", "messages[2]")

	s := w.stream(w.key, withWeather, question)
	h.Equal(t, "streamed",
		[]any{s.toEnd(), s.all("choices.0.delta.tool_calls.0.index"), s.all("choices.0.finish_reason")},
		[]any{nil, []string{"0", "1"}, []string{"tool_calls"}})
}

func TestFunctionsBesideTheAgentsTools(t *testing.T) {
	w := start(t)
	tools := h.NewToolServer(t)
	w.AddTools(tools, "writes")
	read, write := h.ToolUse{Name: "lab__read", Arguments: `{}`}, h.ToolUse{Name: "lab__write", Arguments: `{}`}
	w.model.Run("Go", h.Reply{Tools: []h.ToolUse{write}}, h.Reply{Tools: []h.ToolUse{read, inOslo}},
		h.Reply{Tools: []h.ToolUse{read}}, h.Reply{Text: "Done."})

	release := tools.Hold()
	inBackground(w.key, request(withWeather, user("Go")))
	tools.AwaitRuns(1)
	w.Kill()
	release()
	w.Start()
	first := asRetry(w.key).Post(completions, request(withWeather, user("Go"))).OK()
	h.Equal(t, "the caller's calls", first.Strs("choices.0.message.tool_calls.#.function.name"), []string{"weather"})
	h.Equal(t, "all calls", w.ann.Status(first.Str("chatkeep.task")).Strs("toolCalls.#.status"),
		[]string{"denied", "done", "delegated"})
	h.Equal(t, "calls to the model", len(w.model.Calls()), 2)

	second := w.ask(withWeather, user("Go"), echo(first), result(callsOf(first)[0], "Snow"))
	results := resultsIn(w.lastCall())
	h.Equal(t, "the end", []any{textOf(second), results[1:]},
		[]any{"Done.", []string{"read: {}", "Snow", "read: {}"}})
	h.Equal(t, "the denial", strings.Contains(results[0], "nobody to ask"), true)
	for _, run := range tools.Runs() {
		h.Equal(t, "a tool that ran", run.Tool, "read")
	}

	forced := h.Fields{"tools": []h.Fields{weather}, "tool_choice": "required", "parallel_tool_calls": false}
	w.model.On("Both", h.Reply{Tools: []h.ToolUse{inOslo, inRome}})
	one := w.ask(forced, user("Both"))
	h.Equal(t, "one required call", []any{w.lastCall().Offered(), len(callsOf(one))}, []any{[]string{"weather"}, 1})
	h.Equal(t, "a model that ignores the choice", w.ask(forced, user("Talk")).Strs("chatkeep.leftOut"),
		[]string{"The model did not call the tool that the request demands."})

	runs := len(tools.Runs())
	w.model.Run("None", h.Reply{Tools: []h.ToolUse{read, inOslo}}, h.Reply{Text: "Words."})
	none := w.ask(h.Fields{"tools": []h.Fields{weather}, "tool_choice": "none"}, user("None"))
	h.Equal(t, "no calls", []any{textOf(none), len(callsOf(none)), len(tools.Runs())}, []any{"Words.", 0, runs})
}

func TestAStrictFunctionGetsOnlyArgumentsThatFit(t *testing.T) {
	w := start(t)
	strict := h.Fields{"tools": []h.Fields{{"type": "function", "function": h.Fields{
		"name": "weather", "strict": true, "parameters": weather["function"].(h.Fields)["parameters"],
	}}}}
	w.model.Run("Go", h.Use("weather", `{"city":7}`), h.Reply{Tools: []h.ToolUse{inOslo}})
	h.Equal(t, "the call", w.ask(strict, user("Go")).Strs("choices.0.message.tool_calls.#.function.arguments"),
		[]string{inOslo.Arguments})
	h.Equal(t, "the provider is told", w.lastCall().Str("tools.0.function.strict"), "true")
}
