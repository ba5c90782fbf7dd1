package release2

import (
	"github.com/pocketbase/pocketbase/core"
	"github.com/pocketbase/pocketbase/migrations"
)

// Deleting an agent empties a bot's relation to it, which alone would mean the default agent.
func init() {
	migrations.Register(func(app core.App) error {
		bots, err := app.FindCollectionByNameOrId("bots")
		if err != nil {
			return err
		}
		bots.Fields.Add(&core.BoolField{Name: "agentDeleted"})
		return app.Save(bots)
	}, nil)
}
