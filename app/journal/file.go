package journal

import (
	"errors"

	"github.com/ncruces/go-sqlite3"

	"github.com/chatkeep/chatkeep/app/sqlite"
)

// Rows are only appended, by rowid and with no index, which is ten times as
// fast as keying them by task. The writer remembers which rows are whose.
// A reply's part is the number of steps that it had finished before the row.
const schema = `
	PRAGMA journal_mode = WAL;
	PRAGMA journal_size_limit = 8388608;
	PRAGMA cache_size = -500;
	CREATE TABLE IF NOT EXISTS entries (
		id   INTEGER PRIMARY KEY,
		task TEXT NOT NULL,
		part INTEGER NOT NULL DEFAULT 0,
		kind INTEGER NOT NULL,
		data TEXT NOT NULL
	)`

// Kinds of row. The numbers are stored.
const (
	textRow      = 1
	reasoningRow = 2
	seamRow      = 3
)

type row struct {
	id   int64
	task string
	part int
	kind int
	data string
}

// file is the journal's SQLite connection.
type file struct {
	conn                                *sqlite3.Conn
	begin, commit, insertRow, deleteRow *sqlite3.Stmt
}

func openFile(path string, sync bool) (*file, error) {
	conn, err := sqlite.Connect(path, sqlite3.OPEN_READWRITE|sqlite3.OPEN_CREATE)
	if err != nil {
		return nil, err
	}
	err = conn.Exec(schema + ";" + sqlite.Synchronous(sync))
	prepare := func(sql string) (stmt *sqlite3.Stmt) {
		if err == nil {
			stmt, _, err = conn.Prepare(sql)
		}
		return stmt
	}
	f := &file{
		conn:      conn,
		begin:     prepare(`BEGIN IMMEDIATE`),
		commit:    prepare(`COMMIT`),
		insertRow: prepare(`INSERT INTO entries (task, part, kind, data) VALUES (?, ?, ?, ?)`),
		deleteRow: prepare(`DELETE FROM entries WHERE id = ?`),
	}
	if err != nil {
		return nil, errors.Join(err, f.close())
	}
	return f, nil
}

func (f *file) scan(visit func(row)) error {
	stmt, _, err := f.conn.Prepare(`SELECT id, task, part, kind, data FROM entries ORDER BY id`)
	if err != nil {
		return err
	}
	for stmt.Step() {
		visit(row{stmt.ColumnInt64(0), stmt.ColumnText(1), stmt.ColumnInt(2), stmt.ColumnInt(3), stmt.ColumnText(4)})
	}
	return errors.Join(stmt.Err(), stmt.Close())
}

// insert commits rows, all or none, and fills in their ids.
func (f *file) insert(rows []row) error {
	return f.transact(len(rows), func(i int) error {
		r, stmt := &rows[i], f.insertRow
		err := errors.Join(
			stmt.BindText(1, r.task), stmt.BindInt(2, r.part), stmt.BindInt(3, r.kind), stmt.BindText(4, r.data))
		if err != nil {
			return err
		}
		err = stmt.Exec()
		r.id = f.conn.LastInsertRowID()
		return err
	})
}

func (f *file) delete(ids []int64) error {
	return f.transact(len(ids), func(i int) error {
		if err := f.deleteRow.BindInt64(1, ids[i]); err != nil {
			return err
		}
		return f.deleteRow.Exec()
	})
}

// transact runs step for 0 to steps-1 in one transaction.
func (f *file) transact(steps int, step func(i int) error) error {
	if steps == 0 {
		return nil
	}
	err := f.tryTransaction(steps, step)
	// SQLite rolls back by itself after some errors, a full disk among them.
	if err != nil && !f.conn.GetAutocommit() {
		err = errors.Join(err, f.conn.Exec(`ROLLBACK`))
	}
	return err
}

// tryTransaction stops at the first error, and leaves the rollback to its caller.
func (f *file) tryTransaction(steps int, step func(i int) error) error {
	if err := f.begin.Exec(); err != nil {
		return err
	}
	for i := range steps {
		if err := step(i); err != nil {
			return err
		}
	}
	return f.commit.Exec()
}

func (f *file) close() error {
	return errors.Join(f.begin.Close(), f.commit.Close(), f.insertRow.Close(), f.deleteRow.Close(), f.conn.Close())
}
