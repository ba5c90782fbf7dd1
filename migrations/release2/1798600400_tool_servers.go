package release2

import (
	"fmt"

	"github.com/pocketbase/pocketbase/core"
	"github.com/pocketbase/pocketbase/migrations"
)

// Users' OAuth tokens. It is a plain table, so that no route can read it, not even a superuser's.
const toolSignInsTable = `CREATE TABLE tool_sign_ins (
	server TEXT NOT NULL, user TEXT NOT NULL, url TEXT NOT NULL, tokens TEXT NOT NULL, PRIMARY KEY (server, user))`

func init() {
	migrations.Register(func(app core.App) error {
		c := core.NewBaseCollection("tool_servers", "tool_servers_collection")
		c.Fields.Add(
			&core.TextField{Name: "slug", Max: 64, Required: true},
			&core.TextField{Name: "name", Max: 200, Required: true},
			&core.TextField{Name: "url", Max: 2000},
			&core.JSONField{Name: "headers", MaxSize: 64 << 10, Hidden: true},
			&core.JSONField{Name: "headerNames"},
			&core.SelectField{Name: "auth", MaxSelect: 1, Values: []string{"none", "oauth"}},
			&core.TextField{Name: "clientId", Max: 2000},
			&core.TextField{Name: "clientSecret", Max: 10_000, Hidden: true},
			&core.SelectField{Name: "approval", MaxSelect: 1, Values: []string{"writes", "always", "never"}},
			&core.JSONField{Name: "readOnly"},
			&core.JSONField{Name: "confirmed", Hidden: true},
			&core.JSONField{Name: "tools", MaxSize: 8 << 20},
			&core.TextField{Name: "error", Max: 5000},
			&core.BoolField{Name: "fromFile"},
			&core.AutodateField{Name: "created", OnCreate: true},
			&core.AutodateField{Name: "updated", OnCreate: true, OnUpdate: true},
		)
		c.AddIndex("idx_tool_servers_slug", true, "slug", "")

		admins := new(`@request.auth.id != "" && @request.auth.collectionName = "users" && ` +
			`(@request.auth.role = "admin" || @request.auth.role = "owner")`)
		c.ListRule, c.ViewRule, c.CreateRule, c.UpdateRule, c.DeleteRule = admins, admins, admins, admins, admins
		if err := app.Save(c); err != nil {
			return fmt.Errorf("save tool_servers: %w", err)
		}
		_, err := app.DB().NewQuery(toolSignInsTable).Execute()
		return err
	}, nil)
}
