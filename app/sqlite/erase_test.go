package sqlite

import (
	"bytes"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/ncruces/go-sqlite3"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// notes makes a database with a table of indexed texts, and returns its path.
func notes(t *testing.T) (string, *sqlite3.Conn) {
	path := filepath.Join(t.TempDir(), "notes #1?.db")
	conn := connect(t, path)
	check(t, conn.Exec(`CREATE TABLE notes (id INTEGER PRIMARY KEY, text); CREATE INDEX texts ON notes (text)`))
	return path, conn
}

func connect(t *testing.T, path string) *sqlite3.Conn {
	conn, err := Connect(path, sqlite3.OPEN_READWRITE|sqlite3.OPEN_CREATE)
	check(t, err)
	t.Cleanup(func() { _ = conn.Close() })
	check(t, conn.Exec(`PRAGMA journal_mode = WAL; PRAGMA synchronous = OFF`))
	return conn
}

func contents(t *testing.T, path string) (all []byte) {
	for _, file := range Files(path) {
		content, err := os.ReadFile(file)
		check(t, err)
		all = append(all, content...)
	}
	return all
}

// With secure_delete alone, this leaves copies of the rows that moved between pages.
func TestDeletedRowsLeaveNoCopies(t *testing.T) {
	path, conn := notes(t)
	random := rand.New(rand.NewPCG(1, 2))
	check(t, conn.Exec(`BEGIN`))
	for range 6000 {
		id, padding := random.IntN(3000), random.IntN(200)
		if random.IntN(50) == 0 {
			padding = 9000 // on overflow pages
		}
		statement := fmt.Sprintf(`REPLACE INTO notes VALUES (%d, 'note%[1]d;%s')`, id, strings.Repeat(".", padding))
		check(t, conn.Exec(statement))
	}
	check(t, conn.Exec(`COMMIT; DELETE FROM notes WHERE id % 3 != 0`))
	check(t, EmptyLog(path))

	found := regexp.MustCompile(`note(\d+);`).FindAllSubmatch(contents(t, path), -1)
	if len(found) < 1000 {
		t.Fatalf("only %d notes are left", len(found))
	}
	for _, note := range found {
		if id, _ := strconv.Atoi(string(note[1])); id%3 != 0 {
			t.Errorf("a copy of note %d is left", id)
		}
	}
	check(t, Check(path))
}

// The reader does as Litestream: it lets go only to checkpoint.
func TestEmptyLogBesideALastingReader(t *testing.T) {
	path, writer := notes(t)
	reader := connect(t, path)
	const hold = `BEGIN; SELECT count(*) FROM notes;`
	check(t, reader.Exec(hold))
	for range 20 {
		check(t, writer.Exec(`INSERT INTO notes (text) VALUES ('kept')`))
	}
	check(t, writer.Exec(`INSERT INTO notes (text) VALUES ('secret'); DELETE FROM notes WHERE text = 'secret'`))
	check(t, EmptyLog(path))

	check(t, reader.Exec(`COMMIT; PRAGMA wal_checkpoint; INSERT INTO notes (text) VALUES ('later');`+hold))
	check(t, writer.Exec(`INSERT INTO notes (text) VALUES ('last')`))
	if !bytes.Contains(contents(t, path), []byte("secret")) {
		t.Fatal("the log has no old frames to cut")
	}
	check(t, EmptyLog(path))
	if bytes.Contains(contents(t, path), []byte("secret")) {
		t.Error("the deleted text is left")
	}

	stmt, _, err := connect(t, path).Prepare(`SELECT count(*) FROM notes`)
	check(t, err)
	defer stmt.Close()
	if stmt.Step(); stmt.ColumnInt(0) != 22 {
		t.Errorf("%d notes are left, want 22 (%v)", stmt.ColumnInt(0), stmt.Err())
	}
}

func TestALockOrAFileThatWillNotOpenIsNotDamage(t *testing.T) {
	path, conn := notes(t)
	check(t, conn.Exec(`PRAGMA locking_mode = EXCLUSIVE; INSERT INTO notes (text) VALUES ('locked')`))
	for _, path := range []string{path, t.TempDir()} {
		if err := Check(path); err == nil || errors.Is(err, ErrDamaged) {
			t.Errorf("the check of %s gives %v", path, err)
		}
	}
}

func TestEmptyLogOfALinkedDatabase(t *testing.T) {
	path, _ := notes(t)
	link := filepath.Join(t.TempDir(), "link.db")
	check(t, os.Symlink(path, link))
	check(t, connect(t, link).Exec(`INSERT INTO notes (text) VALUES ('secret'); DELETE FROM notes`))
	check(t, EmptyLog(link))
	if bytes.Contains(contents(t, path), []byte("secret")) {
		t.Error("the deleted text is left")
	}
}
