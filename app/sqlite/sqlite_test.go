package sqlite

import (
	"database/sql"
	"fmt"
	"path/filepath"
	"testing"

	"github.com/pocketbase/dbx"
)

func open(t *testing.T, path string) *dbx.DB {
	db, err := Open(path, false)
	if err != nil {
		t.Fatal(err)
	}
	db.DB().SetMaxOpenConns(1)
	t.Cleanup(func() {
		if err := db.Close(); err != nil {
			t.Error(err)
		}
	})
	return db
}

func exec(t *testing.T, db *dbx.DB, statements string) {
	if _, err := db.NewQuery(statements).Execute(); err != nil {
		t.Fatal(err)
	}
}

func TestAListThatFailsHalfWayIsAnError(t *testing.T) {
	db := open(t, filepath.Join(t.TempDir(), "a #1?.db"))
	exec(t, db, `CREATE TABLE t (doc); INSERT INTO t VALUES ('1'), ('2'), ('broken')`)
	for _, from := range []int{1, 3, 1} {
		var docs []string
		query := db.NewQuery(`SELECT json(doc) FROM t WHERE rowid >= {:from}`).Bind(dbx.Params{"from": from})
		if err := query.Column(&docs); err == nil {
			t.Errorf("from row %d: got %v and no error", from, docs)
		}
	}
}

func TestAReusedStatementFollowsTheSchema(t *testing.T) {
	path := filepath.Join(t.TempDir(), "test.db")
	reader, writer := open(t, path), open(t, path)
	exec(t, writer, `CREATE TABLE t (a, b); INSERT INTO t VALUES ('a', 'b')`)
	for range 2 {
		row := dbx.NullStringMap{}
		if err := reader.NewQuery(`SELECT * FROM t`).One(&row); err != nil || row["b"].String != "b" {
			t.Fatalf("%v, error %v", row, err)
		}
		exec(t, writer, `ALTER TABLE t DROP COLUMN a; ALTER TABLE t ADD COLUMN a`)
	}
}

func TestAReadOnlyTransactionHasOneSnapshotAndLetsOthersWrite(t *testing.T) {
	path := filepath.Join(t.TempDir(), "test.db")
	reader, writer := open(t, path), open(t, path)
	exec(t, writer, `CREATE TABLE t (a)`)
	for want := range 2 {
		err := reader.TransactionalContext(t.Context(), &sql.TxOptions{ReadOnly: true}, func(tx *dbx.Tx) error {
			var before, after int
			if err := tx.NewQuery(`SELECT count(*) FROM t`).Row(&before); err != nil {
				return err
			}
			exec(t, writer, `INSERT INTO t VALUES (1)`)
			err := tx.NewQuery(`SELECT count(*) FROM t`).Row(&after)
			if before != want || after != want {
				t.Errorf("it counts %d rows and then %d, want %d", before, after, want)
			}
			return err
		})
		if err != nil {
			t.Fatal(err)
		}
	}
}

func TestMoreStatementsThanAreKept(t *testing.T) {
	db := open(t, filepath.Join(t.TempDir(), "test.db"))
	for i := range 4 * keptStatements {
		var got int
		err := db.NewQuery(fmt.Sprint("SELECT ", i%(2*keptStatements))).Row(&got)
		if err != nil || got != i%(2*keptStatements) {
			t.Fatalf("statement %d gave %d, error %v", i, got, err)
		}
	}
}
