package release1

import (
	"github.com/pocketbase/pocketbase/core"
	"github.com/pocketbase/pocketbase/migrations"
)

// Neither collection has rules: users reach them through the routes alone.
func init() {
	migrations.Register(func(app core.App) error {
		users, err := app.FindCollectionByNameOrId("users")
		if err != nil {
			return err
		}
		sessions, err := app.FindCollectionByNameOrId("sessions")
		if err != nil {
			return err
		}

		shares := secretLinks("shares", users,
			belongsTo("session", sessions), text("title", 1000), &core.JSONField{Name: "messages", MaxSize: 32 << 20},
		)
		shares.AddIndex("idx_shares_session", false, "session", "")
		if err := app.Save(shares); err != nil {
			return err
		}
		return app.Save(secretLinks("feeds", users,
			requiredText("name", 200), text("filter", 4000), text("digest", 64), &core.DateField{Name: "changedAt"},
		))
	}, nil)
}

// secretLinks is a collection of things that a user has made readable to whoever knows a token.
func secretLinks(name string, users *core.Collection, fields ...core.Field) *core.Collection {
	token := &core.TextField{Name: "token", Required: true, Max: 100, AutogeneratePattern: "[a-z0-9]{32}"}
	c := newCollection(name, append(fields, belongsTo("owner", users), token)...)
	c.AddIndex("idx_"+name+"_token", true, "token", "")
	c.AddIndex("idx_"+name+"_owner", false, "owner", "")
	return c
}
