package release1

import (
	"github.com/pocketbase/pocketbase/core"
	"github.com/pocketbase/pocketbase/migrations"
)

func init() {
	migrations.Register(func(app core.App) error {
		sessions, err := app.FindCollectionByNameOrId("sessions")
		if err != nil {
			return err
		}
		for _, field := range []core.Field{
			count("revision"), count("summaryRevision"), count("summaryFailures"),
			&core.DateField{Name: "summaryRetryAt"}, text("summaryError", 1000),
		} {
			field.SetHidden(true)
			sessions.Fields.Add(field)
		}
		if err := app.Save(sessions); err != nil {
			return err
		}

		// One row. enabled is NULL until an admin chooses.
		_, err = app.DB().NewQuery(`
			CREATE TABLE insight_settings (enabled BOOLEAN, agent TEXT NOT NULL);
			INSERT INTO insight_settings VALUES (NULL, '')`).Execute()
		return err
	}, nil)
}
