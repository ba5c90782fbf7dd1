package sqlite

import (
	"context"
	"database/sql/driver"
	"errors"
	"fmt"
	"sync/atomic"
	"time"

	"github.com/pocketbase/dbx"
)

// maxGroupAge is how long a transaction's commit is put off for others to join it. One that is
// not waiting already is never waited for, so a server with little to do commits at once.
const maxGroupAge = 35 * time.Millisecond

var errRolledBack = errors.New("SQLite has rolled the transaction back")

// ShareCommits makes a database from Open into the one writer, whose transactions share commits.
// They still run one at a time and fail one by one, and Commit still returns only once its
// changes are committed. But those that wait for the writer together cost one sync of the disk.
func ShareCommits(db *dbx.DB) {
	pool := db.DB()
	c := pool.Driver().(*connector)
	c.writer.Store(&writer{open: c.open, turn: make(chan struct{}, 1)})
	pool.SetMaxIdleConns(0) // closes the connection that was opened before
	pool.SetMaxIdleConns(16)
	pool.SetMaxOpenConns(0)
}

// writer is a connection that its handles use in turn.
type writer struct {
	open func(context.Context) (*conn, error)
	// turn holds a value while a handle has its turn. Those who wait are served in their order.
	turn chan struct{}
	// beginning counts the transactions that wait for a turn. None gives up, so a group can be left to them.
	beginning atomic.Int32
	handles   atomic.Int32

	// These belong to whoever has the turn.
	conn  *conn
	group *group // nil unless SQLite's transaction is open
}

// group is one transaction of SQLite's. Each member after the first is a savepoint in it.
type group struct {
	began time.Time
	// members counts those who have ended, and wait for the commit.
	members int
	// lastFailure is that of the latest statement to fail, and the cause if SQLite rolls back by itself.
	lastFailure error

	done chan struct{}
	err  error
}

func (w *writer) endTurn() { <-w.turn }

// connect opens the connection if there is none, or none that works.
func (w *writer) connect(ctx context.Context) (err error) {
	if w.conn != nil && w.conn.IsValid() {
		return nil
	}
	_ = w.disconnect() // it is broken
	w.conn, err = w.open(ctx)
	return err
}

func (w *writer) disconnect() error {
	closing := w.conn
	w.conn = nil
	if closing == nil {
		return nil
	}
	return closing.Close()
}

// takeTurnAlone is for a statement outside a transaction. It commits the open group first,
// since some statements, such as VACUUM, cannot be part of one.
func (w *writer) takeTurnAlone(ctx context.Context) error {
	select {
	case w.turn <- struct{}{}:
	case <-ctx.Done():
		return ctx.Err()
	}
	err := driver.ErrBadConn // stands after a panic
	defer func() {
		if err != nil {
			w.endTurn()
		}
	}()
	w.commit()
	err = w.connect(ctx)
	return err
}

// begin takes a turn that lasts until end.
func (w *writer) begin(ctx context.Context) error {
	w.beginning.Add(1)
	w.turn <- struct{}{}
	w.beginning.Add(-1)

	err := driver.ErrBadConn // stands if join panics
	defer func() {
		if err != nil {
			defer w.endTurn()
			w.commit()
		}
	}()
	err = w.join(ctx)
	return err
}

func (w *writer) join(ctx context.Context) error {
	if w.group != nil {
		return w.conn.run(`SAVEPOINT member`)
	}
	if err := w.connect(ctx); err != nil {
		return err
	}
	// A transaction that read before it locked would fail at once if a command wrote meanwhile.
	if err := w.conn.run(`BEGIN IMMEDIATE`); err != nil {
		return err
	}
	w.group = &group{began: time.Now(), done: make(chan struct{})}
	return nil
}

// end keeps or undoes a member's changes, and returns once its group has ended. A member that
// is undone waits too, since its reason may be a change that is not yet committed.
func (w *writer) end(keep bool) error {
	g := w.group
	func() {
		defer w.endTurn()
		err := w.leave(keep)
		g.members++
		switch {
		case err != nil || (!keep && g.members == 1):
			w.rollBack(err)
		case w.beginning.Load() == 0 || time.Since(g.began) > maxGroupAge:
			w.commit()
		}
	}()
	<-g.done
	return g.err
}

func (w *writer) leave(keep bool) error {
	if err := w.lost(); err != nil || w.group.members == 0 {
		return err
	}
	if !keep {
		if err := w.conn.run(`ROLLBACK TO member`); err != nil {
			return err
		}
	}
	return w.conn.run(`RELEASE member`)
}

// lost says why the group's transaction is gone, if it is. SQLite rolls back by itself after
// some errors, a full disk among them.
func (w *writer) lost() error {
	switch {
	case w.conn.IsValid() && !w.conn.Raw().GetAutocommit():
		return nil
	case w.group.lastFailure != nil:
		return fmt.Errorf("%w: %w", errRolledBack, w.group.lastFailure)
	default:
		return errRolledBack
	}
}

// commit ends the open group, if there is one.
func (w *writer) commit() {
	if w.group == nil {
		return
	}
	err := driver.ErrBadConn // stands if the commit panics
	defer func() { w.rollBack(err) }()
	if err = w.lost(); err == nil {
		err = w.conn.run(`COMMIT`)
	}
}

// rollBack undoes whatever is not committed, and gives the group's members their result.
func (w *writer) rollBack(result error) {
	if w.lost() == nil && w.conn.run(`ROLLBACK`) != nil {
		_ = w.disconnect() // which rolls back too
	}
	w.group.err = result
	close(w.group.done)
	w.group = nil
}
