package search

import (
	"context"
	"database/sql"
	"fmt"
	"math"
	"strings"

	"github.com/pocketbase/dbx"
)

// A prefix is common while at least this many of every so many entries have it.
const (
	commonHits   = 8
	commonWindow = 400
)

// Scope is where to look.
type Scope struct {
	// Owners, if given, keeps to the entries that were added with one of them.
	Owners []string
	// Chats is a condition on the sessions table.
	Chats dbx.Expression
	// MayBeSmall says that an index serves Chats, and that few chats may pass it.
	MayBeSmall bool
}

// Match names an entry.
type Match struct{ Session, Message string }

// Find passes matches to take, newest first, until it returns false. It holds a
// connection meanwhile, so take must not use the database.
func (q Query) Find(ctx context.Context, db dbx.Builder, scope Scope, take func(Match) bool) error {
	if q.Empty() {
		return nil
	}
	small, err := scope.isSmall(ctx, db)
	if err != nil {
		return fmt.Errorf("measure the scope: %w", err)
	}
	if small {
		return q.Scan(ctx, db, scope, Match{}, take)
	}
	findShort := func(visit visitor) error { return q.walkIndex(ctx, db, scope, visit) }
	return q.withLongTexts(ctx, db, scope, take, findShort)
}

// visitor is given matches newest first, until it returns false.
type visitor func(numberedMatch) bool

// withLongTexts passes to take what findShort finds, and each matching long text in its place among them.
func (q Query) withLongTexts(
	ctx context.Context, db dbx.Builder, scope Scope, take func(Match) bool, findShort func(visitor) error,
) error {
	long, err := q.findLong(ctx, db, scope)
	if err != nil {
		return fmt.Errorf("search long texts: %w", err)
	}
	wanted := true
	takeLongAfter := func(entry int64) {
		for wanted && len(long) > 0 && long[0].Entry > entry {
			wanted = take(long[0].Match)
			long = long[1:]
		}
	}
	err = findShort(func(short numberedMatch) bool {
		takeLongAfter(short.Entry)
		wanted = wanted && take(short.Match)
		return wanted
	})
	if err != nil {
		return err
	}
	takeLongAfter(math.MinInt64)
	return nil
}

// walkIndex finds the short texts.
//
// FTS5 reads a whole word's entries only as far as they are wanted, but gathers
// all of a prefix's before it gives the first. So the walk leaves prefixes out and
// checks them against each entry's terms, which is quick while they are common.
// When they turn out to be rare, FTS5 has little to gather and does the rest.
func (q Query) walkIndex(ctx context.Context, db dbx.Builder, scope Scope, visit visitor) error {
	var whole, prefixes []phrase
	for _, p := range q.phrases {
		if p.prefix {
			prefixes = append(prefixes, p)
		} else {
			whole = append(whole, p)
		}
	}

	w := walk{ctx: ctx, db: db, scope: scope, visit: visit, before: math.MaxInt64}
	rare, err := w.run(whole, prefixes)
	if rare {
		_, err = w.run(q.phrases, nil)
	}
	return err
}

// walk goes back through the index.
type walk struct {
	ctx    context.Context
	db     dbx.Builder
	scope  Scope
	visit  visitor
	before int64
}

// run has FTS5 look up some phrases and checks the others itself. It gives up if those are rare.
func (w *walk) run(lookUp, check []phrase) (rare bool, err error) {
	rows, err := w.query(lookUp, check).WithContext(w.ctx).Rows()
	if err != nil {
		return false, err
	}
	defer rows.Close()

	var seen, hits int
	for rows.Next() {
		seen++
		var message, session sql.NullString
		if err := rows.Scan(&w.before, &message, &session); err != nil {
			return false, err
		}
		if session.Valid && !w.visit(numberedMatch{Match{session.String, message.String}, w.before}) {
			return false, nil
		}
		if message.Valid {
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

// query gives a row for each entry that FTS5 finds. It has a message if the entry
// passes the check, and also a session if that is in scope.
func (w *walk) query(lookUp, check []phrase) *dbx.SelectQuery {
	passes, params := "TRUE", dbx.Params{}
	for i, p := range check {
		name := fmt.Sprint("prefix", i)
		passes += " AND instr(terms, {:" + name + "})"
		params[name] = " " + strings.Join(p.terms, " ")
	}
	query := w.db.Select("search.rowid", "message", "sessions.id").From("search").
		LeftJoin("search_entries", dbx.NewExp("entry = iif("+passes+", search.rowid, NULL)", params)).
		LeftJoin("sessions", dbx.And(dbx.NewExp("sessions.id = session"), w.scope.Chats)).
		Where(dbx.NewExp("search.rowid < {:before}", dbx.Params{"before": w.before})).
		OrderBy("search.rowid DESC")
	if match := expression(lookUp, w.scope.Owners); match != "" {
		query.AndWhere(dbx.NewExp("search MATCH {:match}", dbx.Params{"match": match}))
	}
	return query
}

// expression asks in FTS5's syntax for all of the phrases and one of the owners.
// No term holds an ASCII quote.
func expression(phrases []phrase, owners []string) string {
	var all, anyOwner []string
	for _, p := range phrases {
		quoted := `"` + strings.Join(p.terms, " ") + `"`
		if p.prefix {
			quoted += "*"
		}
		all = append(all, quoted)
	}
	for _, owner := range owners {
		anyOwner = append(anyOwner, `"`+ownerTerm(owner)+`"`)
	}
	if len(anyOwner) > 0 {
		all = append(all, "("+strings.Join(anyOwner, " OR ")+")")
	}
	return strings.Join(all, " AND ")
}
