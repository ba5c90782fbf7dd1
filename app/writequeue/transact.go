package writequeue

import (
	"sync"
	"time"

	"github.com/pocketbase/pocketbase/core"
)

// shortWrite is the length of a write whose commit its user's next one may share. A longer one keeps
// its turn through the commit, which is much of what others have to wait for.
const shortWrite = 3 * time.Millisecond

// Transact runs fn in a transaction that takes the turn of a user or job. Without a name
// it waits for nobody. If app is a transaction already, fn joins it.
func (q *Queue) Transact(app core.App, name string, fn func(tx core.App) error) error {
	if name == "" || app.IsTransactional() {
		return app.RunInTransaction(fn)
	}
	l := q.enter(name)
	began := time.Now()
	var isCommitting, delaysCommit bool
	endTurn := sync.OnceFunc(func() { q.leave(name, l, time.Since(began), delaysCommit) })
	defer endTurn()
	return app.RunInTransaction(func(tx core.App) error {
		began = time.Now()
		// The turn ends ahead of the hooks that follow the commit, since they may write again.
		tx.TxInfo().OnComplete(func(error) error {
			if isCommitting {
				q.committing.Add(-1)
			}
			endTurn()
			return nil
		})
		err := fn(tx)
		if time.Since(began) >= shortWrite {
			delaysCommit = q.committing.Load() > 0
			return err
		}
		q.committing.Add(1)
		isCommitting = true
		endTurn()
		return err
	})
}
