package chat

import (
	"slices"

	"github.com/pocketbase/dbx"
	"github.com/pocketbase/pocketbase/core"
	"github.com/pocketbase/pocketbase/tools/types"
)

// Tasks' statuses. An assistant message has the status that its task ended with.
const (
	Queued      = "queued"
	Running     = "running"
	Completed   = "completed"
	Failed      = "failed"
	Cancelled   = "cancelled"
	Interrupted = "interrupted"
)

// unfinished is the SQL condition on tasks that their partial indexes serve.
const unfinished = "completedAt = ''"

const errorLength = 2000

// IsUnfinished reports whether a task has yet to end.
func IsUnfinished(task *core.Record) bool { return task.GetDateTime("completedAt").IsZero() }

// UnfinishedTasks lists the tasks that match and have yet to end, oldest first.
func (s *Store) UnfinishedTasks(match Fields) ([]*core.Record, error) {
	// The unary plus keeps SQLite from scanning all tasks in order to avoid a sort.
	return all(s.app.RecordQuery(Tasks).AndWhere(dbx.NewExp(unfinished)).AndWhere(dbx.HashExp(match)).OrderBy("(+rowid)"))
}

// UnfinishedAncestor returns the id of a task that this one has to wait for, or "".
func (s *Store) UnfinishedAncestor(task *core.Record) (string, error) {
	session := task.GetString("session")
	var others []string
	err := s.app.DB().NewQuery("SELECT id FROM tasks WHERE session = {:session} AND " + unfinished).
		Bind(dbx.Params{"session": session}).Column(&others)
	if err != nil || len(others) < 2 {
		return "", err
	}
	ancestors, err := s.ancestors(session, task.GetString("prompt"), -1)
	for _, id := range ancestors {
		if slices.Contains(others, id) {
			return id, nil
		}
	}
	return "", err
}

// UpdateTask sets fields of an unfinished task, or returns ErrNotFound.
func (s *Store) UpdateTask(id string, fields Fields) error {
	return s.Transact(func(tx *Store) error {
		task, err := tx.unfinishedTask(id)
		if err != nil {
			return err
		}
		task.Load(fields)
		return tx.app.Save(task)
	})
}

// Ending is how a task ended.
type Ending struct {
	Status string
	Error  string
	// Attempts is how many times the model was called.
	Attempts int
	// Message holds the remaining fields of the assistant message.
	Message Fields
}

// EndTask ends a task and writes its one assistant message, in one transaction.
// It returns ErrNotFound if the task was deleted or has ended already.
func (s *Store) EndTask(id string, end Ending) error {
	return s.editTask(id, func(e *Edit, task *core.Record) error {
		outcome := Fields{"status": end.Status, "error": excerpt(end.Error, errorLength)}
		message, err := e.messageOf(task)
		if err != nil {
			return err
		}
		message.Load(outcome)
		message.Load(end.Message)
		if err := e.Add(message); err != nil {
			return err
		}

		now := types.NowDateTime()
		e.Session.Set("lastActivity", now)
		e.preview(message)
		task.Load(outcome)
		task.Load(Fields{"attempts": end.Attempts, "completedAt": now})
		return e.app.Save(task)
	})
}

// messageOf returns the unsaved assistant message that a task stands for. It is
// dated like the task, so that it keeps its place among its siblings.
func (s *Store) messageOf(task *core.Record) (*core.Record, error) {
	message, err := s.NewRecord(Messages)
	if err != nil {
		return nil, err
	}
	message.Id = task.Id
	message.Load(Fields{
		"role": RoleAssistant, "task": task.Id, "session": task.Get("session"), "parent": task.Get("prompt"),
		"agent": task.Get("agent"), "model": task.Get("model"), "status": task.Get("status"), "sentAt": task.Get("created"),
	})
	return message, nil
}

func (s *Store) editTask(id string, fn func(e *Edit, task *core.Record) error) error {
	return s.Transact(func(tx *Store) error {
		task, err := tx.unfinishedTask(id)
		if err != nil {
			return err
		}
		return tx.Edit(task.GetString("session"), func(e *Edit) error { return fn(e, task) })
	})
}

func (s *Store) unfinishedTask(id string) (*core.Record, error) {
	task, err := s.find(Tasks, id)
	if err != nil {
		return nil, err
	}
	if !IsUnfinished(task) {
		return nil, ErrNotFound
	}
	return task.IgnoreUnchangedFields(true), nil
}
