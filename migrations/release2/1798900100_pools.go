package release2

import (
	"fmt"

	"github.com/pocketbase/pocketbase/core"
	"github.com/pocketbase/pocketbase/migrations"
)

func init() {
	migrations.Register(func(app core.App) error {
		providers, err := app.FindCollectionByNameOrId("providers")
		if err != nil {
			return fmt.Errorf("find providers: %w", err)
		}
		providers.Fields.Add(&core.TextField{Name: "pool", Max: 40})
		// A pool's workers have their own URLs.
		if url, ok := providers.Fields.GetByName("url").(*core.TextField); ok {
			url.Required = false
		}
		if err := app.Save(providers); err != nil {
			return fmt.Errorf("save providers: %w", err)
		}

		tasks, err := app.FindCollectionByNameOrId("tasks")
		if err != nil {
			return fmt.Errorf("find tasks: %w", err)
		}
		tasks.Fields.Add(&core.JSONField{Name: "poolCall", Hidden: true})
		return app.Save(tasks)
	}, nil)
}
