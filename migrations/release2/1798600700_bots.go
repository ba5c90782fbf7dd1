package release2

import (
	"github.com/pocketbase/pocketbase/core"
	"github.com/pocketbase/pocketbase/migrations"
)

// bot_held has the messages that were acknowledged and are not yet prompts. A delivery gains
// what it takes to ask for approval, to wait for it, and to send pictures.
const botsHeldAndApprovals = `
	CREATE TABLE bot_held (
		position INTEGER PRIMARY KEY AUTOINCREMENT,
		bot      TEXT NOT NULL REFERENCES bots (id) ON DELETE CASCADE,
		room     TEXT NOT NULL,
		thread   TEXT NOT NULL,
		received INTEGER NOT NULL,
		message  TEXT NOT NULL
	);
	CREATE INDEX idx_bot_held_place ON bot_held (bot, room, thread);

	ALTER TABLE bot_deliveries ADD COLUMN sender   TEXT NOT NULL DEFAULT '';
	ALTER TABLE bot_deliveries ADD COLUMN calls    TEXT NOT NULL DEFAULT '[]';
	ALTER TABLE bot_deliveries ADD COLUMN parked   TEXT NOT NULL DEFAULT '';
	ALTER TABLE bot_deliveries ADD COLUMN pictures INTEGER NOT NULL DEFAULT 0;
	CREATE INDEX idx_bot_deliveries_task ON bot_deliveries (task);
	CREATE INDEX idx_bot_deliveries_session ON bot_deliveries (session);
	CREATE INDEX idx_bot_deliveries_due ON bot_deliveries (bot, room, thread) WHERE parked = ''`

func init() {
	migrations.Register(func(app core.App) error {
		people, err := app.FindCollectionByNameOrId("bot_people")
		if err != nil {
			return err
		}
		// Telegram's anonymous admins write under their group's id, which is negative.
		people.Fields.GetByName("externalId").(*core.TextField).Pattern = `^-?[0-9A-Z]+$`
		if err := app.Save(people); err != nil {
			return err
		}
		_, err = app.DB().NewQuery(botsHeldAndApprovals).Execute()
		return err
	}, nil)
}
