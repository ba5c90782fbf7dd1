package chat

import (
	"errors"
	"fmt"

	"github.com/ncruces/go-sqlite3"
	"github.com/pocketbase/dbx"
	validation "github.com/pocketbase/ozzo-validation/v4"
	"github.com/pocketbase/pocketbase/tools/types"

	"github.com/chatkeep/chatkeep/app/problem"
)

// A task is active from its first call to the model until it ends or the server
// shuts down. So one that is active at a start was at work during a crash.

// CountCrash adds a restart to each task that the last process left active, and returns their ids.
func (s *Store) CountCrash() (ids []string, err error) {
	err = s.app.NonconcurrentDB().NewQuery(`
		UPDATE tasks SET restarts = restarts + 1, active = FALSE
		WHERE active AND ` + unfinished + ` RETURNING id`).
		Column(&ids)
	return ids, problem.Wrap(err, "count the crash")
}

// Suspended is what an unfinished task has to remember through a clean shutdown.
type Suspended struct {
	ID       string
	Attempts int
	// Usage is JSON.
	Usage string
}

// SuspendTasks notes that tasks were left at a clean shutdown. It announces nothing,
// since nobody is listening any more.
func (s *Store) SuspendTasks(tasks []Suspended) error {
	return s.Transact(func(tx *Store) error {
		for _, t := range tasks {
			err := tx.setTaskColumns(t.ID, dbx.Params{"attempts": t.Attempts, "usage": t.Usage, "active": false})
			if err != nil {
				return err
			}
		}
		return nil
	})
}

// FailTaskWithoutMessage is the last resort for a task whose message the database refuses
// in every form. It passes by validation and hooks, either of which may be the cause.
func (s *Store) FailTaskWithoutMessage(id, reason string) error {
	return s.Transact(func(tx *Store) error {
		task, err := tx.UnfinishedTask(id)
		if err != nil {
			return problem.IgnoreNotFound(err)
		}
		task.SetStatus(Failed)
		if err := tx.reportEnd(task); err != nil {
			return err
		}
		now := types.NowDateTime()
		return tx.setTaskColumns(id, dbx.Params{
			"status": Failed, "error": excerpt(reason, errorLength), "completedAt": now, "updated": now,
		})
	})
}

func (s *Store) setTaskColumns(id string, columns dbx.Params) error {
	match := dbx.And(dbx.HashExp{"id": id}, dbx.NewExp(unfinished))
	if _, err := s.app.NonconcurrentDB().Update(Tasks, columns, match).Execute(); err != nil {
		return fmt.Errorf("update task %s: %w", id, err)
	}
	return nil
}

// IsPermanent reports whether a write failed for what it holds, so that trying again is useless.
func IsPermanent(err error) bool {
	_, breaksFields := errors.AsType[validation.Errors](err)
	_, isInvalid := errors.AsType[*problem.InvalidError](err)
	return breaksFields || isInvalid || errors.Is(err, sqlite3.CONSTRAINT) || errors.Is(err, sqlite3.TOOBIG)
}
