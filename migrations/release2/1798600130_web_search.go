package release2

import (
	"github.com/pocketbase/pocketbase/core"
	"github.com/pocketbase/pocketbase/migrations"
)

// Its one row is the admins' choice of a search service.
const webSearchTable = `
	CREATE TABLE web_search (service TEXT NOT NULL, url TEXT NOT NULL, key TEXT NOT NULL);
	INSERT INTO web_search VALUES ('', '', '');`

func init() {
	migrations.Register(func(app core.App) error {
		_, err := app.DB().NewQuery(webSearchTable).Execute()
		return err
	}, nil)
}
