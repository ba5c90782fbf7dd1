package review

import (
	"context"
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

func isAmong(chats []string) dbx.Expression {
	return dbx.NewExp("sessions.id IN (SELECT value FROM json_each({:ids}))", dbx.Params{"ids": records.JSONList(chats)})
}

// searchSessions fills in a page of the list for a filter that has a Query.
func (s *Service) searchSessions(ctx context.Context, actor access.Actor, f Filter, page *SessionPage) error {
	query, scope, err := f.search(actor)
	if err != nil {
		return err
	}
	limit := page.end() + countMatchesAhead
	found := matchingChats{}
	scope.Done = found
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
	candidates := slices.Collect(maps.Keys(found))
	if page.TotalCapped {
		candidates, err = s.firstChats(ctx, query, scope, last, found, page.end())
		if err != nil {
			return err
		}
	}
	if err := s.fillPage(actor, page, f, chat.Sessions, isAmong(candidates)); err != nil {
		return err
	}

	var matches []search.Match
	for _, session := range page.Items {
		matches = append(matches, found[session.Id])
	}
	hits, err := s.hits(actor, query, matches, page.Items)
	for _, session := range page.Items {
		if i := slices.IndexFunc(hits, func(hit Hit) bool { return hit.Session == session.Id }); i >= 0 {
			session.Set("hit", hits[i])
		}
	}
	return err
}

// firstChats returns chats among which are the first n of the list, after a search that stopped at last.
// The search goes by a match's date and the list by a chat's last activity, so a chat
// that matched long ago and was active since is still missing. It is added to found.
func (s *Service) firstChats(
	ctx context.Context, query search.Query, scope search.Scope, last search.Match, found matchingChats, n int,
) (ids []string, err error) {
	db := s.app.ConcurrentDB()
	var first []struct {
		ID           string
		LastActivity string `db:"lastActivity"`
	}
	err = db.Select("id", "lastActivity").From(chat.Sessions).Where(isAmong(slices.Collect(maps.Keys(found)))).
		OrderBy("lastActivity DESC", "rowid DESC").Limit(int64(n)).All(&first)
	if err != nil {
		return nil, fmt.Errorf("find where the page ends: %w", err)
	}
	for _, session := range first {
		ids = append(ids, session.ID)
	}
	if len(first) == n { // unless most were deleted meanwhile
		since := dbx.Params{"since": first[n-1].LastActivity}
		scope.Chats = dbx.And(scope.Chats, dbx.NewExp("lastActivity >= {:since}", since))
	}

	var recent int
	if err := db.Select("count(*)").From(chat.Sessions).Where(scope.Chats).WithContext(ctx).Row(&recent); err != nil {
		return nil, fmt.Errorf("count the recent chats: %w", err)
	}
	err = query.FindRest(ctx, db, scope, recent, last, func(match search.Match) bool {
		found.add(match)
		ids = append(ids, match.Session)
		return true
	})
	return ids, err
}
