package release1

import (
	"github.com/pocketbase/pocketbase/core"
	"github.com/pocketbase/pocketbase/migrations"
)

// The AI SDK finds chats and messages by the ids that its clients gave them.
func init() {
	migrations.Register(func(app core.App) error {
		sessions, err := app.FindCollectionByNameOrId("sessions")
		if err != nil {
			return err
		}
		sessions.AddIndex("idx_sessions_client", true, "owner, sessionKey", "channel = 'api' AND reported = FALSE AND sessionKey != ''")
		if err := app.Save(sessions); err != nil {
			return err
		}
		messages, err := app.FindCollectionByNameOrId("messages")
		if err != nil {
			return err
		}
		messages.AddIndex("idx_messages_client", false, "session, clientId", "clientId != ''")
		return app.Save(messages)
	}, nil)
}
