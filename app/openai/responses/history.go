package responses

import (
	"context"
	"crypto/sha256"
	"fmt"
	"slices"

	"github.com/chatkeep/chatkeep/app/chat"
	"github.com/chatkeep/chatkeep/app/openai"
	"github.com/chatkeep/chatkeep/app/tool"
)

// turn is the items that make one message of a chat: all those of a reply, or one of any other kind.
type turn []*item

func turnsOf(items []*item) (turns []turn) {
	for _, i := range items {
		if last := len(turns) - 1; last >= 0 && i.isFromModel() && turns[last].isReply() {
			turns[last] = append(turns[last], i)
		} else {
			turns = append(turns, turn{i})
		}
	}
	return turns
}

func (t turn) isReply() bool { return t[0].isFromModel() }

// message is the turn in the form by which a stored one is recognised. That leaves out the agent's own
// calls, which a stored reply has already.
func (t turn) message() chat.Supplied {
	first := t[0]
	if !t.isReply() {
		text := joinText(first.Content, "\n")
		m := chat.Supplied{Role: first.Role, Content: text, Files: first.files, Field: first.field}
		if first.Type == functionOutputItem {
			m.Role, m.CallID = chat.RoleTool, first.CallID
		}
		return m
	}

	m := chat.Supplied{Role: chat.RoleAssistant, Field: first.field}
	var texts, thoughts []part
	for _, i := range t {
		switch i.Type {
		case messageItem:
			texts = append(texts, inputText(joinText(i.Content, "")))
		case reasoningItem:
			thoughts = append(thoughts, i.Summary...)
		case functionCallItem:
			m.Calls = append(m.Calls, chat.SuppliedCall{ID: i.CallID, Name: i.Name, Arguments: *i.Arguments})
		}
	}
	m.Content, m.Reasoning = joinText(texts, stepSeparator), joinText(thoughts, stepSeparator)
	return m
}

func messagesOf(turns []turn) []chat.Supplied {
	messages := make([]chat.Supplied, len(turns))
	for i, t := range turns {
		messages[i] = t.message()
	}
	return messages
}

// digestOf sums up an input, without the reply at its end if it has one. It is empty if nothing else is there.
func digestOf(turns []turn) string {
	if last := len(turns) - 1; last >= 0 && turns[last].isReply() {
		turns = turns[:last]
	}
	if len(turns) == 0 {
		return ""
	}
	sum := sha256.New()
	for _, m := range messagesOf(turns) {
		_, _ = fmt.Fprintf(sum, "%s %q %q %q", m.Role, m.Content, m.CallID, m.Calls) // a hash takes every write
		for _, file := range m.Files {
			_, _ = fmt.Fprintf(sum, " %q %d", file.OriginalName, file.Size)
		}
	}
	return fmt.Sprintf("%x", sum.Sum(nil)[:12])
}

// spellOut returns the messages of a turn that no chat holds yet. Each of the agent's own calls becomes
// a call and its result, so that the model knows of it.
func (o *outputs) spellOut(ctx context.Context, t turn) (messages []chat.Supplied, err error) {
	outcomes := t.outcomesOfRequests()
	start := 0
	for at, i := range t {
		result, isCall, err := o.resultOf(ctx, i, outcomes)
		if err != nil {
			return nil, err
		}
		if !isCall {
			continue
		}
		step := t[start : at+1].message()
		name := tool.ModelName(*i.ServerLabel, i.Name)
		step.Calls = append(step.Calls, chat.SuppliedCall{ID: i.ID, Name: name, Arguments: *i.Arguments})
		answer := chat.Supplied{Role: chat.RoleTool, CallID: i.ID, Content: result, Field: i.field}
		messages = append(messages, step, answer)
		start = at + 1
	}
	if start == 0 {
		return []chat.Supplied{t.message()}, nil
	}
	isOutput := func(i *item) bool { return i.Type == messageItem || i.Type == functionCallItem }
	if rest := t[start:]; slices.ContainsFunc(rest, isOutput) {
		messages = append(messages, rest.message())
	}
	return messages, nil
}

// outcomesOfRequests finds what has come of each request for approval: a call, or a denial.
func (t turn) outcomesOfRequests() map[string]*item {
	outcomes := map[string]*item{}
	for _, i := range t {
		if i.Type == toolCallItem || i.Type == approvalResponseItem && !*i.Approve {
			outcomes[i.ApprovalRequestID] = i
		}
	}
	return outcomes
}

// resultOf returns what the model is told, if the item is a call of the agent's that was run or denied.
func (o *outputs) resultOf(ctx context.Context, i *item, outcomes map[string]*item) (_ string, isCall bool, _ error) {
	const undecided = "This request for approval has no outcome yet. Send the approvals last, without a new message."
	switch i.Type {
	case pictureItem:
		return "", false, openai.Invalid(i.field, "A picture can only be sent back in the conversation that made it.")
	case approvalResponseItem:
		if outcomes[i.ApprovalRequestID] == nil {
			return "", false, openai.Invalid(i.field, undecided)
		}
	case approvalRequestItem:
		outcome := outcomes[i.ID]
		if outcome == nil {
			return "", false, openai.Invalid(i.field, undecided)
		}
		return "This call was denied, and has not run. " + outcome.Reason, outcome.Type == approvalResponseItem, nil
	case toolCallItem:
		if i.Output != nil || i.Error != nil {
			return i.outcome(), true, nil
		}
		stored, err := o.find(ctx, i.ID, i.field) // the Agents SDK sends a call back without its result
		if err != nil {
			return "", false, err
		}
		o.bytes += len(stored.outcome()) // each mention is stored, so find must count each
		return stored.outcome(), true, nil
	}
	return "", false, nil
}
