package reply

import (
	"encoding/json"
	"fmt"
	"regexp"
	"strings"

	"github.com/chatkeep/chatkeep/app/chat"
	"github.com/chatkeep/chatkeep/app/model"
)

// A structured reply is one whose form the agent's options fix. A server applies that form
// from the beginning in every call, so a part can never be carried on. The text is therefore
// kept out of the journal, where it would be shown, and is first saved in the reply's message.

// codeFence matches the wrapping that a model adds when its server ignores the options.
var codeFence = regexp.MustCompile("(?is)^```(?:json)?\\s(.*)```$")

// takeStructured takes the text that a finished call has held back. Only the last step's has the
// agent's form, so what the model says beside its tool calls is kept as reasoning.
func (t *task) takeStructured(format model.Format, out *replyWriter, result model.Result) (err error) {
	thought, text := model.CutThought(out.held.String())
	switch {
	case len(result.ToolCalls) > 0:
		thought += text
	case t.finishReason == model.FinishRefusal || t.finishReason == model.FinishFilter:
		t.structuredText = text
	case t.finishReason == model.FinishLength && t.record.HasSettings(): // a program goes by the finish reason
		t.structuredText = text
	default:
		t.structuredText, err = wholeReply(format, text, t.finishReason)
	}
	out.separateReasoning = len(t.log.Written().Reasoning) > len(out.savedReasoning)
	out.write("", strings.TrimSpace(thought))
	return err
}

// wholeReply returns the text of a structured reply that the model has ended, or why it is unusable.
func wholeReply(format model.Format, text, finishReason string) (string, error) {
	// A number that is cut short is still valid JSON, and a grammar cannot be checked here.
	isClosed := format == model.JSON && strings.ContainsAny(lastByte(text), `}]"`) && json.Valid([]byte(text))
	if finishReason == model.FinishLength && !isClosed {
		return "", unusable("The structured reply reached its length limit before it was whole.", text)
	}
	if format != model.JSON || json.Valid([]byte(text)) {
		return text, nil
	}
	fenced := codeFence.FindStringSubmatch(strings.TrimSpace(text))
	if fenced != nil && json.Valid([]byte(fenced[1])) {
		return strings.TrimSpace(fenced[1]), nil
	}
	return "", unusable("JSON was asked for, but the model's reply is not valid JSON.", text)
}

func unusable(why, text string) error { return fmt.Errorf("%s It began: %.200s", why, text) }

func lastByte(text string) string {
	text = strings.TrimSpace(text)
	return text[max(0, len(text)-1):]
}

// isStructured reports whether a task's reply is structured, so that a Continue has no use for its opening.
func (r *Runner) isStructured(task *chat.Task) bool {
	client, err := r.gateway.Client(task.Agent(), nil)
	return err == nil && client.IsStructured() // the task meets the same error, and reports it
}
