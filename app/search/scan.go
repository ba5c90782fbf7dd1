package search

import (
	"bytes"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/pocketbase/dbx"

	"github.com/chatkeep/chatkeep/app/sqlite"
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

// scan finds the short texts before an entry. It reads the chats' own entries instead of the
// index, so it suits a scope of few entries however common the words are.
func (q Query) scan(ctx context.Context, db dbx.Builder, scope Scope, before int64, visit visitor) error {
	params := dbx.Params{"before": before, "wanted": scope.wanted(), "check": hasAll(q.phrases, scope.Owners)}
	chats := scope.chatIDs(db)
	rows, err := db.NewQuery(`
		SELECT session, message, entry
		FROM (` + chats.SQL() + `) chats
		CROSS JOIN search_entries ON session = chats.id AND +entry < {:before}
		CROSS JOIN search_content ON search_content.id = entry
		WHERE passes({:wanted}, chats.id) AND passes({:check}, c0)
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

// hasAll asks of an entry's terms what expression asks of FTS5. The terms are read from
// search_content.c0, where FTS5 keeps them, since through FTS5 each takes a statement.
func hasAll(phrases []phrase, owners []string) sqlite.Predicate {
	var all, anyOwner [][]byte
	for _, p := range phrases {
		part := " " + strings.Join(p.terms, " ")
		if !p.prefix {
			part += " "
		}
		all = append(all, []byte(part))
	}
	for _, owner := range owners {
		anyOwner = append(anyOwner, []byte(" "+ownerTerm(owner)+" "))
	}
	var padded []byte
	has := func(part []byte) bool { return bytes.Contains(padded, part) }
	lacks := func(part []byte) bool { return !has(part) }
	return func(terms []byte) bool {
		padded = append(append(append(padded[:0], ' '), terms...), ' ')
		return !slices.ContainsFunc(all, lacks) && (len(anyOwner) == 0 || slices.ContainsFunc(anyOwner, has))
	}
}
