package release2

import (
	"fmt"

	"github.com/pocketbase/pocketbase/core"
	"github.com/pocketbase/pocketbase/migrations"
)

func init() {
	migrations.Register(func(app core.App) error {
		users, err := app.FindCollectionByNameOrId("users")
		if err != nil {
			return fmt.Errorf("find users: %w", err)
		}
		// Any tag is taken, so that a new language needs no migration.
		users.Fields.Add(&core.TextField{Name: "language", Pattern: `^[a-z]{2,3}(-[A-Za-z0-9]{2,8}){0,2}$`})
		return app.Save(users)
	}, nil)
}
