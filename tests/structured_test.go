package tests

import (
	"strings"
	"testing"

	h "github.com/chatkeep/chatkeep/tests/harness"
)

const wholeObject = `{"name": "Ann", "likes": ["tea", "long walks", "Go"], "age": 41}`

var jsonMode = h.Fields{"options": h.Fields{"response_format": h.Fields{"type": "json_object"}}}

func changeAgent(server *h.Server, fields h.Fields) {
	owner := server.Owner()
	owner.Update("agents", owner.List("agents", "default = true").Str("items.0.id"), fields).OK()
}

func TestStructuredReplyIsHeldBackAndAskedAfresh(t *testing.T) {
	for api, options := range map[string]h.Fields{
		"openai":    jsonMode,
		"anthropic": {"options": h.Fields{"output_config": h.Fields{"format": h.Fields{"type": "json_schema"}}}},
	} {
		t.Run(api, func(t *testing.T) {
			server, model, ann := startChat(t, h.Env{"CHATKEEP_MODEL_API": api})
			changeAgent(server, options)
			const other = `{"name": "Bob", "likes": []}`
			model.On("Who?",
				h.Reply{Text: other, Fault: h.Cut, After: 2},
				h.Reply{Text: other, Reasoning: "Hm", Gate: h.NewGate(3)},
				h.Reply{Text: wholeObject})
			sent := ann.Send("", "Who?")
			stream := ann.Stream(sent.Task)
			stream.Until(func() bool { return stream.Reasoning == "Hm" })
			h.Equal(t, "text shown", stream.Text+ann.Status(sent.Task).Str("response"), "")

			server.Kill()
			server.Start()
			stream.Reconnect()
			stream.UntilDone()
			h.Equal(t, "stream", []any{stream.Text, stream.Snapshots}, []any{wholeObject, 1})
			h.Equal(t, "seams", wantReply(t, ann, sent.Task, "completed", wholeObject).Num("resumedAt.#"), 0)
			for _, call := range model.Calls() {
				h.Equal(t, "request", textsOf(call), []string{"Who?"})
			}
		})
	}
}

func TestStructuredReplyCompletesOnlyIfValid(t *testing.T) {
	server, model, ann := startChat(t)
	changeAgent(server, jsonMode)
	for cause, reply := range map[string]h.Reply{
		"length limit":   {Text: wholeObject[:20], Finish: "length"},
		"not valid JSON": {Text: wholeObject + wholeObject},
	} {
		model.On(cause, reply, h.Reply{Text: wholeObject})
		task := ann.Send("", cause).Task
		wantMention(t, wantReply(t, ann, task, "failed", "").Str("error"), cause)
		wantReply(t, ann, ann.Create("tasks", h.Fields{"continues": task}).OK().Str("id"), "completed", wholeObject)
	}
	model.On("fenced", h.Reply{Text: "```json\n" + wholeObject + "\n```"})
	wantReply(t, ann, ann.Send("", "fenced").Task, "completed", wholeObject)
}

func TestContinueOfAHalfObjectAsksAfresh(t *testing.T) {
	server, model, ann := startChat(t)
	model.On("Who?", h.Reply{Text: `{"name": "Bo`, Finish: "length"})
	half := ann.Ask("", "Who?")
	changeAgent(server, jsonMode)

	gate := h.NewGate(2)
	model.On("Who?", h.Reply{Text: wholeObject, Gate: gate})
	task := ann.Create("tasks", h.Fields{"continues": half.Task}).OK().Str("id")
	h.Equal(t, "request", textsOf(model.AwaitCall("Who?", 2)), []string{"Who?"})
	h.Equal(t, "text shown", ann.Status(task).Str("response"), "")
	gate.Open()
	wantReply(t, ann, task, "completed", wholeObject)
}

func TestStructuredReplyIsNotAskedAgainWithContinuationOff(t *testing.T) {
	server, model, ann := startChat(t, h.Env{"CHATKEEP_MODEL_CONTINUE": "off"})
	changeAgent(server, jsonMode)
	model.On("Who?", h.Reply{Text: wholeObject, Fault: h.Cut, After: 3})
	wantReply(t, ann, ann.Send("", "Who?").Task, "interrupted", "")
	h.Equal(t, "calls", len(model.Calls()), 1)
}

func TestTitleOfAStructuredChatIsPlainText(t *testing.T) {
	server, model, ann := startChat(t, h.Env{"CHATKEEP_TITLES": ""})
	changeAgent(server, jsonMode)
	model.Otherwise(func(c *h.Call) h.Reply {
		if strings.Contains(c.Raw, "response_format") {
			return h.Reply{Text: wholeObject}
		}
		return h.Reply{Text: "About Ann"}
	})
	session := ann.Ask("", "Who?").Session
	h.Eventually(t, "the title", func() bool { return ann.View("sessions", session).Str("title") == "About Ann" })
}
