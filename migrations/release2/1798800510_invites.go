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
		// The ids of the groups that single sign-on has named, so that it takes a user out of those alone.
		users.Fields.Add(&core.JSONField{Name: "ssoGroups", MaxSize: 64 << 10, Hidden: true})

		// It has no rules: admins reach it through the routes alone.
		invites := core.NewBaseCollection("invites", "invites_collection")
		invites.Fields.Add(
			&core.TextField{Name: "hash", Max: 64, Required: true, Hidden: true},
			&core.EmailField{Name: "email"},
			&core.SelectField{Name: "role", Values: []string{"owner", "admin", "member"}, MaxSelect: 1, Required: true},
			&core.RelationField{Name: "groups", CollectionId: "groups_collection", MaxSelect: 100},
			&core.RelationField{Name: "inviter", CollectionId: users.Id, MaxSelect: 1, CascadeDelete: true},
			&core.DateField{Name: "expiresAt", Required: true},
			&core.AutodateField{Name: "created", OnCreate: true},
		)
		invites.AddIndex("idx_invites_hash", true, "hash", "")

		for _, c := range []*core.Collection{users, invites} {
			if err := app.Save(c); err != nil {
				return fmt.Errorf("save %s: %w", c.Name, err)
			}
		}
		return nil
	}, nil)
}
