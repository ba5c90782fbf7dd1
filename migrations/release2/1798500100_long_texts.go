package release2

import (
	"github.com/pocketbase/pocketbase/core"
	"github.com/pocketbase/pocketbase/migrations"
)

// A long message is indexed in parts, a transaction each. Package search fills these.
// A part whose entry is NULL has lost its message, and waits to be deleted.
const longTextTables = `
	CREATE VIRTUAL TABLE search_long USING fts5 (terms, tokenize = 'ascii', columnsize = 0);
	CREATE TABLE search_parts (
		part  INTEGER PRIMARY KEY,
		entry INTEGER REFERENCES search_entries (entry) ON DELETE SET NULL
	);
	CREATE INDEX idx_search_parts_entry ON search_parts (entry);
	CREATE TABLE search_queue (
		id    INTEGER PRIMARY KEY AUTOINCREMENT,
		entry INTEGER NOT NULL UNIQUE REFERENCES search_entries (entry) ON DELETE CASCADE,
		owner TEXT NOT NULL,
		done  INTEGER NOT NULL DEFAULT 0
	);`

func init() {
	migrations.Register(func(app core.App) error {
		_, err := app.DB().NewQuery(longTextTables).Execute()
		return err
	}, nil)
}
