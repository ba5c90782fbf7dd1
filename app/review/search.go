package review

import (
	"cmp"
	"context"
	"fmt"

	"github.com/pocketbase/pocketbase/core"
	"github.com/pocketbase/pocketbase/tools/types"

	"github.com/chatkeep/chatkeep/app/access"
	"github.com/chatkeep/chatkeep/app/chat"
	"github.com/chatkeep/chatkeep/app/problem"
	"github.com/chatkeep/chatkeep/app/records"
	"github.com/chatkeep/chatkeep/app/search"
)

const defaultHits = 20

// Hit is a message that matches or, with no Message, a chat whose title, summary
// or external user does.
type Hit struct {
	Session    string         `json:"session"`
	Message    string         `json:"message"`
	Title      string         `json:"title"`
	Snippet    string         `json:"snippet"`
	Highlights []search.Range `json:"highlights"`
	Role       string         `json:"role"`
	Channel    string         `json:"channel"`
	Owner      string         `json:"owner"`
	// OwnerName is the owner's name or email, or else the chat's external user.
	OwnerName string         `json:"ownerName"`
	SentAt    types.DateTime `json:"sentAt"`
}

// HitPage is one page of hits. They are not counted: that would mean finding them all.
type HitPage struct {
	Items   []Hit `json:"items"`
	Page    int   `json:"page"`
	PerPage int   `json:"perPage"`
	HasMore bool  `json:"hasMore"`
}

// Search returns a page of what matches the filter's Query in its chats, newest first.
func (s *Service) Search(ctx context.Context, actor access.Actor, f Filter, page, perPage int) (*HitPage, error) {
	if err := actor.CheckReadChatsOf(s.app, f.Owner); err != nil {
		return nil, err
	}
	if perPage <= 0 {
		perPage = defaultHits
	}
	result := &HitPage{Page: max(1, page), PerPage: chat.PageSize(perPage)}
	skip := (result.Page - 1) * result.PerPage

	query, scope, err := f.search(actor)
	if err != nil {
		return nil, err
	}
	var matches []search.Match
	found := map[string]bool{}
	err = query.Find(ctx, s.app.ConcurrentDB(), scope, func(m search.Match) bool {
		// A title is often the first message over again.
		if m.Message == "" && found[m.Session] {
			return true
		}
		found[m.Session] = true
		skip--
		if skip >= 0 {
			return true
		}
		result.HasMore = len(matches) == result.PerPage
		if !result.HasMore {
			matches = append(matches, m)
		}
		return !result.HasMore
	})
	if err != nil {
		return nil, fmt.Errorf("search messages: %w", err)
	}
	var ids []string
	for _, m := range matches {
		ids = append(ids, m.Session)
	}
	sessions, err := records.ByIDs[chat.Session](s.app, ids)
	if err != nil {
		return nil, err
	}
	result.Items, err = s.hits(actor, query, matches, sessions)
	return result, err
}

// search returns what the filter looks for, and where.
func (f Filter) search(actor access.Actor) (query search.Query, scope search.Scope, err error) {
	query, err = search.Parse(f.Query)
	if err != nil {
		return query, scope, problem.Invalid("q", "%v", err)
	}
	scope.Chats, err = f.Condition(actor)
	if err != nil {
		return query, scope, err
	}
	if f.spansEveryone(actor) {
		// Owners would leave out the person's tool and system messages, which an admin may find.
		scope.MayBeSmall = f.Owner != ""
		return query, scope, nil
	}
	scope.Owners = actor.OwnerKeys()
	if scope.Owners == nil { // a superuser has no chats
		query = search.Query{}
	}
	return query, scope, nil
}

// hits reads what the matches name in these chats, and leaves out what has gone meanwhile.
func (s *Service) hits(
	actor access.Actor, query search.Query, matches []search.Match, chats []*chat.Session,
) ([]Hit, error) {
	var messageIDs, ownerIDs []string
	for _, m := range matches {
		messageIDs = append(messageIDs, m.Message)
	}
	sessions := map[string]*chat.Session{}
	for _, session := range chats {
		sessions[session.Id], ownerIDs = session, append(ownerIDs, session.Owner())
	}
	messages, err := byID[chat.Message](s.app, messageIDs)
	if err != nil {
		return nil, err
	}
	owners, err := byID[access.User](s.app, ownerIDs)
	if err != nil {
		return nil, err
	}

	hits := []Hit{}
	for _, m := range matches {
		session, message := sessions[m.Session], messages[m.Message]
		if session == nil || m.Message != "" && (message == nil || !actor.CanSeeRole(message.Role())) {
			continue
		}
		hit := Hit{
			Session: m.Session, Message: m.Message, SentAt: session.LastActivity(),
			Title: session.Title(), Channel: session.Channel(), Owner: session.Owner(),
		}
		hit.OwnerName = session.ExternalUser()
		if owner := owners[hit.Owner]; owner != nil {
			hit.OwnerName = cmp.Or(owner.Name(), owner.Email())
		}
		text := session.Description()
		if message != nil {
			text, hit.Role, hit.SentAt = message.Content(), message.Role(), message.SentAt()
		}
		hit.Snippet, hit.Highlights = query.Snippet(text)
		hits = append(hits, hit)
	}
	return hits, nil
}

func byID[T any, P records.Typed[T]](app core.App, ids []string) (map[string]P, error) {
	found, err := records.All[T, P](app, records.In("id", ids))
	byID := make(map[string]P, len(found))
	for _, record := range found {
		byID[record.ProxyRecord().Id] = record
	}
	return byID, err
}
