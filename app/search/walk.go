package search

import (
	"context"
	"database/sql"

	"github.com/pocketbase/dbx"
)

// A prefix is common while at least this many of every so many entries have it.
const (
	commonHits   = 8
	commonWindow = 400
)

// walk goes back through the index of short texts.
type walk struct {
	ctx   context.Context
	db    dbx.Builder
	scope Scope
	visit visitor
	// before is the last entry that has been looked at.
	before int64
	// stepsLeft is how many more may be. It is zero afterwards only if the walk was cut short.
	stepsLeft int
}

// find visits the query's matches.
//
// FTS5 reads a whole word's entries only as far as they are wanted, but gathers
// all of a prefix's before it gives the first. So the walk leaves prefixes out and
// checks them against each entry's terms, which is quick while they are common.
// When they turn out to be rare, FTS5 has little to gather and does the rest.
func (w *walk) find(q Query) error {
	var whole, prefixes []phrase
	for _, p := range q.phrases {
		if p.prefix {
			prefixes = append(prefixes, p)
		} else {
			whole = append(whole, p)
		}
	}
	rare, err := w.run(whole, prefixes)
	if rare {
		_, err = w.run(q.phrases, nil)
	}
	return err
}

// run has FTS5 look up some phrases and checks the others itself. It gives up if those are rare.
func (w *walk) run(lookUp, check []phrase) (rare bool, err error) {
	rows, err := w.query(lookUp, check).WithContext(w.ctx).Rows()
	if err != nil {
		return false, err
	}
	defer rows.Close()

	var seen, hits int
	var passed bool
	var message, session sql.NullString
	for w.stepsLeft > 0 && rows.Next() {
		if err := rows.Scan(&w.before, &passed, &message, &session); err != nil {
			return false, err
		}
		if session.Valid && !w.visit(numberedMatch{Match{session.String, message.String}, w.before}) {
			return false, nil
		}
		seen++
		w.stepsLeft--
		if passed {
			hits++
		}
		if seen%commonWindow == 0 && len(check) > 0 {
			if hits < commonHits {
				return true, nil
			}
			hits = 0
		}
	}
	return false, rows.Err()
}

// query gives a row for each entry that FTS5 finds in a chat that is still wanted. It says
// whether the entry passes the check, and has a session only if so and if that is in scope.
func (w *walk) query(lookUp, check []phrase) *dbx.SelectQuery {
	params := dbx.Params{"before": w.before, "wanted": w.scope.wanted(), "check": hasAll(check, nil)}
	query, number := w.db.Select().From("search_entries"), "entry"
	if match := expression(lookUp, w.scope.Owners); match != "" {
		params["match"], number = match, "search.rowid"
		query.From("search").Join("CROSS JOIN", "search_entries",
			dbx.NewExp("entry = search.rowid AND search MATCH {:match}"))
	}
	checked := "entry"
	if len(check) > 0 {
		checked = "search_content.id"
		query.LeftJoin("search_content", dbx.NewExp("search_content.id = entry AND passes({:check}, c0)"))
	}
	inScope := dbx.NewExp("sessions.id = iif(" + checked + " NOTNULL, session, NULL)")
	return query.Select("entry", "("+checked+" NOTNULL)", "message", "sessions.id").
		LeftJoin("sessions", dbx.And(inScope, w.scope.Chats)).
		Where(dbx.NewExp(number+" < {:before} AND passes({:wanted}, session)", params)).
		OrderBy(number + " DESC")
}
