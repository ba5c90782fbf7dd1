package access

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"strings"

	"github.com/pocketbase/dbx"
	"github.com/pocketbase/pocketbase/core"
	"github.com/pocketbase/pocketbase/tools/search"
)

// Matches reports whether the caller's filter passes a record, given as the JSON that they may
// see of it. The record need not be stored any more, so this can run long after its event.
func (r Reader) Matches(ctx context.Context, c *core.Collection, record string) (bool, error) {
	filter := r.Request.Query[search.FilterQueryParam]
	if strings.Contains(filter, "@collection.") || strings.Contains(filter, "@request.") {
		return false, errors.New("only superusers can filter by @collection and @request")
	}
	query := r.App.ConcurrentDB().Select("(1)").Limit(1).WithContext(ctx)
	if err := r.startFrom(query, c, rowFromJSON(c), dbx.Params{"record": record}); err != nil {
		return false, err
	}
	resolver := r.callersResolver(c)
	where, err := search.FilterData(filter).BuildExpr(resolver)
	if err != nil {
		return false, fmt.Errorf("read the filter: %w", err)
	}
	if err := resolver.UpdateQuery(query); err != nil {
		return false, fmt.Errorf("follow the relations: %w", err)
	}
	err = query.AndWhere(where).Row(new(int))
	if errors.Is(err, sql.ErrNoRows) {
		return false, nil
	}
	return err == nil, err
}

// rowFromJSON returns the SQL for a row with the values in the parameter "record". The
// casts make them compare as the table's columns do.
func rowFromJSON(c *core.Collection) string {
	columns := make([]string, len(c.Fields))
	for i, field := range c.Fields {
		affinity := "TEXT"
		if field.Type() == core.FieldTypeNumber || field.Type() == core.FieldTypeBool {
			affinity = "NUMERIC"
		}
		const column = "CAST(ifnull(sent.json ->> '%[1]s', '') AS %[2]s) AS [[%[1]s]]"
		columns[i] = fmt.Sprintf(column, field.GetName(), affinity)
	}
	return "SELECT " + strings.Join(columns, ", ") + " FROM (SELECT {:record} AS json) sent LIMIT -1 OFFSET 0"
}
