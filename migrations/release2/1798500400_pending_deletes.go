package release2

import (
	"github.com/pocketbase/pocketbase/core"
	"github.com/pocketbase/pocketbase/migrations"
)

// Deleting a user, an agent or a workspace takes many transactions. A row here says that one has begun.
func init() {
	migrations.Register(func(app core.App) error {
		_, err := app.DB().NewQuery(`
			CREATE TABLE pending_deletes (
				collection TEXT NOT NULL,
				id         TEXT NOT NULL,
				PRIMARY KEY (collection, id)
			) WITHOUT ROWID`).Execute()
		return err
	}, nil)
}
