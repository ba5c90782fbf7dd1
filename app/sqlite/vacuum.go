package sqlite

import (
	"errors"
	"os"
	"path/filepath"

	"github.com/ncruces/go-sqlite3"
)

// Vacuum writes a database afresh in one transaction, which drops whatever was
// deleted without secure_delete. It takes free space of twice the database's size.
// Rows keep their rowids in every table that has a primary key or an index.
func Vacuum(path string) (err error) {
	// The working copy is as large as the data, so it belongs neither in memory nor in /tmp.
	const variable = "SQLITE_TMPDIR"
	if os.Getenv(variable) == "" {
		if err := os.Setenv(variable, filepath.Dir(path)); err != nil {
			return err
		}
		defer func() { err = errors.Join(err, os.Unsetenv(variable)) }()
	}
	conn, err := Connect(path, sqlite3.OPEN_READWRITE)
	if err != nil {
		return err
	}
	err = conn.Exec(`PRAGMA temp_store = FILE; VACUUM`)
	// Also after a failure, which may have filled the disk with the log.
	return errors.Join(err, conn.Close(), EmptyLog(path))
}
