package release2

import (
	"github.com/pocketbase/pocketbase/core"
	"github.com/pocketbase/pocketbase/migrations"
)

// Search now takes the letters and digits that keyboards write in different ways for the same.
// The chats that have any are indexed again in the background. The ranges are Arabic with its
// presentation forms, and the scripts with digits of their own.
const outdatedSearchEntries = `
	CREATE TABLE search_outdated (session TEXT PRIMARY KEY NOT NULL);
	WITH letters (pattern) AS (
		SELECT '*[' || char(0x600, 45, 0x1c59, 0xa620, 45, 0xabf9, 0xfb50, 45, 0xfefc, 0x104a0, 45, 0x1e959) || ']*')
	INSERT INTO search_outdated
		SELECT id FROM sessions, letters WHERE title || summary || externalUser GLOB pattern
		UNION SELECT session FROM messages, letters WHERE content GLOB pattern;`

func init() {
	migrations.Register(func(app core.App) error {
		_, err := app.DB().NewQuery(outdatedSearchEntries).Execute()
		return err
	}, nil)
}
