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

// The filter_ files run a caller's filter and sort on the rows that they may read, and on no others.
//
// PocketBase puts a collection's rule and the caller's filter into one WHERE clause. SQLite
// evaluates that in any order, so an error or a delay tells the caller what a hidden row holds.
// Here the rule selects the rows in a subquery of its own, which the filter cannot enter.

// Reader is a request that reads records, from anyone but a superuser.
type Reader struct {
	App     core.App
	Request *core.RequestInfo
	// AllEmailsOf names an auth collection whose emails a hook shows to this caller.
	AllEmailsOf string
}

// listRule is what a row must meet for the caller to list it.
func (r Reader) listRule(c *core.Collection) (condition, error) {
	rule, err := ruleFor(r.Request.Auth, c.ListRule)
	return and(rule, ActorOf(r.Request.Auth).withinLimit(c)), err
}

// selectRows returns the SQL for the rows of a collection that meet a condition, and adds
// its values to params. SQLite never merges a subquery that has an OFFSET into the query
// around it, and moves no condition into one that has a LIMIT.
func (r Reader) selectRows(c *core.Collection, where dbx.Expression, params dbx.Params) (string, error) {
	columns, err := r.columns(c, params)
	if err != nil {
		return "", err
	}
	rows := r.App.ConcurrentDB().Select(columns...).From(c.Name).Where(where)
	return embed(rows, params) + " LIMIT -1 OFFSET 0", nil
}

func (r Reader) columns(c *core.Collection, params dbx.Params) ([]string, error) {
	columns := c.Fields.FieldNames()
	if !c.IsView() {
		columns = append(columns, "_rowid_ AS _rowid_")
	}
	if c.Name == "sessions" && !ActorOf(r.Request.Auth).SeesInsights() {
		for _, name := range InsightFields {
			columns[slices.Index(columns, name)] = "('') AS " + name
		}
	}
	if !r.hidesEmails(c) {
		return columns, nil
	}
	shown, err := r.showsEmail(c)
	if err != nil {
		return nil, err
	}
	email := r.App.ConcurrentDB().Select("email").Where(shown)
	for i, name := range columns {
		if name == core.FieldNameEmail {
			columns[i] = "COALESCE((" + embed(email, params) + "), '') AS email"
		}
	}
	return columns, nil
}

// hidesEmails reports whether some emails of a collection may be hidden from the caller.
// PocketBase keeps those from comparisons, but not from sorts and functions.
func (r Reader) hidesEmails(c *core.Collection) bool { return c.IsAuth() && c.Name != r.AllEmailsOf }

// showsEmail holds for the records whose email PocketBase shows to the caller.
func (r Reader) showsEmail(c *core.Collection) (dbx.Expression, error) {
	managed, err := ruleFor(r.Request.Auth, c.ManageRule)
	if err != nil {
		return nil, err
	}
	return r.rowMeets(c, or(managed, `(emailVisibility = true || id = @request.auth.id)`))
}

// allowedRows holds for the rows that meet both what is left of a rule and keys.
func (r Reader) allowedRows(c *core.Collection, rule, keys condition) (dbx.Expression, error) {
	// A rule that names the caller picks a few rows, which an index finds.
	if strings.Contains(string(rule), authPrefix) {
		return r.rowIsAmong(c, and(rule, keys))
	}
	// Any other may pass nearly all, and collecting those would take far longer than filling a page.
	allowed, err := r.rowMeets(c, rule)
	if err != nil {
		return nil, err
	}
	narrowed, _, err := r.compile(c, keys)
	if err != nil {
		return nil, err
	}
	return dbx.And(narrowed, allowed), nil
}

// rowIsAmong finds all the rows that meet a condition first, and then reads those alone.
func (r Reader) rowIsAmong(c *core.Collection, wanted condition) (dbx.Expression, error) {
	key := "[[" + c.Name + "._rowid_]]"
	if c.IsView() {
		key = "[[" + c.Name + ".id]]"
	}
	return r.subquery(key+" IN ", c, wanted, r.App.ConcurrentDB().Select(key).From(c.Name))
}

// rowMeets tests a condition on each row in turn.
func (r Reader) rowMeets(c *core.Collection, wanted condition) (dbx.Expression, error) {
	if wanted == always || wanted == never {
		constant, _, err := r.compile(c, wanted)
		return constant, err
	}
	return r.subquery("EXISTS ", c, wanted, r.App.ConcurrentDB().Select("(1)").From("(SELECT 1)"))
}

// subquery gives query the condition and the joins that it needs, and makes it the operand of operator.
func (r Reader) subquery(
	operator string, c *core.Collection, wanted condition, query *dbx.SelectQuery,
) (dbx.Expression, error) {
	where, resolver, err := r.compile(c, wanted)
	if err != nil {
		return nil, err
	}
	if err := resolver.UpdateQuery(query); err != nil {
		return nil, fmt.Errorf("join what the rule of %s needs: %w", c.Name, err)
	}
	params := dbx.Params{}
	return dbx.NewExp(operator+"("+embed(query.Where(where).Distinct(false), params)+")", params), nil
}

func (r Reader) compile(c *core.Collection, wanted condition) (dbx.Expression, search.FieldResolver, error) {
	resolver := core.NewRecordFieldResolver(r.App, c, r.Request, true)
	switch wanted {
	case always:
		return dbx.NewExp("TRUE"), resolver, nil
	case never:
		return dbx.NewExp("FALSE"), resolver, nil
	}
	// The keys come from a filter, which may be as long as the rule.
	where, err := search.FilterData(wanted).BuildExprWithLimit(resolver, 2*search.DefaultFilterExprLimit)
	if err != nil {
		return nil, nil, fmt.Errorf("compile the rule of %s: %w", c.Name, err)
	}
	return where, resolver, nil
}

// embed returns a query's SQL for use inside another, and adds its values to params.
func embed(query *dbx.SelectQuery, params dbx.Params) string {
	built := query.Bind(params).Build()
	maps.Copy(params, built.Params())
	return built.SQL()
}
