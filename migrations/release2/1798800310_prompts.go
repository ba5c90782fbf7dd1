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
		tasks, err := app.FindCollectionByNameOrId("tasks")
		if err != nil {
			return fmt.Errorf("find tasks: %w", err)
		}
		users.Fields.Add(
			&core.TextField{Name: "timeZone", Max: 100},
			&core.TextField{Name: "browserLanguage", Max: 100},
		)
		tasks.Fields.Add(&core.JSONField{Name: "variables", Hidden: true})

		for _, c := range []*core.Collection{users, tasks, promptsCollection(users)} {
			if err := app.Save(c); err != nil {
				return fmt.Errorf("save %s: %w", c.Name, err)
			}
		}
		return nil
	}, nil)
}

func promptsCollection(users *core.Collection) *core.Collection {
	c := core.NewBaseCollection("prompts", "prompts_collection")
	c.Fields.Add(
		&core.TextField{Name: "command", Max: 50, Required: true},
		&core.TextField{Name: "title", Max: 200},
		&core.TextField{Name: "content", Max: 100_000, Required: true},
		&core.BoolField{Name: "everyone"},
		&core.RelationField{Name: "groups", CollectionId: "groups_collection", MaxSelect: 1000},
		&core.RelationField{Name: "owner", CollectionId: users.Id, MaxSelect: 1, CascadeDelete: true, Required: true},
		&core.AutodateField{Name: "created", OnCreate: true},
		&core.AutodateField{Name: "updated", OnCreate: true, OnUpdate: true},
	)
	c.AddIndex("idx_prompts_command", true, "owner, command", "")

	const (
		signedIn = `@request.auth.id != "" && ` +
			`(@request.auth.collectionName = "users" || @request.auth.collectionName = "keys")`
		own = `owner = @request.auth.id`
		// A prompt is shared only for as long as its owner is an admin.
		shared = `(owner.role = "admin" || owner.role = "owner") && ` +
			`(everyone = true || groups.members ?~ @request.auth.id)`
		// A key has a member's rights, and must not change what an admin has shared.
		writer = `@request.auth.id != "" && @request.auth.collectionName = "users"`
	)
	c.ListRule = new(signedIn + ` && (` + own + ` || (` + shared + `))`)
	c.ViewRule, c.CreateRule = c.ListRule, new(writer)
	c.UpdateRule = new(writer + ` && ` + own)
	c.DeleteRule = c.UpdateRule
	return c
}
