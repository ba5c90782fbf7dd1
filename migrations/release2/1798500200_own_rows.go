package release2

import (
	"fmt"

	"github.com/pocketbase/pocketbase/core"
	"github.com/pocketbase/pocketbase/migrations"
)

// These let a member's list read their own rows alone. The unique indexes on the
// same columns are partial, so SQLite does not use them for the rules.
func init() {
	migrations.Register(func(app core.App) error {
		for name, column := range map[string]string{"feedback": "author", "bot_people": "user"} {
			c, err := app.FindCollectionByNameOrId(name)
			if err != nil {
				return fmt.Errorf("find %s: %w", name, err)
			}
			c.AddIndex("idx_"+name+"_own", false, column, "")
			if err := app.Save(c); err != nil {
				return fmt.Errorf("index %s: %w", name, err)
			}
		}
		return nil
	}, nil)
}
