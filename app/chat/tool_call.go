package chat

import (
	"slices"

	"github.com/pocketbase/dbx"
	"github.com/pocketbase/pocketbase/tools/filesystem"
	"github.com/pocketbase/pocketbase/tools/types"

	"github.com/chatkeep/chatkeep/app/access"
	"github.com/chatkeep/chatkeep/app/problem"
	"github.com/chatkeep/chatkeep/app/records"
)

// Tool calls' statuses.
const (
	CallPending  = "pending"
	CallApproved = "approved"
	CallStarted  = "started"
	CallDenied   = "denied"
	CallDone     = "done"
	CallFailed   = "failed"
	// CallUnknown means that the call was sent, and may or may not have run.
	CallUnknown = "unknown"
	// CallDelegated means that the call was handed to the program that asked for the reply.
	CallDelegated = "delegated"
)

var openStatuses = []string{CallPending, CallApproved, CallStarted}

// ToolName names a tool among those of all servers.
type ToolName struct{ Server, Name string }

// Tool is the tool that was called.
func (c *ToolCall) Tool() ToolName { return ToolName{c.Server(), c.Name()} }

// IsOpen reports whether the call has yet to end.
func (c *ToolCall) IsOpen() bool { return slices.Contains(openStatuses, c.Status()) }

// Ask makes the call pending. A warning says why an earlier approval does not count.
func (c *ToolCall) Ask(warning string) {
	c.SetStatus(CallPending)
	c.SetWarning(warning)
	c.SetDecidedBy("")
	c.SetAskedAt(types.NowDateTime())
}

// Start marks the call as sent, which must be saved before it is.
func (c *ToolCall) Start() {
	c.SetStatus(CallStarted)
	c.SetStartedAt(types.NowDateTime())
}

// End gives the call its last status.
func (c *ToolCall) End(status, failure string) {
	c.SetStatus(status)
	c.SetFailure(failure)
	c.SetCompletedAt(types.NowDateTime())
}

// Abandon ends an open call that will get no result. cause is a sentence.
func (c *ToolCall) Abandon(cause string) {
	switch {
	case c.Status() != CallStarted:
		c.End(CallDenied, cause+" The call was not run.")
	case c.ReadOnly():
		c.End(CallFailed, cause+" The call only reads, so it has changed nothing.")
	default:
		c.End(CallUnknown, cause+" The call had been sent, so it may or may not have run. It was not sent again.")
	}
}

// NewToolCall returns an unsaved call, which has its id.
func (s *Store) NewToolCall() (*ToolCall, error) {
	call, err := records.New[ToolCall](s.app)
	if err != nil {
		return nil, err
	}
	call.Id = randomID()
	return call, nil
}

// AddToolCall stores a call of a reply that was made elsewhere. It is never run.
func (e *Edit) AddToolCall(reply *Message, call *ToolCall, files []*filesystem.File) error {
	call.SetTask(reply.Id)
	call.SetSession(e.Session.Id)
	if call.IsOpen() {
		call.Abandon("The chat was exported before this call had ended.")
	}
	call.attach(files)
	return problem.Wrap(e.app.Save(call), "save the tool call")
}

// ToolCall returns a call that the actor may read, or problem.ErrNotFound.
func (s *Store) ToolCall(actor access.Actor, id string) (*ToolCall, error) {
	call, err := records.ByID[ToolCall](s.app, id)
	if err != nil {
		return nil, err
	}
	if _, err := s.readable(actor, call.Session()); err != nil {
		return nil, err
	}
	return call, nil
}

// withContinued pairs each of the replies in {:replies} with itself and with those that it continues.
const withContinued = `
	WITH RECURSIVE runs (reply, task) AS (
		SELECT value, value FROM json_each({:replies})
		UNION
		SELECT reply, continues FROM runs JOIN tasks ON tasks.id = runs.task WHERE continues != ''
	)`

// CallState says how far one of a reply's calls has come.
type CallState struct {
	Reply, ID, Status, Warning string
	Step                       int
}

// CallStates lists the replies' calls in order, with those that they inherit by Continue.
func (s *Store) CallStates(replies ...string) (states []CallState, err error) {
	if len(replies) == 1 { // most have no calls, which a query without temporary tables finds out
		mayHaveCalls, err := records.Exists(s.app, `
			SELECT 1 FROM tool_calls WHERE task = ?1 UNION ALL SELECT 1 FROM tasks WHERE id = ?1 AND continues != ''`,
			replies[0])
		if err != nil || !mayHaveCalls {
			return nil, problem.Wrap(err, "look for tool calls")
		}
	}
	err = s.app.DB().NewQuery(withContinued + `
		SELECT reply, id, status, warning, step FROM runs CROSS JOIN tool_calls USING (task)
		ORDER BY step, position`).
		Bind(dbx.Params{"replies": records.JSONList(replies)}).All(&states)
	return states, problem.Wrap(err, "list the tool calls")
}

// ToolCallsOf returns the calls that CallStates lists for a reply, as a list that is never nil.
// It checks no access.
func (s *Store) ToolCallsOf(reply string) ([]*ToolCall, error) { return s.ToolCallsSince(reply, 0) }

// ToolCallsSince is ToolCallsOf from a step on.
func (s *Store) ToolCallsSince(reply string, step int) ([]*ToolCall, error) {
	states, err := s.CallStates(reply)
	if err != nil {
		return nil, err
	}
	return s.LoadCalls(slices.DeleteFunc(states, func(state CallState) bool { return state.Step < step }))
}

// ToolCallsOfAll is ToolCallsOf for many replies. One without calls has no entry.
func (s *Store) ToolCallsOfAll(replies []string) (map[string][]*ToolCall, error) {
	states, err := s.CallStates(replies...)
	if err != nil {
		return nil, err
	}
	byID, err := s.callsByID(states)
	byReply := map[string][]*ToolCall{}
	for _, state := range states {
		if call := byID[state.ID]; call != nil {
			byReply[state.Reply] = append(byReply[state.Reply], call)
		}
	}
	return byReply, err
}

// LoadCalls returns the calls in the same order, but for any that have since been deleted.
func (s *Store) LoadCalls(states []CallState) ([]*ToolCall, error) {
	byID, err := s.callsByID(states)
	calls := []*ToolCall{}
	for _, state := range states {
		if call := byID[state.ID]; call != nil {
			calls = append(calls, call)
		}
	}
	return calls, err
}

func (s *Store) callsByID(states []CallState) (map[string]*ToolCall, error) {
	if len(states) == 0 {
		return nil, nil
	}
	ids := make([]string, len(states))
	for i, state := range states {
		ids[i] = state.ID
	}
	calls, err := records.All[ToolCall](s.app, among("id", ids))
	byID := make(map[string]*ToolCall, len(calls))
	for _, call := range calls {
		byID[call.Id] = call
	}
	return byID, err
}

// callBytes measures a reply's calls without reading them.
func (s *Store) callBytes(reply string) (bytes int, err error) {
	err = s.app.DB().NewQuery(withContinued + `
		SELECT coalesce(sum(
			octet_length(arguments) + octet_length(argumentsText) + octet_length(result) + octet_length(error)), 0)
		FROM runs CROSS JOIN tool_calls USING (task)`).
		Bind(dbx.Params{"replies": records.JSONList([]string{reply})}).Row(&bytes)
	return bytes, problem.Wrap(err, "measure the reply's tool calls")
}

// OpenCalls lists a task's calls that have yet to end.
func (s *Store) OpenCalls(task string) ([]*ToolCall, error) {
	open := dbx.And(dbx.HashExp{"task": task}, records.In("status", openStatuses))
	return records.All[ToolCall](s.app, open, "step", "position")
}

// ShowToolCalls adds toolCalls to what clients see of the assistant's messages.
func (s *Store) ShowToolCalls(messages ...*Message) error {
	replies := slices.DeleteFunc(slices.Clone(messages), func(m *Message) bool { return m.Role() != RoleAssistant })
	calls, err := s.ToolCallsOfAll(idsOf(replies))
	for _, reply := range replies {
		reply.SetToolCalls(calls[reply.Id])
	}
	return err
}
