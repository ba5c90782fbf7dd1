package search

import (
	"context"
	"fmt"
	"math"
	"strings"

	"github.com/pocketbase/dbx"
)

// smallScope is the number of entries up to which reading them all is quicker than
// picking them out of everyone's matches of a common word.
const smallScope = 10_000

// isSmall reports whether a scope that may be small is so.
func (s Scope) isSmall(ctx context.Context, db dbx.Builder) (small bool, err error) {
	if !s.MayBeSmall {
		return false, nil
	}
	chats := s.chatIDs(db)
	err = db.NewQuery(fmt.Sprintf(`
		SELECT count(*) < %[1]d FROM (
			SELECT 1 FROM (%[2]s) chats CROSS JOIN search_entries ON session = chats.id LIMIT %[1]d)`,
		smallScope, chats.SQL())).Bind(chats.Params()).WithContext(ctx).Row(&small)
	return small, err
}

func (s Scope) chatIDs(db dbx.Builder) *dbx.Query {
	return db.Select("id").From("sessions").Where(s.Chats).Build()
}

// Scan is like Find, but reads the chats' own entries instead of the index, so it suits a
// scope of few entries however common the words are. If last is where a Find stopped, it
// does not read again the short texts up to there.
func (q Query) Scan(ctx context.Context, db dbx.Builder, scope Scope, last Match, take func(Match) bool) error {
	findShort := func(visit visitor) error { return q.scan(ctx, db, scope, last, visit) }
	return q.withLongTexts(ctx, db, scope, take, findShort)
}

func (q Query) scan(ctx context.Context, db dbx.Builder, scope Scope, last Match, visit visitor) error {
	params := dbx.Params{"lastSession": last.Session, "lastMessage": last.Message, "newest": int64(math.MaxInt64)}
	chats := scope.chatIDs(db)
	rows, err := db.NewQuery(`
		SELECT session, message, entry
		FROM (` + chats.SQL() + `) chats
		CROSS JOIN search_entries ON session = chats.id AND +entry < coalesce(
			(SELECT entry FROM search_entries WHERE session = {:lastSession} AND message = {:lastMessage}), {:newest})
		CROSS JOIN search ON search.rowid = entry
		WHERE ` + q.condition(scope.Owners, params) + `
		ORDER BY entry DESC`).Bind(chats.Params()).Bind(params).WithContext(ctx).Rows()
	if err != nil {
		return fmt.Errorf("scan chats for matches: %w", err)
	}
	defer rows.Close()
	for rows.Next() {
		var match numberedMatch
		if err := rows.Scan(&match.Session, &match.Message, &match.Entry); err != nil {
			return fmt.Errorf("read a match: %w", err)
		}
		if !visit(match) {
			break
		}
	}
	return rows.Err()
}

// condition asks in SQL what expression asks of FTS5, and adds its values to params.
func (q Query) condition(owners []string, params dbx.Params) string {
	contains := func(terms string) string {
		name := fmt.Sprint("terms", len(params))
		params[name] = " " + terms
		return "instr(' ' || terms || ' ', {:" + name + "})"
	}
	var all, anyOwner []string
	for _, p := range q.phrases {
		terms := strings.Join(p.terms, " ")
		if !p.prefix {
			terms += " "
		}
		all = append(all, contains(terms))
	}
	for _, owner := range owners {
		anyOwner = append(anyOwner, contains(ownerTerm(owner)+" "))
	}
	if len(anyOwner) > 0 {
		all = append(all, "("+strings.Join(anyOwner, " OR ")+")")
	}
	return strings.Join(all, " AND ")
}
