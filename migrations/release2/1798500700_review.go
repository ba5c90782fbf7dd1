package release2

import (
	"fmt"
	"strings"
	"unicode"

	"github.com/pocketbase/dbx"
	"github.com/pocketbase/pocketbase/core"
	"github.com/pocketbase/pocketbase/migrations"
	"github.com/pocketbase/pocketbase/tools/types"
)

func init() {
	migrations.Register(func(app core.App) error {
		if err := indexRepliesByDate(app); err != nil {
			return fmt.Errorf("index replies by date: %w", err)
		}
		if err := createCaseFolds(app.DB()); err != nil {
			return fmt.Errorf("create the table of case folds: %w", err)
		}
		if err := foldTopicFacets(app.DB()); err != nil {
			return fmt.Errorf("fold the case of topics: %w", err)
		}
		return nil
	}, nil)
}

// indexRepliesByDate lets the overview sum a period's tokens from an index alone.
func indexRepliesByDate(app core.App) error {
	messages, err := app.FindCollectionByNameOrId("messages")
	if err != nil {
		return err
	}
	messages.RemoveIndex("idx_messages_usage")
	messages.AddIndex("idx_messages_replies", false, "sentAt, session, agent, usage, role", "role = 'assistant'")
	return app.Save(messages)
}

// createCaseFolds lists each letter that chat.FoldTopic changes. SQLite's lower()
// knows only ASCII, and a function of ours would keep the stock shell from writing.
func createCaseFolds(db dbx.Builder) error {
	folds := types.JSONMap[string]{"ß": "ss", "ẞ": "ss"}
	for _, letters := range unicode.CaseRanges {
		for letter := rune(letters.Lo); letter <= rune(letters.Hi); letter++ {
			folded := unicode.ToLower(unicode.ToUpper(letter))
			if folded != letter && folded != 'ß' {
				folds[string(letter)] = string(folded)
			}
		}
	}
	create := db.NewQuery(`CREATE TABLE case_folds (letter TEXT PRIMARY KEY, folded TEXT NOT NULL) WITHOUT ROWID`)
	_, err := create.Execute()
	if err != nil {
		return err
	}
	fill := db.NewQuery(`INSERT INTO case_folds SELECT key, value FROM json_each({:folds})`)
	_, err = fill.Bind(dbx.Params{"folds": folds}).Execute()
	return err
}

// foldTopicFacets replaces the triggers that write session_facets, and has them
// write again the rows of chats whose topics lower() could not fold.
func foldTopicFacets(db dbx.Builder) error {
	// A new chat seldom has any, and looking for them costs more than storing it.
	const hasFacets = "json_valid(new.insights) OR EXISTS (SELECT 1 FROM feedback WHERE session = new.id)"
	var script strings.Builder
	for _, trigger := range []struct{ name, event, session string }{
		{"facets_of_new_session", "INSERT ON sessions WHEN " + hasFacets, "new.id"},
		{"facets_of_insights", "UPDATE OF insights ON sessions WHEN new.insights IS NOT old.insights", "new.id"},
		{"facets_of_new_rating", "INSERT ON feedback", "new.session"},
		{"facets_of_changed_rating", "UPDATE ON feedback", "new.session"},
		{"facets_of_deleted_rating", "DELETE ON feedback", "old.session"},
	} {
		body := fmt.Sprintf(writeFoldedFacets, trigger.session)
		fmt.Fprintf(&script, "DROP TRIGGER %s;", trigger.name)
		fmt.Fprintf(&script, "CREATE TRIGGER %s AFTER %s BEGIN %s END;", trigger.name, trigger.event, body)
	}
	script.WriteString(`
		CREATE TABLE refolded (session);
		CREATE TRIGGER refold AFTER INSERT ON refolded BEGIN ` + fmt.Sprintf(writeFoldedFacets, "new.session") + ` END;
		INSERT INTO refolded SELECT DISTINCT id FROM session_facets WHERE facet GLOB '*[^ -~]*' OR length(facet) > 200;
		DROP TABLE refolded;`)
	_, err := db.NewQuery(script.String()).Execute()
	return err
}

// writeFoldedFacets is a trigger's body, for the session whose id fills the blank.
// It folds a letter at a time, so a topic is cut to 200 of them.
const writeFoldedFacets = `
	DELETE FROM session_facets WHERE id = %[1]s;
	INSERT INTO session_facets
	SELECT facet, id, lastActivity, owner, workspace, agent, channel, archived, quick, pinned, sessions.rowid,
		group_concat(facet) FILTER (WHERE facet NOT LIKE 'topic:%%') OVER ()
	FROM sessions, (
		SELECT 'rating:' || rating AS facet FROM feedback WHERE session = %[1]s
		UNION
		SELECT CASE
			WHEN path = '$.topics' THEN 'topic:' || (
				WITH RECURSIVE folding (done, rest) AS (
					SELECT '', substr(atom, 1, 200)
					UNION ALL
					SELECT done || coalesce(folded, substr(rest, 1, 1)), substr(rest, 2)
					FROM folding LEFT JOIN case_folds ON letter = substr(rest, 1, 1) WHERE rest != ''
				)
				SELECT done FROM folding WHERE rest = ''
			)
			WHEN fullkey = '$.sentiment' THEN 'sentiment:' || lower(atom)
			WHEN fullkey = '$.resolved' AND type IN ('true', 'false') THEN 'resolved:' || type
		END
		FROM json_tree((SELECT insights FROM sessions WHERE id = %[1]s AND json_valid(insights)))
	)
	WHERE id = %[1]s AND facet IS NOT NULL;`
