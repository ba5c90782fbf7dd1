package export

import (
	"iter"
	"slices"
	"unicode/utf8"

	"github.com/chatkeep/chatkeep/app/chat"
)

// callsByReply lists the tool calls of the messages, without their arguments and results.
func (c *Chat) callsByReply(ids []string) (map[string][]chat.CallState, error) {
	if c.public {
		return nil, nil
	}
	states, err := c.chats.CallStates(ids...)
	byReply := map[string][]chat.CallState{}
	for _, state := range states {
		byReply[state.Reply] = append(byReply[state.Reply], state)
	}
	return byReply, err
}

// readToolCalls reads the calls of one reply, since their results can be far larger than a batch of messages.
func (c *Chat) readToolCalls(states []chat.CallState) (calls []ToolCall, err error) {
	loaded, err := c.chats.LoadCalls(states)
	if err != nil {
		return nil, err
	}
	for _, stored := range loaded {
		call := ToolCall{
			Step: stored.Step(), Offset: stored.Offset(), Server: stored.Server(), Name: stored.Name(),
			Arguments: stored.Arguments(), Status: stored.Status(), Result: stored.Result(), Error: stored.Failure(),
			StartedAt: stored.StartedAt().Time(), CompletedAt: stored.CompletedAt().Time(), id: stored.Id,
		}
		for _, file := range c.chats.ToolCallFiles(stored) {
			call.Files = append(call.Files, File{Name: file.Name, Path: c.zipped[file.Key], key: file.Key})
		}
		calls = append(calls, call)
	}
	return calls, nil
}

// steps yields the runs of a reply's text, each with the call that follows it. The last has none.
func (m *Message) steps() iter.Seq2[string, *ToolCall] {
	return func(yield func(string, *ToolCall) bool) {
		rest, offset := m.Content, 0
		for i, call := range m.ToolCalls {
			end := 0
			for ; offset < call.Offset && end < len(rest); offset++ {
				_, size := utf8.DecodeRuneInString(rest[end:])
				end += size
			}
			if !yield(rest[:end], &m.ToolCalls[i]) {
				return
			}
			rest = rest[end:]
		}
		yield(rest, nil)
	}
}

var callOutcomes = map[string]string{
	chat.CallPending: "Waiting for approval", chat.CallApproved: "Approved", chat.CallStarted: "Running",
	chat.CallDenied: "Denied", chat.CallFailed: "Failed", chat.CallUnknown: "May or may not have run",
	chat.CallDelegated: "Handed to the caller",
}

func (t *ToolCall) heading() string {
	name := t.Name
	if t.Server != "" {
		name = t.Server + "/" + name
	}
	return joinWithDots("Tool call: "+name, callOutcomes[t.Status])
}

// A callPart is a labelled text of a tool call.
type callPart struct{ label, text string }

func (t *ToolCall) parts() []callPart {
	parts := []callPart{{"Arguments", string(t.Arguments)}, {"Result", t.Result}}
	if t.Error != t.Result { // a tool's own error is both
		parts = append(parts, callPart{"Reason", t.Error})
	}
	return slices.DeleteFunc(parts, func(p callPart) bool { return p.text == "" })
}
