package release2

import (
	"fmt"

	"github.com/pocketbase/pocketbase/core"
	"github.com/pocketbase/pocketbase/migrations"
)

// A reply says what was left out of its request. A task keeps the provider that it was
// created for, the tokens that it has used, and whether a crash would find it at work.
func init() {
	migrations.Register(func(app core.App) error {
		for name, fields := range map[string][]core.Field{
			"messages": {&core.JSONField{Name: "leftOut"}},
			"tasks": {
				&core.TextField{Name: "provider", Max: 15, Hidden: true},
				&core.JSONField{Name: "usage", Hidden: true},
				&core.BoolField{Name: "active", Hidden: true},
			},
		} {
			collection, err := app.FindCollectionByNameOrId(name)
			if err != nil {
				return fmt.Errorf("find %s: %w", name, err)
			}
			collection.Fields.Add(fields...)
			if err := app.Save(collection); err != nil {
				return fmt.Errorf("save %s: %w", name, err)
			}
		}
		_, err := app.DB().NewQuery(`
			UPDATE tasks SET provider = coalesce((SELECT provider FROM agents WHERE id = tasks.agent), '')
			WHERE completedAt = ''`).Execute()
		return err
	}, nil)
}
