package chat

import (
	"github.com/pocketbase/dbx"

	"github.com/chatkeep/chatkeep/app/problem"
)

// WarningRestored is on a pending call of a task that was unfinished in a restored database.
const WarningRestored = "The server was restored from a backup or a replica during this reply, " +
	"so this call may have run already."

// RunMarker is the database's half of what tells a restart from a restore.
type RunMarker struct {
	// Token is new after every restore.
	Token string
	// Writes counts the transactions that have started a call.
	Writes int64
}

// RunMarker reads the marker.
func (s *Store) RunMarker() (marker RunMarker, err error) {
	err = s.app.DB().NewQuery(`SELECT token, writes FROM run_marker`).One(&marker)
	return marker, problem.Wrap(err, "read the run marker")
}

// CountWrite advances the marker, and returns it.
func (r *Run) CountWrite() (marker RunMarker, err error) {
	err = r.app.DB().NewQuery(`UPDATE run_marker SET writes = writes + 1 RETURNING token, writes`).One(&marker)
	return marker, problem.Wrap(err, "advance the run marker")
}

// NoteRestore starts a new marker. The unfinished tasks may have gone on in ways that this database
// never heard of, so they lose their approvals, and ask before any call that writes.
// Nor do they rejoin a call to a pool, which the journal may know nothing of.
func (s *Store) NoteRestore(token string) error {
	return s.Transact(func(tx *Store) error {
		const mark = `UPDATE tasks SET restored = TRUE, poolCall = NULL WHERE `
		_, err := tx.app.DB().NewQuery(mark + unfinished).Execute()
		if err != nil {
			return problem.Wrap(err, "mark the unfinished tasks")
		}
		var tasks []string
		err = tx.app.DB().NewQuery(`
			SELECT DISTINCT task FROM tool_calls WHERE status IN ('pending', 'approved') AND NOT readOnly
			AND task IN (SELECT id FROM tasks WHERE ` + unfinished + `)`).Column(&tasks)
		if err != nil {
			return problem.Wrap(err, "list the tasks with open calls")
		}
		for _, task := range tasks {
			if err := tx.EditRun(task, (*Run).askAgain); err != nil {
				return err
			}
		}
		_, err = tx.app.DB().Update("run_marker", dbx.Params{"token": token, "writes": 0}, nil).Execute()
		return problem.Wrap(err, "save the run marker")
	})
}

func (r *Run) askAgain() error {
	for _, call := range r.Calls {
		if call.Status() != CallStarted && !call.ReadOnly() {
			call.Ask(WarningRestored)
		}
	}
	return nil
}
