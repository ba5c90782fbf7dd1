package release2

import (
	"fmt"

	"github.com/pocketbase/pocketbase/core"
	"github.com/pocketbase/pocketbase/migrations"
)

func init() {
	migrations.Register(func(app core.App) error {
		c := map[string]*core.Collection{}
		for _, name := range []string{"users", "agents", "documents", "tasks"} {
			found, err := app.FindCollectionByNameOrId(name)
			if err != nil {
				return fmt.Errorf("find %s: %w", name, err)
			}
			c[name] = found
		}
		groups := groupsCollection(c["users"])

		c["agents"].Fields.Add(&core.RelationField{Name: "groups", CollectionId: groups.Id, MaxSelect: 1000})
		for _, name := range []string{"inputPrice", "cachedInputPrice", "outputPrice"} {
			c["agents"].Fields.Add(&core.NumberField{Name: name, Min: new(0.0), Max: new(1e6)})
		}
		// Ids have one length, so ~ finds a member without a join to each of them.
		const isAdmin = `@request.auth.role = "admin" || @request.auth.role = "owner"`
		narrowReading(c["agents"], isAdmin+` || groups:length = 0 || groups.members ?~ @request.auth.id`)
		narrowReading(c["documents"],
			isAdmin+` || agent = "" || agent.groups:length = 0 || agent.groups.members ?~ @request.auth.id`)

		c["tasks"].Fields.Add(
			&core.TextField{Name: "sender", Max: 15, Hidden: true},
			&core.TextField{Name: "key", Max: 15, Hidden: true},
		)
		for _, changed := range []*core.Collection{groups, c["agents"], c["documents"], c["tasks"]} {
			if err := app.Save(changed); err != nil {
				return fmt.Errorf("save %s: %w", changed.Name, err)
			}
		}
		return nil
	}, nil)
}

func groupsCollection(users *core.Collection) *core.Collection {
	c := core.NewBaseCollection("groups", "groups_collection")
	c.Fields.Add(
		&core.TextField{Name: "name", Max: 200, Required: true},
		&core.RelationField{Name: "members", CollectionId: users.Id, MaxSelect: 100_000},
		&core.AutodateField{Name: "created", OnCreate: true},
		&core.AutodateField{Name: "updated", OnCreate: true, OnUpdate: true},
	)
	c.AddIndex("idx_groups_name", true, "name COLLATE NOCASE", "")
	admins := new(`@request.auth.id != "" && @request.auth.collectionName = "users" && ` +
		`(@request.auth.role = "admin" || @request.auth.role = "owner")`)
	c.ListRule, c.ViewRule, c.CreateRule, c.UpdateRule, c.DeleteRule = admins, admins, admins, admins, admins
	return c
}

func narrowReading(c *core.Collection, condition string) {
	narrowRules(condition, &c.ListRule, &c.ViewRule)
}

// narrowRules adds a condition to rules that an operator may have changed.
func narrowRules(condition string, rules ...**string) {
	for _, rule := range rules {
		switch {
		case *rule == nil:
		case **rule == "":
			*rule = new(condition)
		default:
			*rule = new("(" + **rule + "\n) && (" + condition + ")") // a rule may end in a comment
		}
	}
}
