package sqlite

import (
	"context"
	"database/sql/driver"
	"errors"
	"io"

	ncruces "github.com/ncruces/go-sqlite3/driver"
)

// keptStatements bounds the compiled statements that a connection holds on to.
const keptStatements = 96

// What the ncruces driver implements, and the wrappers below pass on.
type (
	innerConn interface {
		ncruces.Conn
		driver.ExecerContext
		driver.NamedValueChecker
		driver.Validator
	}
	innerStmt interface {
		driver.Stmt
		driver.StmtExecContext
		driver.StmtQueryContext
		driver.NamedValueChecker
	}
)

// conn reuses statements. PocketBase prepares each one anew, and compiling takes
// longer than running most of them.
type conn struct {
	innerConn
	idle map[string]innerStmt
}

func (c *conn) PrepareContext(ctx context.Context, query string) (driver.Stmt, error) {
	if kept := c.idle[query]; kept != nil {
		delete(c.idle, query)
		return &stmt{kept, c, query}, nil
	}
	prepared, err := c.innerConn.PrepareContext(ctx, query)
	if err != nil {
		return nil, err
	}
	return &stmt{prepared.(innerStmt), c, query}, nil
}

func (c *conn) BeginTx(ctx context.Context, opts driver.TxOptions) (driver.Tx, error) {
	begun, err := c.innerConn.BeginTx(ctx, opts)
	return tx{begun, c}, err
}

func (c *conn) Close() (err error) {
	for _, kept := range c.idle {
		err = errors.Join(err, kept.Close())
	}
	c.idle = nil
	return errors.Join(err, c.innerConn.Close())
}

type tx struct {
	driver.Tx
	conn *conn
}

// Rollback has nothing to do after a full disk, when SQLite has rolled back by
// itself. Failing then would hide the cause, since dbx merges the two errors.
func (t tx) Rollback() error {
	if t.conn.IsValid() && t.conn.Raw().GetAutocommit() {
		return nil
	}
	return t.Tx.Rollback()
}

type stmt struct {
	innerStmt
	conn  *conn
	query string
}

func (s *stmt) Close() error {
	idle := s.conn.idle
	if idle == nil || idle[s.query] != nil || !s.conn.IsValid() {
		return s.innerStmt.Close()
	}
	idle[s.query] = s.innerStmt
	if len(idle) > keptStatements {
		for query, evicted := range idle { // one at random
			delete(idle, query)
			return evicted.Close()
		}
	}
	return nil
}

// QueryContext takes the first step at once. That is when SQLite notices a changed
// schema, after which the statement may have other columns.
func (s *stmt) QueryContext(ctx context.Context, args []driver.NamedValue) (driver.Rows, error) {
	result, err := s.innerStmt.QueryContext(ctx, args)
	if err != nil {
		return nil, err
	}
	r := &rows{RowsColumnScanner: result.(driver.RowsColumnScanner), ahead: true}
	r.step()
	if r.failure != nil {
		_ = result.Close() // it would repeat the failure
		return nil, r.failure
	}
	return r, nil
}

// rows reports a failed step as a row that cannot be scanned. The usual way is
// through Rows.Err, which dbx does not check: it would take a disk error for the
// end of the list, and a chat that cannot be read for an empty one.
type rows struct {
	driver.RowsColumnScanner
	ahead   bool // the step for the next row has been taken
	ended   bool
	failure error
}

func (r *rows) step() {
	err := r.RowsColumnScanner.NextRow()
	r.ended = errors.Is(err, io.EOF)
	if !r.ended {
		r.failure = err
	}
}

func (r *rows) NextRow() error {
	if r.failure != nil {
		return r.failure
	}
	if !r.ahead {
		r.step()
	}
	r.ahead = false
	if r.ended {
		return io.EOF
	}
	return nil
}

func (r *rows) ScanColumn(ctx driver.ScanContext, index int, dest any) error {
	if r.failure != nil {
		return r.failure
	}
	return r.RowsColumnScanner.ScanColumn(ctx, index, dest)
}
