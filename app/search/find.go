package search

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"math"
	"strings"

	"github.com/pocketbase/dbx"

	"github.com/chatkeep/chatkeep/app/sqlite"
)

// manyChats is the number of chats beyond which FindRest tries the index before it reads their entries.
const manyChats = 2000

// Scope is where to look.
type Scope struct {
	// Owners, if given, keeps to the entries that were added with one of them.
	Owners []string
	// Chats is a condition on the sessions table.
	Chats dbx.Expression
	// MayBeSmall says that an index serves Chats, and that few chats may pass it.
	MayBeSmall bool
	// Done, if given, has the chats whose further matches may be passed over. It may grow during a search.
	Done map[string]Match
}

func (s Scope) wanted() sqlite.Predicate {
	return func(session []byte) bool {
		_, done := s.Done[string(session)]
		return !done
	}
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
	return q.withLongTexts(ctx, db, scope, take, func(visit visitor) error {
		if small {
			return q.scan(ctx, db, scope, math.MaxInt64, visit)
		}
		w := walk{ctx: ctx, db: db, scope: scope, visit: visit, before: math.MaxInt64, stepsLeft: math.MaxInt}
		return w.find(q)
	})
}

// FindRest goes on after a Find that stopped at last, in a scope that has been narrowed to
// so many chats. Long texts come again. Its time grows with the chats, however common the words are.
func (q Query) FindRest(
	ctx context.Context, db dbx.Builder, scope Scope, chats int, last Match, take func(Match) bool,
) error {
	before := int64(math.MaxInt64) // stands if the entry has been removed meanwhile
	err := db.Select("entry").From("search_entries").
		Where(dbx.HashExp{"session": last.Session, "message": last.Message}).WithContext(ctx).Row(&before)
	if err != nil && !errors.Is(err, sql.ErrNoRows) {
		return fmt.Errorf("find where the search stopped: %w", err)
	}
	return q.withLongTexts(ctx, db, scope, take, func(visit visitor) error {
		// A step in the index costs as much as a look into a chat, and a rare word has fewer entries left.
		w := walk{ctx: ctx, db: db, scope: scope, visit: visit, before: before, stepsLeft: chats}
		if chats > manyChats {
			if err := w.find(q); err != nil || w.stepsLeft > 0 {
				return err
			}
		}
		return q.scan(ctx, db, scope, w.before, visit)
	})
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
