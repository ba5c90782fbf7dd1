package webhook

import (
	"context"
	"time"

	"github.com/pocketbase/dbx"
	"github.com/pocketbase/pocketbase/core"
	"github.com/pocketbase/pocketbase/tools/types"

	"github.com/chatkeep/chatkeep/app/problem"
	"github.com/chatkeep/chatkeep/app/records"
)

const (
	// retention is how long a delivery is kept after its last change.
	retention = 7 * 24 * time.Hour
	// batchSize is how many deliveries one transaction of Prune changes.
	batchSize = 1000
)

// pruneStatements each change one batch.
var pruneStatements = []string{
	// Without this, the backlog of a receiver that cannot keep up would grow for ever.
	`UPDATE webhook_deliveries SET status = 'failed', nextAttemptAt = '', updated = {:now}, error = {:starved}
	WHERE id IN (SELECT id FROM webhook_deliveries WHERE updated < {:old} AND ` + isPending + ` LIMIT {:batch})`,

	`DELETE FROM webhook_deliveries
	WHERE id IN (SELECT id FROM webhook_deliveries WHERE updated < {:old} LIMIT {:batch})`,

	// The webhooks that deliveries name are found by stepping through the index, from each to the next.
	`WITH RECURSIVE named (id) AS (
		SELECT min(webhook) FROM webhook_deliveries
		UNION ALL
		SELECT (SELECT min(webhook) FROM webhook_deliveries WHERE webhook > named.id) FROM named WHERE id IS NOT NULL
	)
	DELETE FROM webhook_deliveries WHERE id IN (
		SELECT id FROM webhook_deliveries
		WHERE webhook IN (SELECT id FROM named EXCEPT SELECT id FROM webhooks) LIMIT {:batch})`,
}

// Prune deletes old deliveries, and those whose webhook is deleted.
func (s *Sender) Prune(ctx context.Context) {
	params := dbx.Params{
		"now": types.NowDateTime(), "old": records.Date(time.Now().Add(-retention)), "batch": batchSize,
		"starved": "Its turn did not come for a week: the receiver is too slow, or the server was down.",
	}
	for _, statement := range pruneStatements {
		for changed := int64(batchSize); changed == batchSize && ctx.Err() == nil; {
			err := s.transact(func(tx core.App) error {
				result, err := tx.DB().NewQuery(statement).Bind(params).Execute()
				if err == nil {
					changed, err = result.RowsAffected()
				}
				return err
			})
			if err != nil {
				s.app.Logger().Error("Old deliveries of webhooks were not deleted", "error", err)
				return
			}
		}
	}
}

// ForgetUser takes a deleted user's external id, which may well be an email, out of the deliveries.
func ForgetUser(tx core.App, user *core.Record) error {
	_, err := tx.DB().NewQuery(`
		UPDATE webhook_deliveries SET payload = json_set(payload, '$.data.user.externalId', '')
		WHERE user = {:id} AND payload ->> '$.data.user.externalId' != ''`).
		Bind(dbx.Params{"id": user.Id}).Execute()
	return problem.Wrap(err, "take the user out of webhooks' deliveries")
}
