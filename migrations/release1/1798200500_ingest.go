package release1

import (
	"fmt"

	"github.com/pocketbase/pocketbase/core"
	"github.com/pocketbase/pocketbase/migrations"
)

func init() {
	migrations.Register(func(app core.App) error {
		for name, amend := range map[string]func(*core.Collection){
			"sessions": func(c *core.Collection) {
				c.Fields.Add(&core.BoolField{Name: "forAdmins"})
				c.AddIndex("idx_sessions_forAdmins", false, "forAdmins, lastActivity", "forAdmins = TRUE")
				c.AddIndex("idx_sessions_reported", true, "externalUser, agent, channel, sessionKey", "reported = TRUE AND sessionKey != ''")
			},
			"messages": func(c *core.Collection) {
				c.Fields.Add(&core.BoolField{Name: "provisional"})
				c.AddIndex("idx_messages_event", false, "session, eventId", "eventId != ''")
				c.AddIndex("idx_messages_provisional", false, "session, provisional", "provisional = TRUE")
			},
		} {
			c, err := app.FindCollectionByNameOrId(name)
			if err != nil {
				return err
			}
			amend(c)
			if err := app.Save(c); err != nil {
				return fmt.Errorf("save %s: %w", name, err)
			}
		}

		_, err := app.DB().NewQuery(`
			-- The version of each transcript that was read last, and what was wrong with it.
			CREATE TABLE transcript_files (
				path    TEXT PRIMARY KEY NOT NULL,
				version TEXT NOT NULL,
				failure TEXT NOT NULL,
				warning TEXT NOT NULL
			) WITHOUT ROWID;

			-- Events that must never become messages: noise, and those of deleted chats.
			CREATE TABLE tombstones (
				thread    TEXT NOT NULL,
				eventId   TEXT NOT NULL,
				wholeChat BOOLEAN NOT NULL,
				PRIMARY KEY (thread, eventId)
			) WITHOUT ROWID;

			CREATE TABLE agent_keys (
				agent   TEXT PRIMARY KEY NOT NULL,
				hash    TEXT NOT NULL UNIQUE,
				created TEXT NOT NULL
			)`).Execute()
		return err
	}, nil)
}
