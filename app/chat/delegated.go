package chat

import (
	"cmp"
	"encoding/json"
	"encoding/json/jsontext"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/pocketbase/dbx"

	"github.com/chatkeep/chatkeep/app/access"
	"github.com/chatkeep/chatkeep/app/problem"
	"github.com/chatkeep/chatkeep/app/records"
)

// A call of a program's own function is delegated: its reply ends, and the program runs it. The result is a
// tool message under that reply and not a part of the call, since two requests may answer a call differently.

const callerIDPrefix = "call_"

// CallerID is the id by which a program knows a delegated call, and a tool message's clientId names it.
func (c *ToolCall) CallerID() string { return cmp.Or(c.Details().CallerID, callerIDPrefix+c.Id) }

// SetWrittenArguments keeps arguments that are no JSON object as a JSON string.
func (c *ToolCall) SetWrittenArguments(text string) {
	arguments := json.RawMessage(text)
	if value := jsontext.Value(text); value.Kind() != '{' || !value.IsValid() {
		arguments, _ = json.Marshal(text) // a string always can be
	}
	c.SetArguments(arguments)
}

// WrittenArguments is the arguments as the model wrote them.
func (c *ToolCall) WrittenArguments() (text string) {
	if json.Unmarshal(c.Arguments(), &text) != nil {
		return string(c.Arguments())
	}
	return text
}

// DelegatedCalls lists the calls that a reply hands to its caller.
func (s *Store) DelegatedCalls(reply string) ([]*ToolCall, error) {
	return records.All[ToolCall](s.app, dbx.HashExp{"task": reply, "status": CallDelegated}, "step", "position")
}

// checkResults demands one result for each call, right after it. parent is nil at a chat's start.
func (s *Store) checkResults(parent *Message, messages []Supplied) error {
	var open []string
	isOptional := false // the calls of a reply that was cut short may never have reached the caller
	if parent != nil && parent.Role() == RoleAssistant {
		calls, err := s.DelegatedCalls(parent.Id)
		if err != nil {
			return err
		}
		for _, call := range calls {
			open = append(open, call.CallerID())
		}
		isOptional = parent.Status() != Completed
	}

	const unanswered = "the call %q has no result; each call needs one before the conversation goes on"
	field := "messages"
	for _, m := range messages {
		field = m.Field
		switch {
		case m.Role == RoleSystem:
		case m.Role == RoleTool:
			i := slices.Index(open, m.CallID)
			if i < 0 {
				return problem.Invalid(field, "no call with the id %q comes just before, or it has a result", m.CallID)
			}
			open = slices.Delete(open, i, i+1)
		case len(open) > 0 && !isOptional:
			return problem.Invalid(field, unanswered, open[0])
		default:
			open, isOptional = nil, false
			for _, call := range m.Calls {
				if slices.Contains(open, call.ID) {
					return problem.Invalid(field, "two calls have the id %q", call.ID)
				}
				open = append(open, call.ID)
			}
		}
	}
	if len(open) > 0 && !isOptional {
		return problem.Invalid(field, unanswered, open[0])
	}
	return nil
}

// addSuppliedCalls stores the calls of a supplied reply as its one step.
// originals are the same calls in another chat, or nil.
func (e *Edit) addSuppliedCalls(reply *Message, supplied []SuppliedCall, originals []*ToolCall) error {
	for i, given := range supplied {
		call, err := e.NewToolCall()
		if err != nil {
			return err
		}
		call.SetStep(1)
		call.SetPosition(i)
		call.SetOffset(utf8.RuneCountInString(reply.Content()))
		call.SetName(given.Name)
		call.SetWrittenArguments(given.Arguments)
		call.SetDetails(CallDetails{CallerID: given.ID})
		call.End(CallDelegated, "")
		if originals != nil {
			call.SetProviderID(originals[i].ProviderID())
		}
		if err := e.AddToolCall(reply, call, nil); err != nil {
			return err
		}
	}
	if originals == nil {
		return nil
	}
	_, err := e.app.DB().NewQuery(`
		INSERT INTO steps (task, number, session, verbatim, output)
		SELECT {:reply}, 1, {:session}, verbatim, '' FROM steps WHERE task = {:task} AND number = {:step}`).
		Bind(dbx.Params{
			"reply": reply.Id, "session": e.Session.Id, "task": originals[0].Task(), "step": originals[0].Step(),
		}).Execute()
	return problem.Wrap(err, "copy the step")
}

// originalCalls finds a step of the actor's own that consists of the supplied calls, or returns nil. A program
// that edits its history starts a new chat, and the provider still wants that step's signed thoughts back.
func (s *Store) originalCalls(actor access.Actor, supplied []SuppliedCall) ([]*ToolCall, error) {
	id, isOurs := strings.CutPrefix(supplied[0].ID, callerIDPrefix)
	if !isOurs || !records.IDPattern.MatchString(id) {
		return nil, nil
	}
	first, err := s.ToolCall(asSender(actor), id)
	if err != nil {
		return nil, problem.IgnoreNotFound(err)
	}
	step, err := records.All[ToolCall](s.app, dbx.HashExp{"task": first.Task(), "step": first.Step()}, "position")
	isSame := func(call *ToolCall, given SuppliedCall) bool {
		return call.CallerID() == given.ID && call.Name() == given.Name
	}
	if err != nil || !slices.EqualFunc(step, supplied, isSame) {
		return nil, err
	}
	return step, nil
}
