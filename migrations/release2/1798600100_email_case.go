package release2

import (
	"fmt"

	"github.com/pocketbase/pocketbase/core"
	"github.com/pocketbase/pocketbase/migrations"
	"github.com/pocketbase/pocketbase/tools/dbutils"
)

// PocketBase ignores an email's case wherever its unique index does. Logins that already
// differ in case alone are kept out of the index, all but the oldest, so that each still works.
func init() {
	migrations.Register(func(app core.App) error {
		for _, name := range []string{"users", core.CollectionNameSuperusers} {
			if err := ignoreEmailCase(app, name); err != nil {
				return fmt.Errorf("ignore the case of emails in %s: %w", name, err)
			}
		}
		return nil
	}, nil)
}

func ignoreEmailCase(app core.App, name string) error {
	logins, err := app.FindCollectionByNameOrId(name)
	if err != nil {
		return err
	}
	var twins string
	err = app.DB().NewQuery(fmt.Sprintf(`
		SELECT coalesce(group_concat(quote(id), ', '), '') FROM %[1]s
		WHERE email != '' AND rowid NOT IN (SELECT min(rowid) FROM %[1]s GROUP BY lower(email))`, name)).Row(&twins)
	if err != nil {
		return err
	}
	where := "`email` != ''"
	if twins != "" {
		where += " AND `id` NOT IN (" + twins + ")"
	}
	index, found := dbutils.FindSingleColumnUniqueIndex(logins.Indexes, core.FieldNameEmail)
	if !found {
		return fmt.Errorf("it has no unique index on %s", core.FieldNameEmail)
	}
	logins.AddIndex(index.IndexName, true, "`email` COLLATE NOCASE", where)
	return app.Save(logins)
}
