package chat

import (
	"github.com/pocketbase/dbx"

	"github.com/chatkeep/chatkeep/app/problem"
	"github.com/chatkeep/chatkeep/app/records"
)

const steps = "steps"

// Step is a finished model call that asked for tools.
type Step struct {
	// Number counts from 1, and goes on from the steps of a reply that is continued.
	Number int
	// Verbatim is the JSON of what the provider wants back.
	Verbatim string
	// Output is the JSON of what the step added to the reply. It is emptied when the task ends.
	Output string
}

// AddStep stores a step with its calls, which have their first statuses.
func (r *Run) AddStep(step Step, calls []*ToolCall) error {
	_, err := r.app.DB().Insert(steps, dbx.Params{
		"task": r.Task.Id, "number": step.Number, "session": r.Task.Session(),
		"verbatim": step.Verbatim, "output": step.Output,
	}).Execute()
	if err != nil {
		return problem.Wrap(err, "save step %d", step.Number)
	}
	for i, call := range calls {
		call.SetTask(r.Task.Id)
		call.SetSession(r.Task.Session())
		call.SetStep(step.Number)
		call.SetPosition(i)
	}
	r.Calls = append(r.Calls, calls...)
	r.Task.SetRestarts(0)
	return nil
}

// StepOutputs lists the Output of an unfinished task's own steps, in order.
func (s *Store) StepOutputs(task string) (outputs []string, err error) {
	err = s.app.DB().NewQuery(`SELECT output FROM steps WHERE task = {:task} ORDER BY number`).
		Bind(dbx.Params{"task": task}).Column(&outputs)
	return outputs, problem.Wrap(err, "read the task's steps")
}

// Verbatims returns what a model wants back of a reply's steps after the given one, by their numbers.
func (s *Store) Verbatims(reply string, after int) (map[int]string, error) {
	var found []Step
	err := s.app.DB().NewQuery(withContinued + `
		SELECT number, verbatim FROM runs CROSS JOIN steps USING (task) WHERE number > {:after}`).
		Bind(dbx.Params{"replies": records.JSONList([]string{reply}), "after": after}).All(&found)
	verbatims := make(map[int]string, len(found))
	for _, step := range found {
		verbatims[step.Number] = step.Verbatim
	}
	return verbatims, problem.Wrap(err, "read the reply's steps")
}

// LastStep returns the number of a reply's last step and the offset of its calls, or zeros if it has none.
func (s *Store) LastStep(reply string) (number, offset int, err error) {
	err = s.app.DB().NewQuery(withContinued+`
		SELECT coalesce(max(step), 0), coalesce([[offset]], 0) FROM runs CROSS JOIN tool_calls USING (task)`).
		Bind(dbx.Params{"replies": records.JSONList([]string{reply})}).Row(&number, &offset)
	return number, offset, problem.Wrap(err, "find the reply's last step")
}

// HasToolCalls reports whether any reply in a chat has called a tool.
func (s *Store) HasToolCalls(session string) (bool, error) {
	found, err := records.Exists(s.app, `SELECT 1 FROM tool_calls WHERE session = ?`, session)
	return found, problem.Wrap(err, "look for the chat's tool calls")
}
