package chat

import (
	"slices"

	"github.com/chatkeep/chatkeep/app/problem"
	"github.com/chatkeep/chatkeep/app/records"
)

// Run is a transaction on an unfinished task and its open calls. Both were read inside it, and
// every change of a call's status is made in one. So of two that race, the second sees the first.
type Run struct {
	*Store
	Task *Task
	// Calls were open when the transaction began, or have been added since. Those whose status
	// or warning has changed are saved at its end.
	Calls []*ToolCall
}

// EditRun runs fn in a Run, or returns problem.ErrNotFound if the task has ended or is deleted.
// Afterwards the task is waiting if it has a pending call, and else running.
func (s *Store) EditRun(taskID string, fn func(*Run) error) error {
	return s.Transact(func(tx *Store) error {
		task, err := tx.UnfinishedTask(taskID)
		if err != nil {
			return err
		}
		run, err := tx.runOf(task)
		if err != nil {
			return err
		}
		if err := fn(run); err != nil {
			return err
		}
		if err := run.saveCalls(); err != nil {
			return err
		}
		return run.saveStatus()
	})
}

func (s *Store) runOf(task *Task) (*Run, error) {
	calls, err := s.OpenCalls(task.Id)
	return &Run{Store: s, Task: task, Calls: calls}, err
}

// WithStatus lists the calls that have this status now.
func (r *Run) WithStatus(status string) []*ToolCall {
	return slices.DeleteFunc(slices.Clone(r.Calls), func(c *ToolCall) bool { return c.Status() != status })
}

// Call returns the call with this id if it has this status, or else nil.
func (r *Run) Call(id, status string) *ToolCall {
	for _, call := range r.Calls {
		if call.Id == id && call.Status() == status {
			return call
		}
	}
	return nil
}

// saveCalls skips validation, which would refuse the names of files that UploadResult has stored.
func (r *Run) saveCalls() error {
	for _, call := range r.Calls {
		if !call.IsNew() && !call.isChanged() {
			continue
		}
		if err := r.reportIfAsked(call); err != nil {
			return err
		}
		if err := r.app.SaveNoValidate(call.IgnoreUnchangedFields(true)); err != nil {
			return problem.Wrap(err, "save tool call %s", call.Id)
		}
	}
	return nil
}

func (r *Run) saveStatus() error {
	waited, waits := r.Task.Status() == Waiting, len(r.WithStatus(CallPending)) > 0
	r.Task.SetStatus(Running)
	if waits {
		r.Task.SetStatus(Waiting)
		r.Task.SetActive(len(r.WithStatus(CallStarted)) > 0)
	}
	if r.Task.isChanged() {
		if err := r.saveTask(r.Task); err != nil {
			return err
		}
	}
	if waits == waited {
		return nil
	}
	return r.Edit(r.Task.Session(), (*Edit).refreshWaiting)
}

// refreshWaiting marks the chat if any of its tasks waits for a person.
func (e *Edit) refreshWaiting() error {
	waiting, err := records.Exists(e.app,
		`SELECT 1 FROM tasks WHERE session = ? AND status = ? AND `+unfinished, e.Session.Id, Waiting)
	e.Session.SetWaiting(waiting)
	return problem.Wrap(err, "look for the chat's waiting tasks")
}

// closeRun abandons the open calls of a task that is ending, whose message now holds its steps' output.
func (s *Store) closeRun(task *Task) error {
	emptied, err := records.SQL(s.app).Exec(`UPDATE steps SET output = '' WHERE task = ?`, task.Id)
	if err != nil {
		return problem.Wrap(err, "empty the task's steps")
	}
	if n, _ := emptied.RowsAffected(); n == 0 { // SQLite always knows
		return nil
	}
	run, err := s.runOf(task)
	if err != nil {
		return err
	}
	cause := "The reply ended with an error."
	if task.Status() == Cancelled {
		cause = "The reply was stopped."
	}
	for _, call := range run.Calls {
		call.Abandon(cause)
	}
	return run.saveCalls()
}

// deleteRuns deletes the steps and calls whose task or session is among the values.
func (s *Store) deleteRuns(column string, values []string) error {
	if err := s.deleteRows(ToolCalls, column, values); err != nil {
		return err
	}
	return s.deleteRows(steps, column, values)
}
