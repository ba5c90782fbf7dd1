package release2

import (
	"fmt"

	"github.com/pocketbase/pocketbase/core"
	"github.com/pocketbase/pocketbase/migrations"
)

// Providers' headers become write-only, and providers and agents say which of their
// fields the environment sets.
func init() {
	migrations.Register(func(app core.App) error {
		for _, name := range []string{"providers", "agents"} {
			c, err := app.FindCollectionByNameOrId(name)
			if err != nil {
				return fmt.Errorf("find %s: %w", name, err)
			}
			c.Fields.Add(&core.JSONField{Name: "fromEnvironment"})
			if name == "providers" {
				c.Fields.GetByName("headers").SetHidden(true)
				c.Fields.Add(&core.JSONField{Name: "headerNames"})
			}
			if err := app.Save(c); err != nil {
				return fmt.Errorf("save %s: %w", name, err)
			}
		}

		_, err := app.DB().NewQuery(`UPDATE providers SET headerNames = (
			SELECT json_group_array(header.key ORDER BY header.key) FROM json_each(providers.headers) AS header
			WHERE header.key IS NOT NULL)`).Execute()
		if err != nil {
			return fmt.Errorf("list the names of providers' headers: %w", err)
		}
		return nil
	}, nil)
}
