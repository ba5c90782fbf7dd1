package chat

import (
	"errors"
	"slices"

	"github.com/pocketbase/dbx"
	"github.com/pocketbase/pocketbase/tools/filesystem"
	"github.com/pocketbase/pocketbase/tools/types"

	"github.com/chatkeep/chatkeep/app/problem"
	"github.com/chatkeep/chatkeep/app/records"
	"github.com/chatkeep/chatkeep/app/usage"
)

// Tasks' statuses. An assistant message has the status that its task ended with.
const (
	Queued      = "queued"
	Running     = "running"
	Waiting     = "waiting" // for a person to decide on a tool call
	Completed   = "completed"
	Failed      = "failed"
	Cancelled   = "cancelled"
	Interrupted = "interrupted"
)

// unfinished is the SQL condition on tasks that their partial indexes serve.
const unfinished = "completedAt = ''"

const errorLength = 2000

// UnfinishedTasks lists the tasks that match and have yet to end, oldest first.
func (s *Store) UnfinishedTasks(match dbx.Expression) ([]*Task, error) {
	// The unary plus keeps SQLite from scanning all tasks in order to avoid a sort.
	return records.All[Task](s.app, dbx.And(dbx.NewExp(unfinished), match), "(+rowid)")
}

// QueuedTasks lists a chat's tasks that have yet to begin, oldest first.
func (s *Store) QueuedTasks(session string) ([]*Task, error) {
	// Most chats have none, which this finds out without the query builder.
	if ids, err := s.unfinishedIn(session); len(ids) == 0 {
		return nil, err
	}
	return s.UnfinishedTasks(dbx.HashExp{"session": session, "status": Queued})
}

func (s *Store) unfinishedIn(session string) ([]string, error) {
	ids, err := records.Strings(s.app, `SELECT id FROM tasks WHERE session = ? AND `+unfinished, session)
	return ids, problem.Wrap(err, "list the chat's unfinished tasks")
}

// TasksWithWork lists the unfinished tasks, oldest first, but for those that only wait for a person.
func (s *Store) TasksWithWork() ([]*Task, error) {
	return records.All[Task](s.app, dbx.NewExp(unfinished+` AND (status != 'waiting' OR EXISTS (
		SELECT 1 FROM tool_calls WHERE task = tasks.id AND status IN ('approved', 'started')))`), "(+rowid)")
}

// CountWaiting counts the tasks that wait for a person.
func (s *Store) CountWaiting() (int64, error) {
	n, err := s.app.CountRecords(Tasks, dbx.NewExp(unfinished), dbx.HashExp{"status": Waiting})
	return n, problem.Wrap(err, "count the waiting tasks")
}

// UnfinishedAncestor returns the id of a task that this one has to wait for, or "".
func (s *Store) UnfinishedAncestor(task *Task) (string, error) {
	session := task.Session()
	others, err := s.unfinishedIn(session)
	if err != nil || len(others) < 2 {
		return "", err
	}
	ancestors, err := s.ancestors(session, task.Prompt(), -1)
	for _, id := range ancestors {
		if slices.Contains(others, id) {
			return id, nil
		}
	}
	return "", err
}

// UpdateTask has change set fields of an unfinished task, or returns problem.ErrNotFound.
func (s *Store) UpdateTask(id string, change func(*Task)) error {
	return s.Transact(func(tx *Store) error {
		task, err := tx.UnfinishedTask(id)
		if err != nil {
			return err
		}
		change(task)
		return tx.saveTask(task)
	})
}

// Ending is how a task ended.
type Ending struct {
	Status string
	Error  string
	// Attempts is how many times the model was called.
	Attempts int
	// Files become the message's attachments.
	Files []*filesystem.File
	// Pieces are kept with the task.
	Pieces string
	// Fill sets the remaining fields of the assistant message.
	Fill func(*Message)
	// Meter, if set, has the end of its last call saved in the same transaction.
	Meter *usage.Meter
}

// EndTask ends a task and writes its one assistant message, in one transaction.
// It returns problem.ErrNotFound if the task was deleted or has ended already.
func (s *Store) EndTask(id string, end Ending) error {
	message, err := s.NewMessage()
	if err != nil {
		return err
	}
	message.Id = id
	noteFileNames(message, end.Files)
	discardUnused, err := s.Upload(message, end.Files)
	if err != nil {
		return err
	}
	defer discardUnused()

	return s.Transact(func(tx *Store) error {
		task, err := tx.UnfinishedTask(id)
		if err != nil {
			return err
		}
		task.SetStatus(end.Status)
		task.SetFailure(excerpt(end.Error, errorLength))
		task.SetAttempts(end.Attempts)
		task.setPieces(end.Pieces)
		task.SetCompletedAt(types.NowDateTime())
		message.standFor(task)
		end.Fill(message)
		task.SetSources(nil) // the message has them now
		task.SetLeftOut(nil)
		task.SetPoolCall(nil)
		if err := tx.closeRun(task); err != nil {
			return err
		}
		if err := errors.Join(tx.reportEnd(task), end.Meter.SaveEnd(tx.app)); err != nil {
			return err
		}

		return tx.Edit(task.Session(), func(e *Edit) error {
			if err := e.Add(message); err != nil {
				return err
			}
			e.Session.SetLastActivity(task.CompletedAt())
			e.preview(message)
			if err := e.saveTask(task); err != nil || !e.Session.Waiting() {
				return err
			}
			return e.refreshWaiting()
		})
	})
}

// standFor makes an unsaved message a task's assistant message. It is dated like
// the task, so that it keeps its place among its siblings.
func (m *Message) standFor(task *Task) {
	m.Id = task.Id
	m.SetRole(RoleAssistant)
	m.SetTask(task.Id)
	m.SetSession(task.Session())
	m.SetParent(task.Prompt())
	m.SetAgent(task.Agent())
	m.SetModel(task.Model())
	m.SetStatus(task.Status())
	m.SetFailure(task.Failure())
	m.SetSentAt(task.Created())
	m.SetSources(task.Sources())
	m.SetLeftOut(types.JSONRaw(task.LeftOut()))
}

// UnfinishedTask returns problem.ErrNotFound for a task that has ended. It checks no access.
func (s *Store) UnfinishedTask(id string) (*Task, error) {
	task, err := records.ByID[Task](s.app, id)
	if err != nil {
		return nil, err
	}
	if !task.IsUnfinished() {
		return nil, problem.ErrNotFound
	}
	return task, nil
}
