package access

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/pocketbase/dbx"
	"github.com/pocketbase/pocketbase/core"
	"github.com/pocketbase/pocketbase/tools/search"
)

// baseRows names the rows that a query starts from. For a sort by @rowid, PocketBase takes the
// letters of the whole FROM clause for the table's name, so this has none to add to the alias.
const baseRows = "$"

// restrict makes query start from the rows of c that meet base, or from its table if base is nil.
func (r Reader) restrict(query *dbx.SelectQuery, c *core.Collection, base dbx.Expression) error {
	params := dbx.Params{}
	if base == nil {
		return r.startFrom(query, c, "", params)
	}
	rows, err := r.selectRows(c, base, params)
	if err != nil {
		return err
	}
	return r.startFrom(query, c, rows, params)
}

// startFrom makes query start from the given SQL, if any, in place of the table of c. Where the
// caller's filter or sort follows a relation, it finds only records that they may list.
func (r Reader) startFrom(query *dbx.SelectQuery, c *core.Collection, rows string, params dbx.Params) error {
	related, err := r.restrictJoins(query, c, params)
	if err != nil {
		return err
	}
	var definitions, renamings []string
	if rows != "" {
		definitions = append(definitions, fmt.Sprintf("`%s` AS (%s)", baseRows, rows))
		query.From(baseRows + " " + c.Name)
	}
	// The rules must see the real tables, so the subqueries take the tables' names one level further in.
	for _, table := range slices.Sorted(maps.Keys(related)) {
		definitions = append(definitions, fmt.Sprintf("`readable %s` AS (%s)", table, related[table]))
		renamings = append(renamings, fmt.Sprintf("`%[1]s` AS (SELECT * FROM `readable %[1]s`)", table))
	}
	opening := with(definitions)
	if len(renamings) > 0 {
		opening += " SELECT * FROM (" + with(renamings)
		query.PostFragment(")")
	}
	query.PreFragment(opening).Bind(params)
	return nil
}

func with(definitions []string) string {
	if len(definitions) == 0 {
		return ""
	}
	return "WITH " + strings.Join(definitions, ", ")
}

// restrictJoins returns, by table, the SQL for the readable rows of the collections that the caller's
// filter and sort reach. It leaves out of query the rows that lead to a hidden record, as PocketBase does.
func (r Reader) restrictJoins(
	query *dbx.SelectQuery, c *core.Collection, params dbx.Params,
) (map[string]string, error) {
	joins, err := r.joinsOf(c)
	if err != nil {
		return nil, err
	}
	related := map[string]string{}
	for _, join := range joins {
		table, alias, _ := strings.Cut(join.Table, " ")
		if strings.HasPrefix(table, "json_each(") { // the values of a list, not a collection
			continue
		}
		readable, err := r.relatedRows(table, params)
		if err != nil {
			return nil, err
		}
		if readable == "" {
			continue
		}
		related[table] = readable
		stored := embed(r.App.ConcurrentDB().Select("(1)").From("main."+table+" "+alias).Where(join.On), params)
		query.AndWhere(dbx.NewExp(fmt.Sprintf("[[%s.id]] IS NOT NULL OR NOT EXISTS (%s)", alias, stored)))
	}
	return related, nil
}

// joinsOf returns the joins that PocketBase will make for the caller's filter and sort.
func (r Reader) joinsOf(c *core.Collection) ([]dbx.JoinInfo, error) {
	resolver := r.callersResolver(c)
	if filter := r.Request.Query[search.FilterQueryParam]; filter != "" {
		if len(filter) > search.MaxFilterLength {
			return nil, search.ErrFilterLengthLimit
		}
		if _, err := search.FilterData(filter).BuildExpr(resolver); err != nil {
			return nil, fmt.Errorf("read the filter: %w", err)
		}
	}
	if sort := r.Request.Query[search.SortQueryParam]; sort != "" {
		if strings.Count(sort, ",") >= search.DefaultSortExprLimit {
			return nil, search.ErrSortExprLimit
		}
		for _, field := range search.ParseSortFromString(sort) {
			if _, err := field.BuildExpr(resolver); err != nil {
				return nil, fmt.Errorf("read the sort: %w", err)
			}
		}
	}
	scratch := r.App.ConcurrentDB().Select()
	if err := resolver.UpdateQuery(scratch); err != nil {
		return nil, fmt.Errorf("follow the relations: %w", err)
	}
	return scratch.Info().Join, nil
}

// callersResolver refuses hidden fields, and leaves the list rules to restrict.
func (r Reader) callersResolver(c *core.Collection) *core.RecordFieldResolver {
	return core.NewRecordFieldResolver(listApp{App: r.App}, withoutListRule(c), r.Request, false)
}

// relatedRows returns the SQL for what the caller may list of a collection, or "" if that is all of it.
func (r Reader) relatedRows(name string, params dbx.Params) (string, error) {
	c, err := r.App.FindCachedCollectionByNameOrId(name)
	if err != nil {
		return "", fmt.Errorf("find the collection %s: %w", name, err)
	}
	rule, err := r.listRule(c)
	if err != nil || r.isWhole(c, rule) {
		return "", err
	}
	allowed, err := r.allowedRows(c, rule, always)
	if err != nil {
		return "", err
	}
	return r.selectRows(c, allowed, params)
}

// isWhole reports whether a collection's table holds nothing that the caller may not read.
// A view never counts as whole, because SQLite would move a filter into the tables beneath it.
func (r Reader) isWhole(c *core.Collection, rule condition) bool {
	return rule == always && !c.IsView() && !r.hidesEmails(c)
}
