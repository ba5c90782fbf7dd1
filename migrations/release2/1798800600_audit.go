package release2

import (
	"github.com/pocketbase/pocketbase/core"
	"github.com/pocketbase/pocketbase/migrations"
)

// The audit log is no collection, so no route can change it, a superuser's included. It copies
// names and has no relations, because an entry outlives the people and chats that it names.
const auditTable = `
	CREATE TABLE audit (
		id         INTEGER PRIMARY KEY,
		created    TEXT NOT NULL,
		actor      TEXT NOT NULL,
		actorName  TEXT NOT NULL,
		superuser  BOOLEAN NOT NULL,
		action     TEXT NOT NULL,
		target     TEXT NOT NULL,
		targetName TEXT NOT NULL,
		person     TEXT NOT NULL,
		personName TEXT NOT NULL,
		details    TEXT NOT NULL
	);
	CREATE INDEX idx_audit_actor ON audit (actor);
	CREATE INDEX idx_audit_person ON audit (person);

	CREATE TRIGGER audit_is_never_changed BEFORE UPDATE ON audit BEGIN
		SELECT RAISE(ABORT, 'the audit log is append-only');
	END;
	CREATE TRIGGER audit_is_never_deleted BEFORE DELETE ON audit BEGIN
		SELECT RAISE(ABORT, 'the audit log is append-only');
	END;`

func init() {
	migrations.Register(func(app core.App) error {
		_, err := app.DB().NewQuery(auditTable).Execute()
		return err
	}, nil)
}
