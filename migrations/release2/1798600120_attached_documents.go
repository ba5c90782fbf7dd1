package release2

import (
	"github.com/pocketbase/pocketbase/core"
	"github.com/pocketbase/pocketbase/migrations"
)

// A document can be ten times the size of an image.
func init() {
	migrations.Register(func(app core.App) error {
		messages, err := app.FindCollectionByNameOrId("messages")
		if err != nil {
			return err
		}
		messages.Fields.GetByName("files").(*core.FileField).MaxSize = 100 << 20
		return app.Save(messages)
	}, nil)
}
