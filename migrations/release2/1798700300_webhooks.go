package release2

import (
	"fmt"

	"github.com/pocketbase/pocketbase/core"
	"github.com/pocketbase/pocketbase/migrations"
)

func init() {
	migrations.Register(func(app core.App) error {
		admins := new(`@request.auth.id != "" && @request.auth.collectionName = "users" && ` +
			`(@request.auth.role = "admin" || @request.auth.role = "owner")`)
		events := []string{"reply.finished", "tool_call.pending", "feedback.created"}

		w := core.NewBaseCollection("webhooks", "webhooks_collection")
		w.Fields.Add(
			&core.TextField{Name: "url", Max: 2000, Required: true},
			&core.SelectField{Name: "events", MaxSelect: len(events), Values: events, Required: true},
			&core.TextField{Name: "secret", Max: 200, Hidden: true},
			&core.AutodateField{Name: "created", OnCreate: true},
			&core.AutodateField{Name: "updated", OnCreate: true, OnUpdate: true},
		)
		w.ListRule, w.ViewRule, w.CreateRule, w.UpdateRule, w.DeleteRule = admins, admins, admins, admins, admins
		if err := app.Save(w); err != nil {
			return fmt.Errorf("save webhooks: %w", err)
		}

		// webhook is plain text, because a relation's cascade would load every delivery to delete it.
		d := core.NewBaseCollection("webhook_deliveries", "webhook_deliveries_collection")
		d.Fields.Add(
			&core.TextField{Name: "webhook", Required: true},
			&core.TextField{Name: "event", Required: true},
			&core.JSONField{Name: "payload"},
			&core.TextField{Name: "user", Hidden: true},
			&core.SelectField{Name: "status", MaxSelect: 1, Values: []string{"pending", "delivered", "failed"}},
			&core.NumberField{Name: "attempts", OnlyInt: true},
			&core.DateField{Name: "nextAttemptAt"},
			&core.NumberField{Name: "responseStatus", OnlyInt: true},
			&core.TextField{Name: "error"},
			&core.AutodateField{Name: "created", OnCreate: true},
			&core.AutodateField{Name: "updated", OnCreate: true, OnUpdate: true},
		)
		d.AddIndex("idx_webhook_deliveries_due", false, "webhook, nextAttemptAt", "status = 'pending'")
		d.AddIndex("idx_webhook_deliveries_webhook", false, "webhook, created", "")
		d.AddIndex("idx_webhook_deliveries_user", false, "user", "")
		d.AddIndex("idx_webhook_deliveries_updated", false, "updated", "")
		d.ListRule, d.ViewRule = admins, admins
		return app.Save(d)
	}, nil)
}
