package release1

import (
	"fmt"

	"github.com/pocketbase/pocketbase/core"
	"github.com/pocketbase/pocketbase/migrations"
)

// The foreign keys take a chat's rows away in the transaction that deletes it.
const botTables = `
	CREATE TABLE bot_inbox (key TEXT PRIMARY KEY NOT NULL, received INTEGER NOT NULL) WITHOUT ROWID;
	CREATE INDEX idx_bot_inbox_received ON bot_inbox (received);

	CREATE TABLE bot_chats (
		session TEXT PRIMARY KEY NOT NULL REFERENCES sessions (id) ON DELETE CASCADE,
		service TEXT NOT NULL,
		room    TEXT NOT NULL,
		thread  TEXT NOT NULL,
		current BOOLEAN NOT NULL
	);
	CREATE INDEX idx_bot_chats_place ON bot_chats (service, room, thread);
	CREATE UNIQUE INDEX idx_bot_chats_current ON bot_chats (service, room, thread) WHERE current;

	CREATE TABLE bot_deliveries (
		position INTEGER PRIMARY KEY,
		id       TEXT UNIQUE NOT NULL,
		bot      TEXT NOT NULL REFERENCES bots (id) ON DELETE CASCADE,
		session  TEXT REFERENCES sessions (id) ON DELETE CASCADE,
		room     TEXT NOT NULL,
		thread   TEXT NOT NULL,
		message  TEXT NOT NULL,
		task     TEXT NOT NULL DEFAULT '',
		note     TEXT NOT NULL DEFAULT '',
		posted   TEXT NOT NULL DEFAULT '[]',
		posting  BOOLEAN NOT NULL DEFAULT FALSE
	);

	CREATE TABLE bot_codes (
		user    TEXT PRIMARY KEY NOT NULL REFERENCES users (id) ON DELETE CASCADE,
		digest  TEXT UNIQUE NOT NULL,
		expires INTEGER NOT NULL
	);`

func init() {
	migrations.Register(func(app core.App) error {
		existing := map[string]*core.Collection{}
		for _, name := range []string{"users", "agents", "feedback"} {
			c, err := app.FindCollectionByNameOrId(name)
			if err != nil {
				return err
			}
			existing[name] = c
		}
		existing["feedback"].Fields.Add(text("externalAuthor", 255))

		for _, c := range []*core.Collection{existing["feedback"], botsCollection(existing["agents"]), botPeopleCollection(existing["users"])} {
			if err := app.Save(c); err != nil {
				return fmt.Errorf("save %s: %w", c.Name, err)
			}
		}
		_, err := app.DB().NewQuery(botTables).Execute()
		return err
	}, nil)
}

func botService() *core.SelectField {
	service := choice("service", "telegram", "slack")
	service.Required = true
	return service
}

func botsCollection(agents *core.Collection) *core.Collection {
	c := newCollection("bots",
		botService(),
		&core.TextField{Name: "token", Max: 1000, Hidden: true},
		&core.TextField{Name: "appToken", Max: 1000, Hidden: true},
		text("url", 2000),
		relation("agent", agents),
		&core.BoolField{Name: "paused"},
	)
	c.AddIndex("idx_bots_service", true, "service", "")

	admins := rule(isAdmin)
	c.ListRule, c.ViewRule, c.CreateRule, c.UpdateRule, c.DeleteRule = admins, admins, admins, admins, admins
	return c
}

func botPeopleCollection(users *core.Collection) *core.Collection {
	id := requiredText("externalId", 255)
	id.Pattern = `^[0-9A-Z]+$`
	c := newCollection("bot_people", botService(), id, text("name", 200), &core.BoolField{Name: "allowed"}, belongsTo("user", users))
	c.AddIndex("idx_bot_people_person", true, "service, externalId", "")
	c.AddIndex("idx_bot_people_user", true, "user, service", "user != ''")

	// Only a code makes a link, and nothing moves one to another person.
	const unlinked = `@request.body.user:isset = false`
	c.ListRule = rule(`user = @request.auth.id || ` + isAdmin)
	c.ViewRule, c.CreateRule, c.DeleteRule = c.ListRule, rule(isAdmin, unlinked), rule(isAdmin)
	c.UpdateRule = rule(isAdmin, unlinked, `@request.body.service:changed = false`, `@request.body.externalId:changed = false`)
	return c
}
