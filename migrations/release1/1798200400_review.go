package release1

import (
	"fmt"

	"github.com/pocketbase/pocketbase/core"
	"github.com/pocketbase/pocketbase/migrations"
)

// The schema uses only what the stock sqlite3 shell has had since version 3.38.
func init() {
	migrations.Register(func(app core.App) error {
		if err := addReviewIndexes(app); err != nil {
			return err
		}
		_, err := app.DB().NewQuery(searchTables + facetTables).Execute()
		return err
	}, nil)
}

// addReviewIndexes lets lists, counts and walks of a chat's tree read indexes alone.
func addReviewIndexes(app core.App) error {
	for collection, indexes := range map[string][]struct{ name, columns, where string }{
		"sessions": {
			{"owner", "owner, lastActivity, archived, channel", ""},
			{"agent", "agent, lastActivity, archived, channel", ""},
			{"channel", "channel, lastActivity, archived", ""},
			{"activity", "lastActivity, archived, channel", ""},
			{"archived", "lastActivity, channel, archived", "archived = TRUE"},
		},
		"messages": {
			{"tree", "session, parent, id, role, task", ""},
			{"failed", "session, status", "status IN ('failed', 'interrupted')"},
			{"recovered", "session, status, resumedAt", "status = 'completed' AND resumedAt GLOB '?[0-9]*'"},
			{"usage", "session, usage", "usage IS NOT NULL"},
		},
	} {
		c, err := app.FindCollectionByNameOrId(collection)
		if err != nil {
			return err
		}
		for _, index := range indexes {
			c.AddIndex("idx_"+collection+"_"+index.name, false, index.columns, index.where)
		}
		if err := app.Save(c); err != nil {
			return fmt.Errorf("index %s: %w", collection, err)
		}
	}
	return nil
}

// Package search fills these. The FTS5 table keeps its terms, so that an entry
// can be deleted cleanly whatever has become of its message. Its pages are half the
// usual size, because each step back over a common word's entries decodes a whole one.
// Smaller still, they would slow bulk writes.
const searchTables = `
	CREATE VIRTUAL TABLE search USING fts5 (terms, tokenize = 'ascii', columnsize = 0);
	INSERT INTO search (search, rank) VALUES ('pgsz', 2000);
	CREATE TABLE search_entries (
		entry   INTEGER PRIMARY KEY,
		session TEXT NOT NULL,
		message TEXT NOT NULL,
		UNIQUE (session, message)
	);`

// session_facets is an index that SQLite could not make: a row for each of a chat's
// topics, ratings, its sentiment and whether it is resolved, with the columns that
// lists filter by. Triggers keep it, whoever writes.
var facetTables = `
	CREATE TABLE session_facets (
		facet, id, lastActivity, owner, workspace, agent, channel, archived, quick, pinned, rowid,
		verdicts, -- all of the chat's facets but its topics
		PRIMARY KEY (id, facet)
	) WITHOUT ROWID;
	CREATE INDEX idx_session_facets ON session_facets (facet, lastActivity, rowid, archived, channel, agent, verdicts);

	CREATE TRIGGER facets_of_new_session AFTER INSERT ON sessions BEGIN ` + refreshFacets("new.id") + ` END;
	CREATE TRIGGER facets_of_insights AFTER UPDATE OF insights ON sessions WHEN new.insights IS NOT old.insights
	BEGIN ` + refreshFacets("new.id") + ` END;
	CREATE TRIGGER facets_of_new_rating AFTER INSERT ON feedback BEGIN ` + refreshFacets("new.session") + ` END;
	CREATE TRIGGER facets_of_changed_rating AFTER UPDATE ON feedback BEGIN ` + refreshFacets("new.session") + ` END;
	CREATE TRIGGER facets_of_deleted_rating AFTER DELETE ON feedback BEGIN ` + refreshFacets("old.session") + ` END;
	CREATE TRIGGER facets_of_deleted_session AFTER DELETE ON sessions BEGIN
		DELETE FROM session_facets WHERE id = old.id;
	END;
	CREATE TRIGGER facets_of_changed_session
	AFTER UPDATE OF lastActivity, owner, workspace, agent, channel, archived, quick, pinned ON sessions BEGIN
		UPDATE session_facets SET (lastActivity, owner, workspace, agent, channel, archived, quick, pinned) =
			(new.lastActivity, new.owner, new.workspace, new.agent, new.channel, new.archived, new.quick, new.pinned)
		WHERE id = new.id;
	END;`

func refreshFacets(session string) string {
	return fmt.Sprintf(`
		DELETE FROM session_facets WHERE id = %[1]s;
		INSERT INTO session_facets
		SELECT facet, id, lastActivity, owner, workspace, agent, channel, archived, quick, pinned, sessions.rowid,
			group_concat(facet) FILTER (WHERE facet NOT LIKE 'topic:%%') OVER ()
		FROM sessions, (
			SELECT 'rating:' || rating AS facet FROM feedback WHERE session = %[1]s
			UNION
			SELECT lower(CASE
				WHEN path = '$.topics' THEN 'topic:' || atom
				WHEN fullkey = '$.sentiment' THEN 'sentiment:' || atom
				WHEN fullkey = '$.resolved' AND type IN ('true', 'false') THEN 'resolved:' || type
			END)
			FROM json_tree((SELECT insights FROM sessions WHERE id = %[1]s AND json_valid(insights)))
		)
		WHERE id = %[1]s AND facet IS NOT NULL;`, session)
}
