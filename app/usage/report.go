package usage

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/pocketbase/dbx"

	"github.com/chatkeep/chatkeep/app/problem"
	"github.com/chatkeep/chatkeep/app/records"
)

// What a report can sum by.
const (
	ByUser  = "user"
	ByAgent = "agent"
	ByKey   = "key"
	ByDay   = "day"
)

// Query asks for the calls that began at From or later, and before To.
type Query struct {
	From, To time.Time
	By       string
	// User narrows it to one user's calls.
	User string
}

// Total sums the calls of one user, agent, key or day.
type Total struct {
	// ID is a day's date in UTC, and is empty for the calls that were made without a key.
	ID string `db:"id" json:"id"`
	// Name is empty for a day, and for what has been deleted.
	Name              string `db:"name" json:"name"`
	Calls             int64  `db:"calls" json:"calls"`
	EstimatedCalls    int64  `db:"estimatedCalls" json:"estimatedCalls"`
	InputTokens       int64  `db:"inputTokens" json:"inputTokens"`
	CachedInputTokens int64  `db:"cachedInputTokens" json:"cachedInputTokens"`
	OutputTokens      int64  `db:"outputTokens" json:"outputTokens"`
	Cost              Money  `db:"cost" json:"cost"`
}

// Tokens are those of input and output.
func (t Total) Tokens() int64 { return t.InputTokens + t.OutputTokens }

func (t *Total) add(more Total) {
	t.Calls += more.Calls
	t.EstimatedCalls += more.EstimatedCalls
	t.InputTokens += more.InputTokens
	t.CachedInputTokens += more.CachedInputTokens
	t.OutputTokens += more.OutputTokens
	t.Cost += more.Cost
}

// partsQuery reads a span. It is one statement, so that a call that ends meanwhile is in both tables or in neither.
const partsQuery = `
	SELECT %s, calls, estimatedCalls, inputTokens, cachedInputTokens, outputTokens, cost
	FROM usage_days
	WHERE day IN (SELECT value FROM json_each({:days})) AND user = {:whose} AND dimension = {:dimension}
	UNION ALL
	SELECT %s, sign, sign * estimated, sign * inputTokens, sign * cachedInputTokens, sign * outputTokens, sign * cost
	FROM (
		SELECT column1 AS since, column2 AS until, sign(column2 - column1) AS sign
		FROM (VALUES ({:from}, {:daysFrom}), ({:daysTo}, {:to}))
	) CROSS JOIN usage_calls ON at >= min(since, until) AND at < max(since, until)
	WHERE NOT open AND {:whose} IN ('*', user)`

var namesQuery = map[string]string{
	ByUser:  `SELECT id, iif(name = '', email, name) AS name FROM users`,
	ByAgent: `SELECT id, name FROM agents`,
	ByKey:   `SELECT id, name FROM keys`,
}

// Report sums the ended calls. Days are in their order, and all else has the most costly first.
func Report(ctx context.Context, db dbx.Builder, q Query) ([]Total, error) {
	if !q.From.Before(q.To) {
		return nil, problem.Invalid("from", "from must lie before to")
	}
	byID, err := q.sum(ctx, db)
	if err != nil {
		return nil, problem.Wrap(err, "sum the usage")
	}
	ids := slices.Sorted(maps.Keys(byID))
	if q.By != ByDay {
		var named []struct{ ID, Name string }
		err = db.NewQuery(namesQuery[q.By] + ` WHERE id IN (SELECT value FROM json_each({:ids}))`).
			Bind(dbx.Params{"ids": records.JSONList(ids)}).WithContext(ctx).All(&named)
		for _, row := range named {
			byID[row.ID].Name = row.Name
		}
		slices.SortStableFunc(ids, func(a, b string) int {
			return cmp.Or(cmp.Compare(byID[b].Cost, byID[a].Cost), cmp.Compare(byID[b].Tokens(), byID[a].Tokens()))
		})
	}
	found := make([]Total, len(ids))
	for i, id := range ids {
		found[i] = *byID[id]
	}
	return found, problem.Wrap(err, "read the names for the usage")
}

// sum adds the parts up in a map. GROUP BY would sort them first, which takes longer than reading them.
func (q Query) sum(ctx context.Context, db dbx.Builder) (map[string]*Total, error) {
	parts, err := q.parts(ctx, db)
	if err != nil {
		return nil, err
	}
	defer parts.Close()
	byID := map[string]*Total{}
	var part Total
	columns := []any{
		&part.ID, &part.Calls, &part.EstimatedCalls, &part.InputTokens, &part.CachedInputTokens, &part.OutputTokens,
		(*int64)(&part.Cost),
	}
	for parts.Next() {
		if err := parts.Scan(columns...); err != nil {
			return nil, err
		}
		total := byID[part.ID]
		if total == nil {
			total = &Total{ID: part.ID}
			byID[part.ID] = total
		}
		total.add(part)
	}
	maps.DeleteFunc(byID, func(_ string, total *Total) bool { return total.Calls == 0 })
	return byID, parts.Err()
}

func (q Query) parts(ctx context.Context, db dbx.Builder) (*dbx.Rows, error) {
	var oldest, newest int64
	err := db.NewQuery(`
		SELECT ifnull((SELECT min(at) FROM usage_calls), 0), ifnull((SELECT max(at) FROM usage_calls), 0)`).
		WithContext(ctx).Row(&oldest, &newest)
	if err != nil {
		return nil, err
	}
	// A call's time is cut to the second, so a period that ends now has to take in the present second.
	s := spanOf(q.From.Unix(), q.To.Add(time.Second-time.Nanosecond).Unix(), oldest, newest)
	days, _ := json.Marshal(s.days()) // numbers cannot fail to encode

	ofDay, ofCall, dimension := "id", q.By, q.By
	switch {
	case q.By == ByDay:
		ofDay, ofCall, dimension = "date(day * 86400, 'unixepoch')", "date(at, 'unixepoch')", ByAgent
	case q.By == ByUser && q.User != "":
		ofDay, dimension = "user", ByAgent
	}
	return db.NewQuery(fmt.Sprintf(partsQuery, ofDay, ofCall)).Bind(dbx.Params{
		"days": string(days), "whose": cmp.Or(q.User, "*"), "dimension": dimension,
		"from": s.from, "to": s.to, "daysFrom": s.daysFrom, "daysTo": s.daysTo,
	}).WithContext(ctx).Rows()
}
