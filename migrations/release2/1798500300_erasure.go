package release2

import (
	"github.com/pocketbase/pocketbase/core"
	"github.com/pocketbase/pocketbase/migrations"
)

// These tables say what is still to be erased, so that the work resumes after a crash.
// A folder that has had users may hold what the first release deleted and did not erase.
const erasureTables = `
	-- One row. deletes counts those whose words may be in the search index. lastDelete is a Unix time.
	CREATE TABLE erasure (needsVacuum BOOLEAN NOT NULL, deletes INTEGER NOT NULL, lastDelete INTEGER NOT NULL);
	INSERT INTO erasure SELECT used, used, used * unixepoch() FROM (SELECT EXISTS (SELECT 1 FROM users) AS used);

	-- A row for each FTS5 table. marked counts the removals that it has only marked.
	CREATE TABLE search_erasure (name TEXT PRIMARY KEY NOT NULL, marked INTEGER NOT NULL, bulk BOOLEAN NOT NULL);
	INSERT INTO search_erasure VALUES ('search', (SELECT deletes FROM erasure), FALSE), ('search_long', 0, FALSE);
	INSERT INTO search (search, rank) VALUES ('usermerge', 2);
	INSERT INTO search_long (search_long, rank) VALUES ('usermerge', 2);

	-- Messages that were deleted on their own, whose files may be left.
	CREATE TABLE file_purges (message TEXT PRIMARY KEY NOT NULL);

	CREATE TRIGGER erasure_of_purged_chat AFTER DELETE ON purges BEGIN
		UPDATE erasure SET deletes = deletes + 1, lastDelete = unixepoch();
	END;
	CREATE TRIGGER erasure_of_deleted_part AFTER DELETE ON search_parts BEGIN
		UPDATE erasure SET deletes = deletes + 1;
		UPDATE search_erasure SET marked = marked + 1 WHERE name = 'search_long';
	END;
	CREATE TRIGGER erasure_of_deleted_message AFTER DELETE ON messages
	WHEN old.session NOT IN (SELECT session FROM purges) BEGIN
		UPDATE erasure SET deletes = deletes + 1, lastDelete = unixepoch();
		INSERT OR IGNORE INTO file_purges SELECT old.id WHERE old.files != '[]';
	END;`

func init() {
	migrations.Register(func(app core.App) error {
		_, err := app.DB().NewQuery(erasureTables).Execute()
		return err
	}, nil)
}
