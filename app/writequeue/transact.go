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
	began, worked := time.Now(), time.Duration(0)
	// Committing takes about as long as the work did. Any longer wait was for others who share the commit.
	endTurn := sync.OnceFunc(func() { leave(min(time.Since(began), 2*worked)) })
	defer endTurn()
	return app.RunInTransaction(func(tx core.App) error {
		began = time.Now()
		defer func() { worked = time.Since(began) }()
		// The turn ends ahead of the hooks that follow the commit, since they may write again.
		tx.TxInfo().OnComplete(func(error) error {
			endTurn()
			return nil
		})
		return fn(tx)
	})
}
