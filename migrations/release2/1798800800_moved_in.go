package release2

import (
	"github.com/pocketbase/pocketbase/core"
	"github.com/pocketbase/pocketbase/migrations"
)

// A row outlives its record, so that a later move does not bring back what was deleted here.
// Its key is a digest, and so tells nothing of a person who has been erased.
const movedInTable = `
	CREATE TABLE moved_in (
		key    TEXT PRIMARY KEY,
		record TEXT NOT NULL
	) WITHOUT ROWID;`

func init() {
	migrations.Register(func(app core.App) error {
		_, err := app.DB().NewQuery(movedInTable).Execute()
		return err
	}, nil)
}
