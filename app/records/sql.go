package records

import (
	"database/sql"
	"strings"

	"github.com/pocketbase/dbx"
	"github.com/pocketbase/pocketbase/core"
)

// dbx searches a statement's text for its placeholders each time, which takes longer than a lookup by
// id. So the statements of every turn go to database/sql directly, with SQLite's own placeholders.

// DB is database/sql's part of a connection pool or a transaction.
type DB interface {
	Exec(query string, args ...any) (sql.Result, error)
	Query(query string, args ...any) (*sql.Rows, error)
	QueryRow(query string, args ...any) *sql.Row
}

// SQL returns app's transaction. Outside one it returns the readers, which must not be used to write.
func SQL(app core.App) DB {
	if tx, ok := app.ConcurrentDB().(*dbx.Tx); ok {
		return tx.Builder.(*dbx.SqliteBuilder).Executor().(*sql.Tx)
	}
	return app.ConcurrentDB().(*dbx.DB).DB()
}

// Strings returns the one column of a query's rows.
func Strings(app core.App, query string, args ...any) (values []string, err error) {
	rows, err := SQL(app).Query(query, args...)
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	for rows.Next() {
		var value string
		if err := rows.Scan(&value); err != nil {
			return nil, err
		}
		values = append(values, value)
	}
	return values, rows.Err()
}

// lookUp is FindRecordById without the query builder.
func lookUp(app core.App, name, id string) (*core.Record, error) {
	collection, err := app.FindCachedCollectionByNameOrId(name)
	if err != nil {
		return nil, err
	}
	if collection.IsAuth() { // PostScan would not keep its password's hash
		return app.FindRecordById(collection, id)
	}
	columns := make([]sql.NullString, len(collection.Fields))
	targets := make([]any, len(columns))
	for i := range columns {
		targets[i] = &columns[i]
	}
	query := "SELECT `" + strings.Join(collection.Fields.FieldNames(), "`, `") + "` FROM `" + collection.Name + "` WHERE id = ?"
	if err := SQL(app).QueryRow(query, id).Scan(targets...); err != nil {
		return nil, err
	}

	record := core.NewRecord(collection)
	for i, field := range collection.Fields {
		isEmpty := !columns[i].Valid || (columns[i].String == "" && field.Type() == core.FieldTypeText)
		if isEmpty { // the record has that value already
			continue
		}
		value, err := field.PrepareValue(record, columns[i].String)
		if err != nil {
			return nil, err
		}
		record.SetRaw(field.GetName(), value)
	}
	return record, record.PostScan()
}

// Exists reports whether a SELECT statement yields a row.
func Exists(app core.App, query string, args ...any) (found bool, err error) {
	err = SQL(app).QueryRow("SELECT EXISTS ("+query+")", args...).Scan(&found)
	return found, err
}

// Execute runs statements that share their parameters, and stops at the first to fail.
func Execute(db dbx.Builder, params dbx.Params, statements ...string) error {
	for _, statement := range statements {
		if _, err := db.NewQuery(statement).Bind(params).Execute(); err != nil {
			return err
		}
	}
	return nil
}
