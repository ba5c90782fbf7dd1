package usage

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"time"

	"github.com/pocketbase/dbx"

	"github.com/chatkeep/chatkeep/app/problem"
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

// totals takes whole days from their sums, and the hours before and after those from the calls.
const totals = `
	SELECT id, ifnull((%s), '') AS name, sum(calls) AS calls, sum(estimatedCalls) AS estimatedCalls,
		sum(inputTokens) AS inputTokens, sum(cachedInputTokens) AS cachedInputTokens,
		sum(outputTokens) AS outputTokens, sum(cost) AS cost
	FROM (
		SELECT %s AS id, calls, estimatedCalls, inputTokens, cachedInputTokens, outputTokens, cost
		FROM usage_days
		WHERE day IN (SELECT value FROM json_each({:days})) AND user = {:whose} AND dimension = {:dimension}
		UNION ALL
		SELECT %s, 1, estimated, inputTokens, cachedInputTokens, outputTokens, cost
		FROM usage_calls
		WHERE (at >= {:from} AND at < {:daysFrom} OR at >= {:daysTo} AND at < {:to})
			AND NOT open AND {:whose} IN ('*', user)
	) AS summed GROUP BY id`

var nameOf = map[string]string{
	ByUser:  `SELECT iif(name = '', email, name) FROM users WHERE id = summed.id`,
	ByAgent: `SELECT name FROM agents WHERE id = summed.id`,
	ByKey:   `SELECT name FROM keys WHERE id = summed.id`,
	ByDay:   `NULL`,
}

// Report sums the ended calls. Days are in their order, and all else has the most costly first.
func Report(ctx context.Context, db dbx.Builder, q Query) ([]Total, error) {
	if !q.From.Before(q.To) {
		return nil, problem.Invalid("from", "from must lie before to")
	}
	params, err := q.params(db)
	if err != nil {
		return nil, err
	}
	ofDay, ofCall := "id", q.By
	switch {
	case q.By == ByDay:
		ofDay, ofCall, params["dimension"] = "date(day * 86400, 'unixepoch')", "date(at, 'unixepoch')", ByAgent
	case q.By == ByUser && q.User != "":
		ofDay, params["dimension"] = "user", ByAgent
	}
	found := []Total{}
	err = db.NewQuery(fmt.Sprintf(totals, nameOf[q.By], ofDay, ofCall)).Bind(params).WithContext(ctx).All(&found)
	if q.By != ByDay {
		slices.SortStableFunc(found, func(a, b Total) int {
			return cmp.Or(cmp.Compare(b.Cost, a.Cost), cmp.Compare(b.Tokens(), a.Tokens()))
		})
	}
	return found, problem.Wrap(err, "sum the usage")
}

func (q Query) params(db dbx.Builder) (dbx.Params, error) {
	var oldest, newest day
	err := db.NewQuery(`
		SELECT ifnull((SELECT min(day) FROM usage_days), 0), ifnull((SELECT max(day) FROM usage_days), 0)`).
		Row(&oldest, &newest)
	first, end := dayOf(q.From.Add(-time.Nanosecond))+1, dayOf(q.To)
	days := []day{}
	for d := max(first, oldest); d < min(end, newest+1); d++ {
		days = append(days, d)
	}
	list, _ := json.Marshal(days) // numbers cannot fail to encode
	// A call's time is cut to the second, so a period that ends now has to take in the present second.
	from, to := q.From.Unix(), q.To.Add(time.Second-time.Nanosecond).Unix()
	daysFrom := min(first.start().Unix(), to)
	return dbx.Params{
		"days": string(list), "whose": cmp.Or(q.User, "*"), "dimension": q.By,
		"from": from, "to": to, "daysFrom": daysFrom, "daysTo": max(end.start().Unix(), daysFrom),
	}, problem.Wrap(err, "find the ledger's days")
}
