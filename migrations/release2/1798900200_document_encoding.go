package release2

import (
	"fmt"

	"github.com/pocketbase/pocketbase/core"
	"github.com/pocketbase/pocketbase/migrations"
)

func init() {
	migrations.Register(func(app core.App) error {
		documents, err := app.FindCollectionByNameOrId("documents")
		if err != nil {
			return fmt.Errorf("find documents: %w", err)
		}
		documents.Fields.Add(&core.TextField{Name: "assumedEncoding", Max: 40})
		return app.Save(documents)
	}, nil)
}
