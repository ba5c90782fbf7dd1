package release2

import (
	"github.com/pocketbase/pocketbase/core"
	"github.com/pocketbase/pocketbase/migrations"
)

// Files that are being stored ahead of their message, or were when a process died. files is a JSON list of names.
const uploadsTable = `CREATE TABLE uploads (message TEXT NOT NULL, files TEXT NOT NULL, PRIMARY KEY (message, files))`

func init() {
	migrations.Register(func(app core.App) error {
		_, err := app.DB().NewQuery(uploadsTable).Execute()
		return err
	}, nil)
}
