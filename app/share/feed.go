package share

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/pocketbase/dbx"
	"github.com/pocketbase/pocketbase/core"
	"github.com/pocketbase/pocketbase/tools/types"

	"github.com/chatkeep/chatkeep/app/chat"
)

const (
	feedsCollection = "feeds"
	// maxFeeds is for one user.
	maxFeeds = 50
	// feedLength is how many chats a feed holds.
	feedLength = 100
)

// Feed is a saved filter, with its secret address in each syntax.
type Feed struct {
	ID      string            `json:"id"`
	Name    string            `json:"name"`
	Filter  string            `json:"filter"`
	URLs    map[string]string `json:"urls"`
	Created types.DateTime    `json:"created"`
}

// Selection is what a feed's filter means.
type Selection struct {
	chat.Filter
	// Any asks for one of rating, sentiment, resolved and topic rather than for all of them.
	Any bool
}

// Feeds keeps users' feeds.
type Feeds struct {
	chats *chat.Store
	parse func(filter string) (Selection, error)
}

// NewFeeds returns the feeds of the store's chats. A filter is kept as it was
// given, for parse to read each time.
func NewFeeds(chats *chat.Store, parse func(filter string) (Selection, error)) *Feeds {
	return &Feeds{chats, parse}
}

// NewFeed is a request for a feed.
type NewFeed struct {
	// ID is optional, and makes the request safe to repeat.
	ID     string `json:"id"`
	Name   string `json:"name"`
	Filter string `json:"filter"`
}

// Create saves a filter that the actor may use. base is the server's address.
func (f *Feeds) Create(ctx context.Context, actor chat.Actor, wanted NewFeed, base string) (Feed, error) {
	selection, err := f.parse(wanted.Filter)
	if err != nil {
		return Feed{}, err
	}
	if _, err := f.chats.ListSessions(ctx, actor, selection.Filter, 1, 1); err != nil {
		return Feed{}, err
	}
	name := strings.TrimSpace(wanted.Name)
	record, err := creation{
		collection: feedsCollection,
		id:         wanted.ID,
		fields:     chat.Fields{"owner": actor.ID, "name": name, "filter": wanted.Filter},
		isRepeatOf: func(earlier *core.Record) bool {
			return earlier.GetString("name") == name && earlier.GetString("filter") == wanted.Filter
		},
		limitedBy: "owner",
		limit:     maxFeeds,
		full:      chat.Invalid("name", "you can have at most %d feeds; revoke one first", maxFeeds),
	}.save(f.chats)
	if err != nil {
		return Feed{}, err
	}
	return feedOf(record, base), nil
}

// List returns the actor's own feeds, newest first.
func (f *Feeds) List(actor chat.Actor, base string) ([]Feed, error) {
	records, err := newestFirst(f.chats, feedsCollection, dbx.HashExp{"owner": actor.ID})
	list := make([]Feed, len(records))
	for i, record := range records {
		list[i] = feedOf(record, base)
	}
	return list, err
}

// Revoke deletes one of the actor's own feeds.
func (f *Feeds) Revoke(actor chat.Actor, id string) error {
	record, err := f.chats.App().FindRecordById(feedsCollection, id)
	if err != nil {
		return missing(err)
	}
	if !actor.Owns(record) {
		return chat.ErrNotFound
	}
	return f.chats.App().Delete(record)
}

// RevokeFeeds deletes all of a user's feeds.
func RevokeFeeds(chats *chat.Store, user string) error {
	if _, err := chats.App().DB().Delete(feedsCollection, dbx.HashExp{"owner": user}).Execute(); err != nil {
		return fmt.Errorf("revoke the user's feeds: %w", err)
	}
	return nil
}

func feedOf(record *core.Record, base string) Feed {
	urls := map[string]string{}
	for name := range syntaxes {
		urls[name] = base + FeedPath + record.GetString("token") + "." + name
	}
	return Feed{record.Id, record.GetString("name"), record.GetString("filter"), urls, record.GetDateTime("created")}
}

// matches lists the newest chats of a selection, as its owner may see them now.
func (f *Feeds) matches(ctx context.Context, owner chat.Actor, s Selection) ([]*core.Record, error) {
	if !owner.IsAdmin() {
		if s.Owner != "" && s.Owner != owner.ID { // a feed that they made as an admin
			return nil, nil
		}
		s.All = false
	}
	var sessions []*core.Record
	for _, filter := range s.alternatives() {
		page, err := f.chats.ListSessions(ctx, owner, filter, 1, feedLength)
		if err != nil {
			return nil, err
		}
		sessions = append(sessions, page.Items...)
	}
	place := func(session *core.Record) string { return session.GetString("lastActivity") + session.Id }
	slices.SortFunc(sessions, func(a, b *core.Record) int { return strings.Compare(place(b), place(a)) })
	sessions = slices.CompactFunc(sessions, func(a, b *core.Record) bool { return a.Id == b.Id })
	return sessions[:min(len(sessions), feedLength)], nil
}

// alternatives are filters whose union is the selection. Each has an index to serve it, as an OR would not.
func (s Selection) alternatives() []chat.Filter {
	common := s.Filter
	common.Rating, common.Sentiment, common.Resolved, common.Topic = 0, "", nil, ""
	if !s.Any || common == s.Filter {
		return []chat.Filter{s.Filter}
	}
	each := []chat.Filter{common, common, common, common}
	each[0].Rating, each[1].Sentiment, each[2].Resolved, each[3].Topic = s.Rating, s.Sentiment, s.Resolved, s.Topic
	return slices.DeleteFunc(each, func(f chat.Filter) bool { return f == common })
}
