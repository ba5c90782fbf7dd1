package release2

import (
	"github.com/pocketbase/pocketbase/core"
	"github.com/pocketbase/pocketbase/migrations"
)

// latest_reply is the task that the messenger last asked for in a chat, which may also go on in the web app.
func init() {
	migrations.Register(func(app core.App) error {
		_, err := app.DB().NewQuery(`ALTER TABLE bot_chats ADD COLUMN latest_reply TEXT NOT NULL DEFAULT ''`).Execute()
		return err
	}, nil)
}
