package review

import (
	"context"
	"fmt"
	"strings"

	"github.com/pocketbase/dbx"

	"github.com/chatkeep/chatkeep/app/access"
	"github.com/chatkeep/chatkeep/app/chat"
	"github.com/chatkeep/chatkeep/app/problem"
	"github.com/chatkeep/chatkeep/app/records"
)

// countAhead is how far past its page a list counts, so that it does not slow
// down as history grows.
const countAhead = 10_000

// SessionPage is one page of a list of sessions.
type SessionPage struct {
	Items      []*chat.Session `json:"items"`
	Page       int             `json:"page"`
	PerPage    int             `json:"perPage"`
	TotalItems int             `json:"totalItems"`
	// TotalCapped means that more chats match than TotalItems says.
	TotalCapped bool `json:"totalCapped"`
}

// skipped is how many chats come before the page.
func (p *SessionPage) skipped() int { return (p.Page - 1) * p.PerPage }

// end is how many chats there are up to the end of the page, if it is full.
func (p *SessionPage) end() int { return p.Page * p.PerPage }

// count sets the total from a count that stopped once it had passed the limit.
func (p *SessionPage) count(found, limit int) {
	p.TotalItems, p.TotalCapped = min(found, limit), found > limit
}

// ListSessions returns a page of the sessions that match, newest activity first.
// With a Query, each has its newest hit.
func (s *Service) ListSessions(
	ctx context.Context, actor access.Actor, f Filter, page, perPage int,
) (*SessionPage, error) {
	if err := actor.CheckReadChatsOf(s.app, f.Owner); err != nil {
		return nil, err
	}
	f.All = f.spansEveryone(actor)
	result := &SessionPage{Items: []*chat.Session{}, Page: max(1, page), PerPage: chat.PageSize(perPage)}
	if strings.TrimSpace(f.Query) != "" {
		return result, s.searchSessions(ctx, actor, f, result)
	}
	table, where, err := f.source(actor)
	if err != nil {
		return nil, err
	}

	limit, found := result.skipped()+countAhead, 0
	counted := s.app.DB().Select("(1)").From(table).Where(where).Limit(int64(limit + 1)).Build()
	err = s.app.DB().NewQuery("SELECT count(*) FROM (" + counted.SQL() + ")").Bind(counted.Params()).Row(&found)
	if err != nil {
		return nil, fmt.Errorf("count chats: %w", err)
	}
	result.count(found, limit)
	return result, s.fillPage(actor, result, f, table, where)
}

// fillPage reads a page's items from a table aliased as sessions.
func (s *Service) fillPage(actor access.Actor, page *SessionPage, f Filter, table string, where dbx.Expression) error {
	var ids []string
	err := s.app.DB().Select("id").From(table).Where(where).OrderBy("lastActivity DESC", "rowid DESC").
		Limit(int64(page.PerPage)).Offset(int64(page.skipped())).Column(&ids)
	if err != nil {
		return fmt.Errorf("list chats: %w", err)
	}
	page.Items, err = s.sessions(records.In("id", ids), -1)
	for _, session := range page.Items {
		session.RedactFor(actor)
	}
	if err != nil || !f.All {
		return err
	}
	return s.showReviewFacts(page.Items, ids)
}

// sessions lists by newest activity. A negative limit is none.
func (s *Service) sessions(where dbx.Expression, limit int) ([]*chat.Session, error) {
	sessions, err := records.Some[chat.Session](s.app, where, limit, "lastActivity DESC", "rowid DESC")
	for _, session := range sessions {
		s.chats.ShowExpiry(session)
	}
	return sessions, err
}

// showReviewFacts adds what an admin's list shows of each chat beyond its own fields.
func (s *Service) showReviewFacts(sessions []*chat.Session, ids []string) error {
	var facts []struct {
		ID, Owner string
		Up, Down  int
	}
	err := s.app.DB().NewQuery(`
		SELECT id,
			coalesce((SELECT iif(name = '', email, name) FROM users WHERE users.id = owner), '') AS owner,
			(SELECT count(*) FROM feedback WHERE session = sessions.id AND rating = 1) AS up,
			(SELECT count(*) FROM feedback WHERE session = sessions.id AND rating = -1) AS down
		FROM sessions WHERE id IN (SELECT value FROM json_each({:ids}))`).
		Bind(dbx.Params{"ids": records.JSONList(ids)}).All(&facts)
	for _, session := range sessions {
		for _, f := range facts {
			if f.ID == session.Id {
				session.Load(records.Fields{"ownerName": f.Owner, "thumbsUp": f.Up, "thumbsDown": f.Down})
			}
		}
	}
	return problem.Wrap(err, "read the chats' owners and ratings")
}
