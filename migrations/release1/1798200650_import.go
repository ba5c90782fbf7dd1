package release1

import (
	"github.com/pocketbase/pocketbase/core"
	"github.com/pocketbase/pocketbase/migrations"
)

// An import finds the chats that it brought before by the ids that their apps gave them.
func init() {
	migrations.Register(func(app core.App) error {
		sessions, err := app.FindCollectionByNameOrId("sessions")
		if err != nil {
			return err
		}
		sessions.AddIndex("idx_sessions_imported", false, "sessionKey, owner", "channel = 'import'")
		return app.Save(sessions)
	}, nil)
}
