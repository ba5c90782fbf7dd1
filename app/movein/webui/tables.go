package webui

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/ncruces/go-sqlite3"
	"github.com/tidwall/gjson"

	"github.com/chatkeep/chatkeep/app/importer"
	"github.com/chatkeep/chatkeep/app/sqlite"
)

const (
	// maxRows bounds the tables that are held in memory. Chats and files are not among them.
	maxRows = 500_000
	// maxColumnBytes is the size of the largest value that is read, and maxSmallColumnBytes that of
	// one in a table that is held in memory. A model's description holds its picture.
	maxColumnBytes      = importer.MaxChatBytes
	maxSmallColumnBytes = 16 << 20
)

// required are the tables and columns that every Open WebUI since 0.4 has.
var required = []struct{ table, columns string }{
	{"user", "id email role"},
	{"auth", "id password"},
	{"chat", "id user_id chat"},
	{"group", "id name"},
	{"file", "id user_id filename"},
	{"folder", "id name"},
	{"model", "id user_id"},
	{"prompt", "command user_id content"},
}

// connect opens the copy so that nothing which the database defines is run: no view, trigger,
// virtual table or computed column.
func (s *Source) connect(ctx context.Context) error {
	conn, err := sqlite.Connect(s.copyPath(), sqlite3.OPEN_READWRITE)
	if err != nil {
		return readFault(ctx, err)
	}
	s.conn, s.closers = conn, append(s.closers, conn)
	for option, on := range map[sqlite3.DBConfig]bool{
		sqlite3.DBCONFIG_DEFENSIVE: true, sqlite3.DBCONFIG_NO_CKPT_ON_CLOSE: true,
		sqlite3.DBCONFIG_TRUSTED_SCHEMA: false, sqlite3.DBCONFIG_ENABLE_VIEW: false,
		sqlite3.DBCONFIG_ENABLE_TRIGGER: false,
	} {
		if _, err := conn.Config(option, on); err != nil {
			return fmt.Errorf("configure SQLite: %w", err)
		}
	}
	err = conn.Exec(`PRAGMA locking_mode = EXCLUSIVE; PRAGMA query_only = ON; PRAGMA cell_size_check = ON;`)
	if err != nil {
		return readFault(ctx, err)
	}

	s.columns = map[string][]string{}
	err = s.query(ctx, `
		SELECT t.name AS "table", c.name AS "column" FROM sqlite_schema t, pragma_table_info(t.name) c
		WHERE t.type = 'table' AND t.rootpage > 0`, nil,
		func(r row) error {
			s.columns[r.text("table")] = append(s.columns[r.text("table")], r.text("column"))
			return nil
		})
	return cmp.Or(err, s.checkSchema())
}

func (s *Source) checkSchema() error {
	if !s.has("auth") || !s.has("user") || !s.has("chat") {
		return refusal("this database is not Open WebUI's: it lacks one of the tables user, auth and chat")
	}
	if !s.has("group") {
		return refusal("this database is from an Open WebUI older than 0.4, which had no groups. " +
			"Start a newer Open WebUI on a copy of its data folder, which upgrades it, and move that in")
	}
	for _, need := range required {
		for column := range strings.FieldsSeq(need.columns) {
			if !s.hasColumn(need.table, column) {
				return refusal("the database has no column %s.%s, which every Open WebUI from 0.4 to 0.12 has. "+
					"If it is from a newer one, upgrade Chatkeep", need.table, column)
			}
		}
	}
	return nil
}

func (s *Source) has(table string) bool { return s.columns[table] != nil }

func (s *Source) hasColumn(table, column string) bool {
	return slices.Contains(s.columns[table], column)
}

// A row has text, numbers and nulls. A value that was too large to read is false.
type row map[string]gjson.Result

func (r row) text(column string) string {
	if r.isTooLarge(column) {
		return ""
	}
	return r[column].String()
}

// json reads a column that holds JSON as text.
func (r row) json(column string) gjson.Result { return gjson.Parse(r[column].Str) }

func (r row) isTooLarge(column string) bool { return r[column].Type == gjson.False }

// isOff is true for a flag that is there and not set. Older schemas lack some.
func (r row) isOff(column string) bool { return r[column].Type != gjson.Null && !r[column].Bool() }

// selection is a statement's start. A column that this schema lacks reads as null, and one
// that is past the limit as an empty blob, without being loaded.
func (s *Source) selection(table, columns string, limit int) string {
	var list []string
	for column := range strings.FieldsSeq(columns) {
		value := "NULL"
		if s.hasColumn(table, column) {
			value = fmt.Sprintf(`CASE WHEN octet_length(%s) > %d THEN x'' ELSE %[1]s END`, quote(column), limit)
		}
		list = append(list, value+" AS "+quote(column))
	}
	return "SELECT " + strings.Join(list, ", ") + " FROM " + quote(table) + " t"
}

func quote(name string) string { return `"` + strings.ReplaceAll(name, `"`, `""`) + `"` }

// each reads a table that its caller holds in memory. One that this schema lacks has no rows.
func (s *Source) each(ctx context.Context, table, columns string, use func(row)) error {
	if !s.has(table) {
		return nil
	}
	count := 0
	return s.query(ctx, s.selection(table, columns, maxSmallColumnBytes), nil, func(r row) error {
		if count++; count > maxRows {
			return refusal("the table %s has more than %d rows, which is the limit", table, maxRows)
		}
		use(r)
		return nil
	})
}

// find returns the row with this id, or nil.
func (s *Source) find(ctx context.Context, table, columns, id string) (found row, err error) {
	statement := s.selection(table, columns, maxColumnBytes) + " WHERE t.id = ? LIMIT 1"
	err = s.query(ctx, statement, []string{id}, func(r row) error {
		found = r
		return nil
	})
	return found, err
}

func (s *Source) count(ctx context.Context, table string) (count int, err error) {
	err = s.query(ctx, "SELECT count(*) AS count FROM "+quote(table), nil, func(r row) error {
		count = int(r["count"].Int())
		return nil
	})
	return count, err
}

// query holds one row in memory at a time. It returns an error of use as it is.
func (s *Source) query(ctx context.Context, statement string, args []string, use func(row) error) error {
	defer s.conn.SetInterrupt(s.conn.SetInterrupt(ctx))
	stmt, _, err := s.conn.Prepare(statement)
	if err != nil {
		return readFault(ctx, err)
	}
	defer stmt.Close()
	for i, arg := range args {
		if err := stmt.BindText(i+1, arg); err != nil {
			return readFault(ctx, err)
		}
	}
	for stmt.Step() {
		r := row{}
		for i := range stmt.ColumnCount() {
			r[stmt.ColumnName(i)] = columnValue(stmt, i)
		}
		if err := use(r); err != nil {
			return err
		}
	}
	return readFault(ctx, stmt.Err())
}

func columnValue(stmt *sqlite3.Stmt, i int) gjson.Result {
	kind := stmt.ColumnType(i)
	text := strings.ToValidUTF8(stmt.ColumnText(i), "\ufffd")
	switch {
	case kind == sqlite3.NULL:
		return gjson.Result{}
	case kind == sqlite3.BLOB && text == "":
		return gjson.Result{Type: gjson.False}
	case kind == sqlite3.INTEGER || kind == sqlite3.FLOAT:
		number, _ := strconv.ParseFloat(text, 64) // SQLite has written it
		return gjson.Result{Type: gjson.Number, Raw: text, Num: number}
	default:
		return gjson.Result{Type: gjson.String, Str: text}
	}
}

// readFault tells a fault of the database from one of this server's disk.
func readFault(ctx context.Context, err error) error {
	switch {
	case err == nil:
		return nil
	case ctx.Err() != nil:
		return ctx.Err()
	case errors.Is(err, sqlite3.IOERR), errors.Is(err, sqlite3.FULL), errors.Is(err, sqlite3.CANTOPEN):
		return fmt.Errorf("read the copy of the database: %w", err)
	default:
		return refusal("the database is damaged or incomplete (%.200q). Stop Open WebUI, and copy it again", err)
	}
}

// kept copies a part of a JSON column, which would otherwise hold the whole column in memory.
func kept(value gjson.Result) string { return strings.Clone(value.Str) }

func keptList(values gjson.Result) (list []string) {
	for _, value := range values.ForEach {
		if value.Str != "" {
			list = append(list, kept(value))
		}
	}
	return list
}

// holdsSomething is false for null, blank text, and an empty list or object.
func holdsSomething(value gjson.Result) bool {
	return strings.Trim(value.String(), "[]{} \t\r\n") != ""
}
