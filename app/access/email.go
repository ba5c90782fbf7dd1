package access

import (
	"database/sql"
	"fmt"
	"slices"
	"strings"

	"github.com/pocketbase/dbx"
	validation "github.com/pocketbase/ozzo-validation/v4"
	"github.com/pocketbase/pocketbase/core"
)

// FindByEmail returns the login with this email in any case, or sql.ErrNoRows. Release 1 let
// two logins differ in case alone, so the one that is spelt exactly so comes first.
//
// PocketBase's own lookup knows no such order, and no case beyond A to Z.
func FindByEmail(app core.App, collection, email string) (*core.Record, error) {
	ids, err := idsByEmail(app, collection, email)
	if err != nil {
		return nil, err
	}
	if len(ids) == 0 {
		return nil, sql.ErrNoRows
	}
	return app.FindRecordById(collection, ids[0])
}

// CheckEmailIsFree refuses a new or changed email that another login has in any case.
func CheckEmailIsFree(app core.App, login *core.Record) error {
	if login.Email() == "" || login.Email() == login.Original().Email() && !login.IsNew() {
		return nil
	}
	ids, err := idsByEmail(app, login.Collection().Name, login.Email())
	if err != nil {
		return err
	}
	if slices.ContainsFunc(ids, func(id string) bool { return id != login.Id }) {
		taken := validation.NewError("validation_not_unique", "Value must be unique")
		return validation.Errors{core.FieldNameEmail: taken}
	}
	return nil
}

func idsByEmail(app core.App, collection, email string) ([]string, error) {
	var candidates []struct {
		ID    string `db:"id"`
		Email string `db:"email"`
	}
	err := app.DB().Select("id", "email").From(collection).
		Where(dbx.NewExp("length(email) = length({:email})")).
		OrderBy("(email = {:email}) DESC", "rowid").Bind(dbx.Params{"email": email}).All(&candidates)
	if err != nil {
		return nil, fmt.Errorf("look up an email: %w", err)
	}
	var ids []string
	for _, candidate := range candidates {
		if email != "" && strings.EqualFold(candidate.Email, email) {
			ids = append(ids, candidate.ID)
		}
	}
	return ids, nil
}
