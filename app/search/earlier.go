package search

import (
	"context"
	"fmt"
	"math"
	"strings"

	"github.com/pocketbase/dbx"
)

// FindEarlier returns each chat's newest match among the entries older than last, which
// is where a Find stopped. It reads the chats' own entries instead of the index, so it
// suits a scope of few chats that go back that far, however common the words are.
func (q Query) FindEarlier(ctx context.Context, db dbx.Builder, scope Scope, last Match) ([]Match, error) {
	params := dbx.Params{"lastSession": last.Session, "lastMessage": last.Message, "newest": int64(math.MaxInt64)}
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
	for _, owner := range scope.Owners {
		anyOwner = append(anyOwner, contains(ownerTerm(owner)+" "))
	}
	if len(anyOwner) > 0 {
		all = append(all, "("+strings.Join(anyOwner, " OR ")+")")
	}

	chats := db.Select("id").From("sessions").Where(scope.Chats).Build()
	var matches []Match
	// SQLite takes the message from the row that has the max().
	err := db.NewQuery(`
		SELECT session, message, max(entry)
		FROM (` + chats.SQL() + `) chats
		CROSS JOIN search_entries ON session = chats.id AND +entry < coalesce(
			(SELECT entry FROM search_entries WHERE session = {:lastSession} AND message = {:lastMessage}), {:newest})
		CROSS JOIN search ON search.rowid = entry
		WHERE ` + strings.Join(all, " AND ") + `
		GROUP BY session`).Bind(chats.Params()).Bind(params).WithContext(ctx).All(&matches)
	if err != nil {
		return nil, fmt.Errorf("look for earlier matches: %w", err)
	}
	return matches, nil
}
