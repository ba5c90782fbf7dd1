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
		driver.Validator
	}
	innerStmt interface {
		driver.Stmt
		driver.StmtExecContext
		driver.StmtQueryContext
	}
)

// conn reuses statements. PocketBase prepares each one anew, and compiling takes
// longer than running most of them.
type conn struct {
	innerConn
	idle map[string]*stmt
	uses uint64
}

// stmt is a compiled statement that is kept between its uses.
type stmt struct {
	innerStmt
	query   string
	lastUse uint64
}

func (c *conn) take(ctx context.Context, query string) (*stmt, error) {
	if kept := c.idle[query]; kept != nil {
		delete(c.idle, query)
		return kept, nil
	}
	prepared, err := c.PrepareContext(ctx, query)
	if err != nil {
		return nil, err
	}
	return &stmt{innerStmt: prepared.(innerStmt), query: query}, nil
}

// keep makes room by dropping the statement that was used longest ago. PocketBase puts random
// names into the queries of rules, and those must not push out the statements of every turn.
func (c *conn) keep(s *stmt) error {
	if c.idle == nil || c.idle[s.query] != nil || !c.IsValid() {
		return s.Close()
	}
	c.uses++
	s.lastUse, c.idle[s.query] = c.uses, s
	if len(c.idle) <= keptStatements {
		return nil
	}
	oldest := s
	for _, kept := range c.idle {
		if kept.lastUse < oldest.lastUse {
			oldest = kept
		}
	}
	delete(c.idle, oldest.query)
	return oldest.Close()
}

func (c *conn) ExecContext(ctx context.Context, query string, args []driver.NamedValue) (driver.Result, error) {
	if len(args) == 0 { // it may be a script of several statements
		return c.innerConn.ExecContext(ctx, query, nil)
	}
	return c.exec(ctx, query, args)
}

func (c *conn) exec(ctx context.Context, query string, args []driver.NamedValue) (driver.Result, error) {
	s, err := c.take(ctx, query)
	if err != nil {
		return nil, err
	}
	result, err := s.ExecContext(ctx, args)
	return result, errors.Join(err, c.keep(s))
}

// run executes one statement that has no parameters.
func (c *conn) run(query string) error {
	_, err := c.exec(context.Background(), query, nil)
	return err
}

func (c *conn) QueryContext(ctx context.Context, query string, args []driver.NamedValue) (driver.Rows, error) {
	result, err := c.query(ctx, query, args)
	if err != nil {
		return nil, err
	}
	return result, nil
}

// query takes the first step at once. That is when SQLite notices a changed
// schema, after which the statement may have other columns.
func (c *conn) query(ctx context.Context, query string, args []driver.NamedValue) (*rows, error) {
	s, err := c.take(ctx, query)
	if err != nil {
		return nil, err
	}
	result, err := s.QueryContext(ctx, args)
	if err != nil {
		return nil, errors.Join(err, c.keep(s))
	}
	r := &rows{RowsColumnScanner: result.(driver.RowsColumnScanner), conn: c, stmt: s, ahead: true}
	r.step()
	if r.failure != nil {
		_ = r.Close() // it would repeat the failure
		return nil, r.failure
	}
	return r, nil
}

func (c *conn) BeginTx(ctx context.Context, opts driver.TxOptions) (driver.Tx, error) {
	if opts.ReadOnly { // the driver would set query_only, after which SQLite compiles every statement again
		return tx{readTx{c}, c}, c.run(`BEGIN DEFERRED`)
	}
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

// readTx gives its reads one snapshot, and takes no lock for writing.
type readTx struct{ conn *conn }

func (t readTx) Commit() error   { return t.conn.run(`COMMIT`) }
func (t readTx) Rollback() error { return t.conn.run(`ROLLBACK`) }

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

// rows reports a failed step as a row that cannot be scanned. The usual way is
// through Rows.Err, which dbx does not check: it would take a disk error for the
// end of the list, and a chat that cannot be read for an empty one.
type rows struct {
	driver.RowsColumnScanner
	conn       *conn
	stmt       *stmt
	afterClose func()

	ahead   bool // the step for the next row has been taken
	ended   bool
	failure error
}

func (r *rows) Close() error {
	if r.afterClose != nil {
		defer r.afterClose()
	}
	return errors.Join(r.RowsColumnScanner.Close(), r.conn.keep(r.stmt))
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
