package webui

import (
	"errors"
	"path/filepath"
	"testing"

	"github.com/ncruces/go-sqlite3"
)

// Each transaction changes every row, and checkpoints are frequent, so a copy that mixes two moments shows it.
func TestACopyOfABusyDatabaseIsWholeOrRefused(t *testing.T) {
	live := filepath.Join(t.TempDir(), databaseName)
	writer, err := sqlite3.Open(live)
	if err != nil {
		t.Fatal(err)
	}
	defer writer.Close()
	err = writer.Exec(`
		PRAGMA journal_mode = WAL; PRAGMA synchronous = OFF; PRAGMA wal_autocheckpoint = 300;
		CREATE TABLE pages (version, filler);
		WITH RECURSIVE n(i) AS (VALUES (1) UNION ALL SELECT i + 1 FROM n WHERE i < 50)
		INSERT INTO pages SELECT 0, zeroblob(3000) FROM n`)
	if err != nil {
		t.Fatal(err)
	}
	written := make(chan error, 1)
	go func() {
		var err error
		for range 1000 {
			err = errors.Join(err, writer.Exec(`UPDATE pages SET version = version + 1`))
		}
		written <- err
	}()

	for writing := true; writing; {
		writing = len(written) == 0
		copied := filepath.Join(t.TempDir(), databaseName)
		err := copyOnce(t.Context(), live, copied)
		if errors.Is(err, errKeepsChanging) && writing {
			continue
		}
		if err == nil {
			err = checkOneVersion(copied)
		}
		if err != nil {
			t.Error(err)
		}
	}
	if err := <-written; err != nil {
		t.Fatal(err)
	}
}

func checkOneVersion(database string) error {
	conn, err := sqlite3.Open(database)
	if err != nil {
		return err
	}
	return errors.Join(conn.Exec(`
		CREATE TEMP TABLE seen (versions CHECK (versions = 1), pages CHECK (pages = 50));
		INSERT INTO seen SELECT count(DISTINCT version), count(*) FROM pages`), conn.Close())
}
