package reply

import (
	"cmp"
	"encoding/json"
	"fmt"
	"strings"

	"github.com/chatkeep/chatkeep/app/chat"
	"github.com/chatkeep/chatkeep/app/model"
	"github.com/chatkeep/chatkeep/app/tool"
)

// step is a finished step of an answer, as a request holds it.
type step struct {
	number   int
	text     string
	verbatim model.Verbatim
	calls    []*pastCall
}

// pastCall is a tool call and its result, as a request holds them.
type pastCall struct {
	model.ToolCall
	// cut counts the bytes that have been taken off the result's text.
	cut int
	// footer follows that text, however short it gets.
	footer string
	// callerID is set for a call of a program's own function.
	callerID string
}

// stepsOf cuts a reply's text at its calls. It returns the steps that come after the one with the
// given number, and the text that follows the last.
func stepsOf(chats *chat.Store, reply, text string, after int) (steps []*step, rest string, err error) {
	calls, err := chats.ToolCallsSince(reply, after)
	if err != nil || len(calls) == 0 {
		return nil, text, err
	}
	verbatims, err := chats.Verbatims(reply, after)
	if err != nil {
		return nil, "", err
	}
	start, offset := 0, 0 // of the step, in bytes and in code points
	for _, call := range calls {
		if len(steps) == 0 || steps[len(steps)-1].number != call.Step() {
			end := start + byteOffset(text[start:], call.Offset()-offset)
			next := &step{number: call.Step(), text: stepFrom(text[:end], start)}
			_ = json.Unmarshal([]byte(verbatims[call.Step()]), &next.verbatim) // an imported step has none
			steps = append(steps, next)
			start, offset = end, max(offset, call.Offset())
		}
		last := steps[len(steps)-1]
		last.calls = append(last.calls, newPastCall(chats, call))
	}
	if after > 0 && steps[0].number == after { // it was read only to find where the next begins
		steps = steps[1:]
	}
	return steps, stepFrom(text, start), nil
}

func newPastCall(chats *chat.Store, call *chat.ToolCall) *pastCall {
	past := &pastCall{
		ID:        cmp.Or(call.ProviderID(), call.Details().CallerID, call.Id),
		Name:      tool.ModelName(call.Server(), call.Name()),
		Arguments: string(call.Arguments()),
		Result:    model.ToolResult{Text: resultText(call), IsError: call.Status() != chat.CallDone},
	}
	if !strings.HasPrefix(strings.TrimSpace(past.Arguments), "{") { // providers take only an object
		past.Arguments = "{}"
	}
	if call.Status() == chat.CallDelegated {
		past.callerID = call.CallerID()
	}
	files := chats.ToolCallFiles(call)
	past.Result.Images = imagesAmong(files)
	var footer strings.Builder
	for _, file := range files {
		fmt.Fprintf(&footer, "\n[The user was given the file %q.]", file.Name)
	}
	for i, source := range call.Details().Sources {
		if i == 0 {
			footer.WriteString("\n\nSources. Cite one by writing its number in brackets:")
		}
		if source.Number > 0 {
			fmt.Fprintf(&footer, "\n[%d] %s", source.Number, describeSource(source.Source))
		}
	}
	past.footer = footer.String()
	return past
}

func resultText(call *chat.ToolCall) string {
	switch call.Status() {
	case chat.CallDone:
		return call.Result()
	case chat.CallDenied:
		return "This call was denied, and has not run. Reason: " + cmp.Or(call.Failure(), "none was given.")
	case chat.CallDelegated: // unless a tool message follows
		return "The program that runs this function has sent no result."
	case chat.CallUnknown:
		return "The outcome is unknown. " + call.Failure() + " Find out whether it has run, or tell the user."
	default:
		return cmp.Or(call.Failure(), call.Result())
	}
}

func describeSource(source chat.Source) string {
	description := strings.TrimSpace(source.Title + " " + source.URL)
	if source.Page > 0 {
		description += fmt.Sprintf(", page %d", source.Page)
	}
	return description
}

func (s *step) message() model.Message {
	message := model.Message{Role: model.Assistant, Text: s.text, Verbatim: s.verbatim}
	for _, past := range s.calls {
		call := past.ToolCall
		if past.cut > 0 {
			call.Result.Text += fmt.Sprintf("\n[Shortened to fit the context: %d more bytes are left out.]", past.cut)
		}
		call.Result.Text += past.footer
		message.ToolCalls = append(message.ToolCalls, call)
	}
	return message
}

// size counts what the provider wants back by its bytes alone, since much of that is signatures.
func (s *step) size() size {
	total := sizeOf(s.text).plus(size{textBytes: len(s.verbatim.Data)})
	for _, call := range s.calls {
		total = total.plus(call.size())
	}
	return total
}

func (c *pastCall) size() size {
	total := sizeOf(c.Name).plus(sizeOf(c.Arguments)).plus(sizeOf(c.Result.Text)).plus(sizeOf(c.footer))
	return total.plus(sizeOfImages(c.Result.Images))
}

func sizeOfImages(images []model.Image) (total size) {
	for _, image := range images {
		total = total.plus(size{tokens: tokensPerImage, imageBytes: image.Size})
	}
	return total
}
