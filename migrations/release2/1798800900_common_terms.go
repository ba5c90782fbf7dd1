package release2

import (
	"github.com/pocketbase/pocketbase/core"
	"github.com/pocketbase/pocketbase/migrations"
)

// A segment of the documents' index lists the terms that nearly all its passages have, so that a search can skip them.
func init() {
	migrations.Register(func(app core.App) error {
		_, err := app.DB().NewQuery(`ALTER TABLE document_segments ADD common TEXT NOT NULL DEFAULT ''`).Execute()
		return err
	}, nil)
}
