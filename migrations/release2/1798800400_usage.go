package release2

import (
	"fmt"

	"github.com/pocketbase/pocketbase/core"
	"github.com/pocketbase/pocketbase/migrations"
)

// Neither table has a relation, since the ledger outlives chats, agents, keys and users.
// Times are Unix seconds, days are counted from 1970 in UTC, and costs are billionths.
const usageTables = `
	CREATE TABLE usage_calls (
		id INTEGER PRIMARY KEY,
		at INTEGER NOT NULL,
		kind TEXT NOT NULL,
		user TEXT NOT NULL,
		key TEXT NOT NULL DEFAULT '',
		agent TEXT NOT NULL,
		model TEXT NOT NULL DEFAULT '',
		session TEXT NOT NULL DEFAULT '',
		task TEXT NOT NULL DEFAULT '',
		inputTokens INTEGER NOT NULL DEFAULT 0,
		cachedInputTokens INTEGER NOT NULL DEFAULT 0,
		outputTokens INTEGER NOT NULL DEFAULT 0,
		cost INTEGER NOT NULL DEFAULT 0,
		estimated BOOLEAN NOT NULL DEFAULT FALSE,
		-- An open call has yet to end. replyBytes is how long its reply was when it began.
		open BOOLEAN NOT NULL DEFAULT FALSE,
		replyBytes INTEGER NOT NULL DEFAULT 0
	);
	CREATE INDEX idx_usage_calls_at ON usage_calls (at);
	CREATE INDEX idx_usage_calls_open ON usage_calls (task) WHERE open;

	-- A day's sums of the calls that have ended, for one user or with '*' for all, by 'user', 'agent' or 'key'.
	CREATE TABLE usage_days (
		day INTEGER NOT NULL,
		user TEXT NOT NULL,
		dimension TEXT NOT NULL,
		id TEXT NOT NULL,
		calls INTEGER NOT NULL,
		estimatedCalls INTEGER NOT NULL,
		inputTokens INTEGER NOT NULL,
		cachedInputTokens INTEGER NOT NULL,
		outputTokens INTEGER NOT NULL,
		cost INTEGER NOT NULL,
		PRIMARY KEY (day, user, dimension, id)
	) WITHOUT ROWID;

	CREATE TRIGGER usage_calls_added AFTER INSERT ON usage_calls WHEN NOT new.open
	BEGIN ` + addToUsageDays + ` END;
	CREATE TRIGGER usage_calls_ended AFTER UPDATE OF open ON usage_calls WHEN old.open AND NOT new.open
	BEGIN ` + addToUsageDays + ` END;`

const addToUsageDays = `
	INSERT INTO usage_days
	SELECT new.at / 86400, *, 1, new.estimated, new.inputTokens, new.cachedInputTokens, new.outputTokens, new.cost
	FROM (VALUES ('*', 'user', new.user), ('*', 'agent', new.agent), ('*', 'key', new.key),
		(new.user, 'agent', new.agent), (new.user, 'key', new.key))
	WHERE TRUE
	ON CONFLICT DO UPDATE SET calls = calls + 1, estimatedCalls = estimatedCalls + excluded.estimatedCalls,
		inputTokens = inputTokens + excluded.inputTokens, outputTokens = outputTokens + excluded.outputTokens,
		cachedInputTokens = cachedInputTokens + excluded.cachedInputTokens, cost = cost + excluded.cost;`

// fillUsage makes one row of each reply that has stored its tokens. There were no prices then.
const fillUsage = `
	INSERT INTO usage_calls (
		at, kind, user, key, agent, model, session, task, inputTokens, cachedInputTokens, outputTokens)
	SELECT * FROM (
		SELECT coalesce(unixepoch(m.sentAt), unixepoch(m.created), 0) AS at, 'reply',
			iif(s.owner = '', 'unlinked', s.owner), s.key,
			iif(m.agent = '' AND s.channel != 'import', s.agent, m.agent), m.model, s.id, m.id,
			max(0, CAST(ifnull(m.usage ->> 'inputTokens', 0) AS INT)) AS input,
			max(0, CAST(ifnull(m.usage ->> 'cachedInputTokens', 0) AS INT)),
			max(0, CAST(ifnull(m.usage ->> 'outputTokens', 0) AS INT)) AS output
		FROM messages m CROSS JOIN sessions s ON s.id = m.session
		WHERE m.role = 'assistant' AND json_valid(m.usage))
	WHERE input + output > 0 ORDER BY at`

func init() {
	migrations.Register(func(app core.App) error {
		for _, statement := range []string{usageTables, fillUsage} {
			if _, err := app.DB().NewQuery(statement).Execute(); err != nil {
				return fmt.Errorf("make the ledger: %w", err)
			}
		}

		c := core.NewBaseCollection("budgets", "budgets_collection")
		for _, name := range []string{"user", "group", "key"} {
			subjects, err := app.FindCollectionByNameOrId(name + "s")
			if err != nil {
				return fmt.Errorf("find the %ss: %w", name, err)
			}
			// Without the cascade, a budget that lost its subject would be one for everyone.
			c.Fields.Add(&core.RelationField{Name: name, CollectionId: subjects.Id, MaxSelect: 1, CascadeDelete: true})
		}
		c.Fields.Add(
			&core.BoolField{Name: "pooled"},
			&core.SelectField{Name: "period", Values: []string{"day", "month"}, MaxSelect: 1, Required: true},
			&core.NumberField{Name: "tokens", OnlyInt: true, Min: new(0.0), Max: new(1e15)},
			&core.NumberField{Name: "cost", Min: new(0.0), Max: new(1e9)},
			&core.AutodateField{Name: "created", OnCreate: true},
			&core.AutodateField{Name: "updated", OnCreate: true, OnUpdate: true},
		)
		admins := new(`@request.auth.id != "" && @request.auth.collectionName = "users" && ` +
			`(@request.auth.role = "admin" || @request.auth.role = "owner")`)
		c.ListRule, c.ViewRule, c.CreateRule, c.UpdateRule, c.DeleteRule = admins, admins, admins, admins, admins
		return app.Save(c)
	}, nil)
}
