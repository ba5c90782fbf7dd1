package share

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"strings"
	"time"

	"github.com/gorilla/feeds"
	"github.com/pocketbase/dbx"
	"github.com/pocketbase/pocketbase/tools/security"

	"github.com/chatkeep/chatkeep/app/access"
	"github.com/chatkeep/chatkeep/app/audit"
	"github.com/chatkeep/chatkeep/app/chat"
	"github.com/chatkeep/chatkeep/app/export"
	"github.com/chatkeep/chatkeep/app/problem"
	"github.com/chatkeep/chatkeep/app/records"
)

// Document is a feed as a reader gets it.
type Document struct {
	Body, MediaType string
	// Whenever the body changes, Version changes and Changed moves forward.
	Version string
	Changed time.Time
}

// syntaxes are named by their extension. Each gets items whose Content is HTML.
var syntaxes = map[string]struct {
	mediaType string
	write     func(*feeds.Feed) (string, error)
}{
	"atom": {"application/atom+xml; charset=utf-8", writeAtom},
	"rss":  {"application/rss+xml; charset=utf-8", writeRSS},
	"json": {"application/feed+json; charset=utf-8", writeJSON},
}

// Read returns the feed that a token and an extension name, or problem.ErrNotFound.
func (f *Feeds) Read(ctx context.Context, fileName, base string) (*Document, error) {
	token, extension, _ := strings.Cut(fileName, ".")
	syntax, known := syntaxes[extension]
	if !known {
		return nil, problem.ErrNotFound
	}
	record, owner, err := byToken[feedRecord](f.app, token)
	if err != nil {
		return nil, err
	}
	selection, err := f.parse(record.Filter())
	if err != nil {
		return nil, err
	}
	sessions, err := f.matches(ctx, owner, selection)
	if err != nil {
		return nil, err
	}
	if len(sessions) > 0 && selection.ReachesOthers(owner) {
		if err := f.recordRead(record, selection); err != nil {
			return nil, err
		}
	}

	page := base + "/history"
	if (selection.All || selection.Owner != "") && owner.ReviewsChats() {
		page = base + "/chats"
	}
	feed := &feeds.Feed{
		Id: "urn:chatkeep:feed:" + record.Id, Title: record.Name(),
		Description: "Chats from Chatkeep", Link: &feeds.Link{Href: page},
	}
	for _, session := range sessions {
		item, err := f.item(owner, session)
		if err != nil {
			return nil, err
		}
		item.Link = &feeds.Link{Href: page + "/" + session.Id}
		feed.Add(item)
	}
	feed.Updated, err = f.lastChange(record, feed)
	if err != nil {
		return nil, err
	}
	body, err := syntax.write(feed)
	if err != nil {
		return nil, fmt.Errorf("write the feed as %s: %w", extension, err)
	}
	return &Document{body, syntax.mediaType, security.SHA256(body), feed.Updated}, nil
}

// recordRead counts a read as its owner's, whoever has the feed's address.
func (f *Feeds) recordRead(feed *feedRecord, selection Selection) error {
	owner, err := records.ByID[access.User](f.app, feed.Owner())
	if err != nil {
		return err
	}
	read := audit.Event{Action: audit.ReadFeed, Target: feed.Id, Person: selection.Owner}
	return audit.RecordReads(f.app, owner.Record, read)
}

func (f *Feeds) item(owner access.Actor, record *chat.Session) (*feeds.Item, error) {
	const ratingsShown = 5
	var ratings []export.Feedback
	err := f.app.DB().Select("rating", "comment").From(chat.FeedbackCollection).
		Where(dbx.And(dbx.HashExp{"session": record.Id}, owner.VisibleFeedback())).
		OrderBy("rating", "updated DESC").Limit(ratingsShown).All(&ratings)
	if err != nil {
		return nil, fmt.Errorf("read a chat's ratings: %w", err)
	}

	session := export.SessionOf(record)
	var content strings.Builder
	if session.Summary != "" {
		writeParagraph(&content, session.Summary)
	} else if err := f.writeLatestWords(&content, record); err != nil {
		return nil, err
	}
	writeParagraph(&content, session.InsightsLine())
	for _, rating := range ratings {
		writeParagraph(&content, rating.String())
	}
	return &feeds.Item{
		Id: "urn:chatkeep:chat:" + session.ID, IsPermaLink: "false", Title: session.Name(),
		Content: cmp.Or(content.String(), "<p>Nothing has been said yet.</p>"),
		Created: session.LastActivity, Updated: record.Updated().Time(),
	}, nil
}

// lastChange is when the feed was first seen as it is now. Its items' dates would
// not do: none of them moves when a chat leaves the feed.
func (f *Feeds) lastChange(record *feedRecord, feed *feeds.Feed) (time.Time, error) {
	content, err := json.Marshal(feed)
	if err != nil {
		return time.Time{}, fmt.Errorf("encode the feed: %w", err)
	}
	digest := security.SHA256(string(content))
	if digest == record.Digest() {
		return record.ChangedAt().Time(), nil
	}
	// HTTP dates count whole seconds, and two changes must not share one.
	changed := record.ChangedAt().Time().Add(time.Second)
	if changed.Before(time.Now()) {
		changed = time.Now().UTC().Truncate(time.Second)
	}
	record.SetDigest(digest)
	record.SetChangedAt(records.Date(changed))
	return changed, problem.Wrap(f.app.Save(record), "save the feed's date of change")
}

func writeAtom(feed *feeds.Feed) (string, error) {
	feed.Author = &feeds.Author{Name: "Chatkeep"} // Atom wants one
	atom := (&feeds.Atom{Feed: feed}).AtomFeed()
	atom.Id = feed.Id
	return feeds.ToXML(atom)
}

// writeRSS avoids content:encoded, whose CDATA would pass on characters that XML forbids.
func writeRSS(feed *feeds.Feed) (string, error) {
	for _, item := range feed.Items {
		item.Description, item.Content = item.Content, ""
	}
	return feed.ToRss()
}

// writeJSON keeps "items" in an empty feed, as the standard demands.
func writeJSON(feed *feeds.Feed) (string, error) {
	plain := (&feeds.JSON{Feed: feed}).JSONFeed()
	body, err := json.Marshal(struct {
		*feeds.JSONFeed
		Items []*feeds.JSONItem `json:"items"`
	}{plain, append([]*feeds.JSONItem{}, plain.Items...)})
	return string(body), err
}
