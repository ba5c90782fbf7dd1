package sqlite

import (
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/ncruces/go-sqlite3"
)

// ErrDamaged says that a file's contents are wrong. A full disk, a lock and a
// missing permission are other errors.
var ErrDamaged = errors.New("the database is damaged")

// Check reads every page of a database, if there is one.
func Check(path string) error {
	if _, err := os.Stat(path); errors.Is(err, os.ErrNotExist) {
		return nil
	}
	result, err := quickCheck(path)
	switch {
	case errors.Is(err, sqlite3.CORRUPT), errors.Is(err, sqlite3.NOTADB),
		errors.Is(err, sqlite3.ERROR) && strings.Contains(err.Error(), "unsupported file format"):
		return fmt.Errorf("%w: %w", ErrDamaged, err)
	case err != nil:
		return err
	case result != "ok":
		return fmt.Errorf("%w: %s", ErrDamaged, result)
	}
	return nil
}

func quickCheck(path string) (result string, err error) {
	conn, err := Connect(path, sqlite3.OPEN_READWRITE)
	if err != nil {
		return "", err
	}
	defer func() { err = errors.Join(err, conn.Close()) }()
	stmt, _, err := conn.Prepare(`PRAGMA quick_check(1)`)
	if err != nil {
		return "", err
	}
	if stmt.Step() {
		result = stmt.ColumnText(0)
	}
	return result, stmt.Close() // which repeats the error of a failed step
}

// Files lists a database's own file and those that SQLite keeps beside it.
func Files(path string) []string { return []string{path, path + "-wal", path + "-shm"} }

// Rename moves a closed database, and replaces any at its new place. The log goes
// first: should a crash leave it behind, it would not fit a new database.
func Rename(from, to string) error {
	for _, suffix := range []string{"-shm", "-wal", ""} {
		err := os.Rename(from+suffix, to+suffix)
		if errors.Is(err, os.ErrNotExist) {
			err = os.RemoveAll(to + suffix)
		}
		if err != nil {
			return err
		}
	}
	return nil
}
