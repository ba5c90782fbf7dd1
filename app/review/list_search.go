package review

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/pocketbase/dbx"

	"github.com/chatkeep/chatkeep/app/access"
	"github.com/chatkeep/chatkeep/app/chat"
	"github.com/chatkeep/chatkeep/app/records"
	"github.com/chatkeep/chatkeep/app/search"
)

// countMatchesAhead is how far past its page a list with a search counts, which
// bounds what a common word costs.
const countMatchesAhead = 300

// matchingChats holds the newest match of each chat, by the chat's id.
type matchingChats map[string]search.Match

// add is given matches newest first.
func (m matchingChats) add(match search.Match) {
	if _, known := m[match.Session]; !known {
		m[match.Session] = match
	}
}

func (m matchingChats) condition() dbx.Expression {
	ids := records.JSONList(slices.Collect(maps.Keys(m)))
	return dbx.NewExp("sessions.id IN (SELECT value FROM json_each({:matching}))", dbx.Params{"matching": ids})
}

// searchSessions fills in a page of the list for a filter that has a Query.
func (s *Service) searchSessions(ctx context.Context, actor access.Actor, f Filter, page *SessionPage) error {
	query, scope, err := f.search(actor)
	if err != nil {
		return err
	}
	limit := page.end() + countMatchesAhead
	found := matchingChats{}
	var last search.Match
	err = query.Find(ctx, s.app.ConcurrentDB(), scope, func(match search.Match) bool {
		found.add(match)
		last = match
		return len(found) <= limit
	})
	if err != nil {
		return fmt.Errorf("search chats: %w", err)
	}
	page.count(len(found), limit)
	if page.TotalCapped {
		if err := s.addRevivedChats(ctx, query, scope, last, found, page.end()); err != nil {
			return err
		}
	}
	if err := s.fillPage(actor, page, f, chat.Sessions, found.condition()); err != nil {
		return err
	}

	var matches []search.Match
	for _, session := range page.Items {
		matches = append(matches, found[session.Id])
	}
	hits, err := s.hits(actor, query, matches)
	for _, session := range page.Items {
		if i := slices.IndexFunc(hits, func(hit Hit) bool { return hit.Session == session.Id }); i >= 0 {
			session.Set("hit", hits[i])
		}
	}
	return err
}

// addRevivedChats completes the first n of the list after a search that stopped at last.
// The search goes by a match's date and the list by a chat's last activity, so a chat
// that matched long ago and was active since is still missing.
func (s *Service) addRevivedChats(
	ctx context.Context, query search.Query, scope search.Scope, last search.Match, found matchingChats, n int,
) error {
	db := s.app.ConcurrentDB()
	var since string
	err := db.Select("lastActivity").From(chat.Sessions).Where(found.condition()).
		OrderBy("lastActivity DESC").Offset(int64(n - 1)).Limit(1).Row(&since)
	if err != nil && !errors.Is(err, sql.ErrNoRows) { // no row if the chats were deleted meanwhile
		return fmt.Errorf("find where the page ends: %w", err)
	}
	recent := dbx.NewExp("lastActivity >= {:since}", dbx.Params{"since": since})
	scope.Chats = dbx.And(scope.Chats, recent, dbx.Not(found.condition()))
	return query.Scan(ctx, db, scope, last, func(match search.Match) bool {
		found.add(match)
		return true
	})
}
