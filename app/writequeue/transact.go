package writequeue

import (
	"sync"
	"time"

	"github.com/pocketbase/pocketbase/core"
)

// Transact runs fn in a transaction that takes the turn of a user or job. Without a name
// it waits for nobody. If app is a transaction already, fn joins it.
func (q *Queue) Transact(app core.App, name string, fn func(tx core.App) error) error {
	if name == "" || app.IsTransactional() {
		return app.RunInTransaction(fn)
	}
	leave := q.Enter(name)
	began := time.Now()
	endTurn := sync.OnceFunc(func() { leave(time.Since(began)) })
	defer endTurn()
	return app.RunInTransaction(func(tx core.App) error {
		began = time.Now()
		// The turn ends ahead of the hooks that follow the commit, since they may write again.
		tx.TxInfo().OnComplete(func(error) error {
			endTurn()
			return nil
		})
		return fn(tx)
	})
}
