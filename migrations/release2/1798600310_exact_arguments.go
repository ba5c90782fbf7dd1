package release2

import (
	"fmt"

	"github.com/pocketbase/pocketbase/core"
	"github.com/pocketbase/pocketbase/migrations"
)

// A call repeats its arguments as text if a JSON parser would round a number in them.
func init() {
	migrations.Register(func(app core.App) error {
		calls, err := app.FindCollectionByNameOrId("tool_calls")
		if err != nil {
			return fmt.Errorf("find tool_calls: %w", err)
		}
		calls.Fields.Add(&core.TextField{Name: "argumentsText", Max: 16 << 20})
		return app.Save(calls)
	}, nil)
}
