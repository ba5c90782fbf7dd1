package release2

import (
	"fmt"

	"github.com/pocketbase/pocketbase/core"
	"github.com/pocketbase/pocketbase/migrations"
)

const runTables = `
	-- A finished model call that asked for tools. output is emptied once the reply's message holds it.
	CREATE TABLE steps (
		task TEXT NOT NULL, number INTEGER NOT NULL, session TEXT NOT NULL,
		verbatim TEXT NOT NULL, output TEXT NOT NULL,
		PRIMARY KEY (task, number));
	CREATE INDEX idx_steps_session ON steps (session);

	-- One row, which a file beside the database repeats. If the two differ, the database was restored.
	CREATE TABLE run_marker (token TEXT NOT NULL, writes INTEGER NOT NULL);
	INSERT INTO run_marker VALUES ('', 0);

	-- Deleted calls whose files may be left. One that got no result may have been storing some.
	CREATE TABLE call_file_purges (call TEXT PRIMARY KEY NOT NULL);
	CREATE TRIGGER files_of_deleted_call AFTER DELETE ON tool_calls
	WHEN old.files != '[]' OR old.status IN ('started', 'unknown') BEGIN
		INSERT OR IGNORE INTO call_file_purges VALUES (old.id);
	END;
	CREATE TRIGGER erasure_of_deleted_call AFTER DELETE ON tool_calls
	WHEN old.session NOT IN (SELECT session FROM purges) BEGIN
		UPDATE erasure SET deletes = deletes + 1, lastDelete = unixepoch();
	END;`

// A task becomes a run of steps with tool calls, and a reply keeps its sources.
func init() {
	migrations.Register(func(app core.App) error {
		const listLimit = 8 << 20
		for name, fields := range map[string][]core.Field{
			"sessions": {&core.BoolField{Name: "toolsOff"}, &core.BoolField{Name: "waiting"}},
			"messages": {&core.JSONField{Name: "sources", MaxSize: listLimit}},
			"tasks": {
				&core.JSONField{Name: "sources", MaxSize: listLimit, Hidden: true},
				&core.JSONField{Name: "leftOut", Hidden: true},
				&core.BoolField{Name: "restored", Hidden: true},
			},
		} {
			collection, err := app.FindCollectionByNameOrId(name)
			if err != nil {
				return fmt.Errorf("find %s: %w", name, err)
			}
			collection.Fields.Add(fields...)
			if name == "tasks" {
				status := collection.Fields.GetByName("status").(*core.SelectField)
				status.Values = append(status.Values, "waiting")
				collection.AddIndex("idx_tasks_busy", false, "owner, status", "status IN ('queued', 'running')")
			}
			if err := app.Save(collection); err != nil {
				return fmt.Errorf("save %s: %w", name, err)
			}
		}

		tasks, err := app.FindCollectionByNameOrId("tasks")
		if err != nil {
			return fmt.Errorf("find tasks: %w", err)
		}
		calls := toolCallsCollection()
		calls.ListRule, calls.ViewRule = tasks.ListRule, tasks.ViewRule
		if err := app.Save(calls); err != nil {
			return fmt.Errorf("save tool_calls: %w", err)
		}
		_, err = app.DB().NewQuery(runTables).Execute()
		return err
	}, nil)
}

func toolCallsCollection() *core.Collection {
	const textLimit = 16 << 20
	c := core.NewBaseCollection("tool_calls", "tool_calls_collection")
	c.Fields.Add(
		&core.TextField{Name: "task", Max: 15, Required: true},
		&core.TextField{Name: "session", Max: 15, Required: true},
		&core.NumberField{Name: "step", OnlyInt: true},
		&core.NumberField{Name: "position", OnlyInt: true},
		&core.NumberField{Name: "offset", OnlyInt: true},
		&core.TextField{Name: "server", Max: 1000},
		&core.TextField{Name: "name", Max: 1000},
		&core.SelectField{Name: "status", MaxSelect: 1, Required: true, Values: []string{
			"pending", "approved", "denied", "started", "done", "failed", "unknown",
		}},
		&core.TextField{Name: "warning", Max: 1000},
		&core.TextField{Name: "decidedBy", Max: 1000},
		&core.BoolField{Name: "remembered"},
		&core.BoolField{Name: "readOnly", Hidden: true},
		&core.DateField{Name: "askedAt", Hidden: true},
		&core.DateField{Name: "startedAt"},
		&core.DateField{Name: "completedAt"},
		&core.TextField{Name: "providerId", Max: 5000, Hidden: true},
		&core.JSONField{Name: "arguments", MaxSize: textLimit},
		&core.TextField{Name: "result", Max: textLimit},
		&core.TextField{Name: "error", Max: textLimit},
		&core.FileField{Name: "files", MaxSelect: 20, MaxSize: 64 << 20, Protected: true},
		&core.JSONField{Name: "details", Hidden: true},
		&core.AutodateField{Name: "created", OnCreate: true},
		&core.AutodateField{Name: "updated", OnCreate: true, OnUpdate: true},
	)
	c.AddIndex("idx_tool_calls_task", false, "task, step, position, status", "")
	c.AddIndex("idx_tool_calls_session", false, "session, remembered", "")
	c.AddIndex("idx_tool_calls_pending", false, "askedAt", "status = 'pending'")
	return c
}
