package share

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/pocketbase/dbx"
	"github.com/pocketbase/pocketbase/core"
	"github.com/pocketbase/pocketbase/tools/types"

	"github.com/chatkeep/chatkeep/app/access"
	"github.com/chatkeep/chatkeep/app/chat"
	"github.com/chatkeep/chatkeep/app/problem"
	"github.com/chatkeep/chatkeep/app/records"
	"github.com/chatkeep/chatkeep/app/review"
)

const (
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
	review.Filter
	// Any asks for one of rating, sentiment, resolved and topic rather than for all of them.
	Any bool
}

// Feeds keeps users' feeds.
type Feeds struct {
	app     core.App
	reviews *review.Service
	parse   func(filter string) (Selection, error)
}

// NewFeeds returns the feeds in app's database. A filter is kept as it was
// given, for parse to read each time.
func NewFeeds(app core.App, reviews *review.Service, parse func(filter string) (Selection, error)) *Feeds {
	return &Feeds{app: app, reviews: reviews, parse: parse}
}

// NewFeed is a request for a feed.
type NewFeed struct {
	// ID is optional, and makes the request safe to repeat.
	ID     string `json:"id"`
	Name   string `json:"name"`
	Filter string `json:"filter"`
}

// Create saves a filter that the actor may use. base is the server's address.
func (f *Feeds) Create(ctx context.Context, actor access.Actor, wanted NewFeed, base string) (Feed, error) {
	selection, err := f.parse(wanted.Filter)
	if err != nil {
		return Feed{}, err
	}
	if _, err := f.reviews.ListSessions(ctx, actor, selection.Filter, 1, 1); err != nil {
		return Feed{}, err
	}
	name := strings.TrimSpace(wanted.Name)
	record, err := creation[feedRecord, *feedRecord]{
		id:    wanted.ID,
		owner: actor.ID,
		fill: func(feed *feedRecord) {
			feed.SetName(name)
			feed.SetFilter(wanted.Filter)
		},
		isRepeatOf: func(earlier *feedRecord) bool {
			return earlier.Name() == name && earlier.Filter() == wanted.Filter
		},
		counted:  dbx.HashExp{"owner": actor.ID},
		limit:    maxFeeds,
		errLimit: problem.Invalid("name", "you can have at most %d feeds; revoke one first", maxFeeds),
	}.save(f.app)
	if err != nil {
		return Feed{}, err
	}
	return feedOf(record, base), nil
}

// List returns the actor's own feeds, newest first.
func (f *Feeds) List(actor access.Actor, base string) ([]Feed, error) {
	stored, err := records.All[feedRecord](f.app, dbx.HashExp{"owner": actor.ID}, newestFirst)
	if err != nil {
		return nil, err
	}
	list := make([]Feed, len(stored))
	for i, record := range stored {
		list[i] = feedOf(record, base)
	}
	return list, nil
}

// Revoke deletes one of the actor's own feeds.
func (f *Feeds) Revoke(actor access.Actor, id string) error {
	record, err := records.ByID[feedRecord](f.app, id)
	if err != nil {
		return err
	}
	if record.Owner() != actor.ID {
		return problem.ErrNotFound
	}
	return problem.Wrap(f.app.Delete(record), "delete the feed")
}

// RevokeFeeds deletes all of a user's feeds.
func RevokeFeeds(tx core.App, user string) error {
	_, err := tx.DB().Delete(feedsCollection, dbx.HashExp{"owner": user}).Execute()
	return problem.Wrap(err, "revoke the user's feeds")
}

func feedOf(record *feedRecord, base string) Feed {
	urls := map[string]string{}
	for name := range syntaxes {
		urls[name] = base + FeedPath + record.Token() + "." + name
	}
	return Feed{record.Id, record.Name(), record.Filter(), urls, record.Created()}
}

// matches lists the newest chats of a selection, as its owner may see them now.
func (f *Feeds) matches(ctx context.Context, owner access.Actor, s Selection) ([]*chat.Session, error) {
	// The owner may have made the feed as an admin, and be one no longer. A feed of everyone's
	// chats then has their own, and a feed of someone else's is empty.
	s.All = s.All && owner.ReviewsChats()
	var sessions []*chat.Session
	for _, filter := range s.alternatives() {
		page, err := f.reviews.ListSessions(ctx, owner, filter, 1, feedLength)
		if _, forbidden := errors.AsType[problem.ForbiddenError](err); forbidden {
			return nil, nil
		}
		if err != nil {
			return nil, err
		}
		sessions = append(sessions, page.Items...)
	}
	sortKey := func(session *chat.Session) string { return session.LastActivity().String() + session.Id }
	slices.SortFunc(sessions, func(a, b *chat.Session) int { return strings.Compare(sortKey(b), sortKey(a)) })
	sessions = slices.CompactFunc(sessions, func(a, b *chat.Session) bool { return a.Id == b.Id })
	return sessions[:min(len(sessions), feedLength)], nil
}

// alternatives are filters whose union is the selection. Each has an index to serve it, as an OR would not.
func (s Selection) alternatives() []review.Filter {
	common := s.Filter
	common.Rating, common.Sentiment, common.Resolved, common.Topic = 0, "", nil, ""
	if !s.Any || common == s.Filter {
		return []review.Filter{s.Filter}
	}
	each := []review.Filter{common, common, common, common}
	each[0].Rating, each[1].Sentiment, each[2].Resolved, each[3].Topic = s.Rating, s.Sentiment, s.Resolved, s.Topic
	return slices.DeleteFunc(each, func(f review.Filter) bool { return f == common })
}
