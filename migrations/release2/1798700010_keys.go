package release2

import (
	"fmt"
	"strings"

	"github.com/pocketbase/pocketbase/core"
	"github.com/pocketbase/pocketbase/migrations"
)

func init() {
	migrations.Register(func(app core.App) error {
		users, err := app.FindCollectionByNameOrId("users")
		if err != nil {
			return fmt.Errorf("find users: %w", err)
		}
		sessions, err := app.FindCollectionByNameOrId("sessions")
		if err != nil {
			return fmt.Errorf("find sessions: %w", err)
		}
		addVisitorRole(users)
		sessions.Fields.Add(
			&core.JSONField{Name: "metadata", MaxSize: 16 << 10},
			&core.BoolField{Name: "unlisted"},
			&core.TextField{Name: "key", Max: 15},
		)
		sessions.AddIndex("idx_sessions_externalUser", false, "externalUser, lastActivity", "externalUser != ''")

		for _, c := range []*core.Collection{users, sessions, keysCollection(users), visitorsCollection(users)} {
			if err := app.Save(c); err != nil {
				return fmt.Errorf("save %s: %w", c.Name, err)
			}
		}
		for _, name := range []string{"sessions", "messages", "tasks", "feedback", "tool_calls"} {
			if err := admitLogins(app, name, "keys", "visitors"); err != nil {
				return err
			}
		}
		for _, name := range []string{"users", "workspaces", "agents", "documents"} {
			if err := admitLogins(app, name, "keys"); err != nil {
				return err
			}
		}
		return nil
	}, nil)
}

// addVisitorRole lets visitors own chats as users do, and hides their rows from all but superusers.
func addVisitorRole(users *core.Collection) {
	role := users.Fields.GetByName("role").(*core.SelectField)
	role.Values = append(role.Values, "visitor")
	users.AddIndex("idx_users_role", false, "role", "")

	const notVisitor = `role != "visitor"`
	for _, rule := range []**string{
		&users.ListRule, &users.ViewRule, &users.UpdateRule, &users.DeleteRule, &users.ManageRule,
	} {
		switch {
		case *rule == nil:
		case **rule == "":
			*rule = new(notVisitor)
		default:
			*rule = new("(" + **rule + "\n) && " + notVisitor) // an operator's rule may end in a comment
		}
	}
}

// admitLogins opens a collection's rules to the logins of other collections than users. Those have
// no field named role, so no rule takes them for admins.
func admitLogins(app core.App, name string, logins ...string) error {
	c, err := app.FindCollectionByNameOrId(name)
	if err != nil {
		return fmt.Errorf("find %s: %w", name, err)
	}
	const isUser = `@request.auth.collectionName = "users"`
	admitted := []string{isUser}
	for _, login := range logins {
		admitted = append(admitted, fmt.Sprintf(`@request.auth.collectionName = %q`, login))
	}
	rules := []**string{&c.ListRule, &c.ViewRule, &c.CreateRule, &c.UpdateRule, &c.DeleteRule}
	if c.IsAuth() {
		rules = rules[:2] // a key reads its account, and never changes it
	}
	for _, rule := range rules {
		if *rule != nil {
			*rule = new(strings.ReplaceAll(**rule, isUser, "("+strings.Join(admitted, " || ")+")"))
		}
	}
	if err := app.Save(c); err != nil {
		return fmt.Errorf("save the rules of %s: %w", name, err)
	}
	return nil
}

func keysCollection(users *core.Collection) *core.Collection {
	c := core.NewBaseCollection("keys", "keys_collection")
	c.Fields.Add(
		&core.RelationField{Name: "owner", CollectionId: users.Id, MaxSelect: 1, CascadeDelete: true, Required: true},
		&core.TextField{Name: "name", Max: 200, Required: true},
		&core.TextField{Name: "hash", Max: 64, Required: true, Hidden: true},
		&core.TextField{Name: "hint", Max: 30},
		&core.TextField{Name: "tokenSecret", Max: 100, Required: true, Hidden: true},
		// A relation would forget a deleted agent, and a key with none may use them all.
		&core.JSONField{Name: "agents", MaxSize: 16 << 10},
		&core.BoolField{Name: "visitors"},
		&core.DateField{Name: "expiresAt"},
		&core.DateField{Name: "lastUsedAt"},
		&core.AutodateField{Name: "created", OnCreate: true},
	)
	c.AddIndex("idx_keys_hash", true, "hash", "")
	c.AddIndex("idx_keys_owner", false, "owner", "")
	return c
}

func visitorsCollection(users *core.Collection) *core.Collection {
	c := core.NewBaseCollection("visitors", "visitors_collection")
	c.Fields.Add(
		&core.RelationField{Name: "user", CollectionId: users.Id, MaxSelect: 1, CascadeDelete: true, Required: true},
		// It is no relation, because visitors and their chats outlive their key.
		&core.TextField{Name: "key", Max: 15, Required: true},
		&core.TextField{Name: "externalId", Max: 255, Required: true},
		&core.AutodateField{Name: "created", OnCreate: true},
	)
	c.AddIndex("idx_visitors_externalId", true, "key, externalId", "")
	c.AddIndex("idx_visitors_user", true, "user", "")
	return c
}
