package bots

import (
	"database/sql"
	"errors"

	"github.com/pocketbase/dbx"
	"github.com/pocketbase/pocketbase/core"
)

// execute runs a statement, and returns how many rows it changed.
func execute(app core.App, statement string, params dbx.Params) (int64, error) {
	result, err := app.NonconcurrentDB().NewQuery(statement).Bind(params).Execute()
	if err != nil {
		return 0, err
	}
	return result.RowsAffected()
}

func ignoreNoRows(err error) error {
	if errors.Is(err, sql.ErrNoRows) {
		return nil
	}
	return err
}
