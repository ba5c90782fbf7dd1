package release2

import (
	"fmt"

	"github.com/pocketbase/pocketbase/core"
	"github.com/pocketbase/pocketbase/migrations"
)

const responsesTable = `
	-- A response of /v1/responses. A task has one, and one more for each round of approvals.
	CREATE TABLE responses (
		id TEXT PRIMARY KEY NOT NULL, task TEXT NOT NULL, round INTEGER NOT NULL, created INTEGER NOT NULL,
		request TEXT NOT NULL, pause TEXT NOT NULL DEFAULT 'null',
		UNIQUE (task, round));
	CREATE TRIGGER responses_of_deleted_task AFTER DELETE ON tasks BEGIN
		DELETE FROM responses WHERE task = old.id;
	END;`

// The Responses API keeps its responses, and how the text of each was cut into events.
func init() {
	migrations.Register(func(app core.App) error {
		tasks, err := app.FindCollectionByNameOrId("tasks")
		if err != nil {
			return fmt.Errorf("find tasks: %w", err)
		}
		tasks.Fields.Add(&core.TextField{Name: "pieces", Max: 16 << 20, Hidden: true})
		if err := app.Save(tasks); err != nil {
			return fmt.Errorf("save tasks: %w", err)
		}
		_, err = app.DB().NewQuery(responsesTable).Execute()
		return err
	}, nil)
}
