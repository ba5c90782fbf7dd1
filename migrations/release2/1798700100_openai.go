package release2

import (
	"fmt"

	"github.com/pocketbase/pocketbase/core"
	"github.com/pocketbase/pocketbase/migrations"
)

const openAITables = `
	-- What programs have asked of a chat's replies. tasks.settings is the digest.
	CREATE TABLE task_settings (
		session TEXT NOT NULL, digest TEXT NOT NULL, settings TEXT NOT NULL,
		PRIMARY KEY (session, digest));

	-- A request under /v1, by its task. The digests find it again: body and idempotency
	-- for a retry, and history for the next turn, each within the caller's scope.
	-- expires is 'chat' or 'reply' if that is not to be stored.
	CREATE TABLE openai_calls (
		task TEXT PRIMARY KEY NOT NULL,
		body TEXT NOT NULL, idempotency TEXT NOT NULL, scope TEXT NOT NULL, history TEXT NOT NULL,
		expires TEXT NOT NULL);
	CREATE INDEX idx_openai_calls_body ON openai_calls (body);
	CREATE INDEX idx_openai_calls_idempotency ON openai_calls (idempotency) WHERE idempotency != '';
	CREATE INDEX idx_openai_calls_history ON openai_calls (history, scope);
	CREATE INDEX idx_openai_calls_expires ON openai_calls (expires) WHERE expires != '';

	CREATE TRIGGER request_of_deleted_task AFTER DELETE ON tasks WHEN old.settings != '' BEGIN
		DELETE FROM openai_calls WHERE task = old.id;
		DELETE FROM task_settings WHERE session = old.session AND digest = old.settings AND NOT EXISTS (
			SELECT 1 FROM tasks WHERE session = old.session AND settings = old.settings AND settings != '');
	END;`

// A program can send a history of its own, with settings and functions for one reply.
func init() {
	migrations.Register(func(app core.App) error {
		for name, change := range map[string]func(*core.Collection){
			"tasks": func(c *core.Collection) {
				c.Fields.Add(&core.TextField{Name: "settings", Max: 100, Hidden: true})
				c.AddIndex("idx_tasks_settings", false, "session, settings", "settings != ''")
			},
			"messages": func(c *core.Collection) {
				c.AddIndex("idx_messages_system", false, "session", "role = 'system'")
			},
			"tool_calls": func(c *core.Collection) {
				status := c.Fields.GetByName("status").(*core.SelectField)
				status.Values = append(status.Values, "delegated")
			},
		} {
			collection, err := app.FindCollectionByNameOrId(name)
			if err != nil {
				return fmt.Errorf("find %s: %w", name, err)
			}
			change(collection)
			if err := app.Save(collection); err != nil {
				return fmt.Errorf("save %s: %w", name, err)
			}
		}
		_, err := app.DB().NewQuery(openAITables).Execute()
		return err
	}, nil)
}
