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
		agents, documents := c["agents"], c["documents"]
		agents.Fields.Add(
			&core.RelationField{Name: "owner", CollectionId: c["users"].Id, MaxSelect: 1, CascadeDelete: true},
			// An own agent outlives its base, so that its owner loses neither instructions nor documents.
			&core.RelationField{Name: "base", CollectionId: agents.Id, MaxSelect: 1},
		)
		agents.AddIndex("idx_agents_owner", false, "owner", "")
		agents.AddIndex("idx_agents_base", false, "base", "")
		c["tasks"].Fields.Add(&core.TextField{Name: "base", Hidden: true})

		const (
			isUser      = `@request.auth.id != "" && @request.auth.collectionName = "users"`
			isUserOrKey = `@request.auth.id != "" && ` +
				`(@request.auth.collectionName = "users" || @request.auth.collectionName = "keys")`
			owns = ` && owner = @request.auth.id`
		)
		splitRules(`owner = ""`, isUserOrKey+owns, &agents.ListRule, &agents.ViewRule)
		splitRules(`owner = ""`, isUser+owns, &agents.UpdateRule, &agents.DeleteRule)
		splitRules(`base = ""`, isUser+` && base != ""`, &agents.CreateRule)
		splitRules(`agent.owner = ""`, isUserOrKey+` && agent.owner = @request.auth.id`,
			&documents.ListRule, &documents.ViewRule, &documents.UpdateRule, &documents.DeleteRule)

		for _, changed := range []*core.Collection{agents, documents, c["tasks"]} {
			if err := app.Save(changed); err != nil {
				return fmt.Errorf("save %s: %w", changed.Name, err)
			}
		}
		return nil
	}, nil)
}

// splitRules keeps each rule for the rows that are shared, and gives the others a rule of their own.
// A rule that an operator has locked stays locked.
func splitRules(isShared, ownRule string, rules ...**string) {
	for _, rule := range rules {
		switch {
		case *rule == nil:
		case **rule == "":
			*rule = new(isShared + " || (" + ownRule + ")")
		default: // a rule may end in a comment
			*rule = new("(" + isShared + " && (" + **rule + "\n)) || (" + ownRule + ")")
		}
	}
}
