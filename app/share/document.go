package share

import (
	"cmp"
	"context"
	"encoding/json"
	"html"
	"strings"
	"time"

	"github.com/gorilla/feeds"
	"github.com/pocketbase/dbx"
	"github.com/pocketbase/pocketbase/core"
	"github.com/pocketbase/pocketbase/tools/security"

	"github.com/chatkeep/chatkeep/app/chat"
	"github.com/chatkeep/chatkeep/app/export"
)

// Document is a feed as a reader gets it.
type Document struct {
	Body, MediaType string
	// Version differs whenever the body does, and Changed is later.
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

// Read returns the feed that a token and an extension name, or chat.ErrNotFound.
func (f *Feeds) Read(ctx context.Context, fileName, base string) (*Document, error) {
	token, extension, _ := strings.Cut(fileName, ".")
	syntax, known := syntaxes[extension]
	if !known {
		return nil, chat.ErrNotFound
	}
	record, owner, err := byToken(f.chats, feedsCollection, token)
	if err != nil {
		return nil, err
	}
	selection, err := f.parse(record.GetString("filter"))
	if err != nil {
		return nil, err
	}
	sessions, err := f.matches(ctx, owner, selection)
	if err != nil {
		return nil, err
	}

	page := base + "/history"
	if (selection.All || selection.Owner != "") && owner.IsAdmin() {
		page = base + "/chats"
	}
	feed := &feeds.Feed{
		Id: "urn:chatkeep:feed:" + record.Id, Title: record.GetString("name"),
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
	if feed.Updated, err = f.lastChange(record, feed); err != nil {
		return nil, err
	}
	body, err := syntax.write(feed)
	return &Document{body, syntax.mediaType, security.SHA256(body), feed.Updated}, err
}

func (f *Feeds) item(owner chat.Actor, record *core.Record) (*feeds.Item, error) {
	const ratingsShown = 5
	var ratings []export.Feedback
	err := f.chats.App().DB().Select("rating", "comment").From(chat.Feedback).
		Where(dbx.And(dbx.HashExp{"session": record.Id}, owner.VisibleFeedback())).
		OrderBy("rating", "updated DESC").Limit(ratingsShown).All(&ratings)

	session := export.SessionOf(record)
	lines := []string{cmp.Or(session.Summary, record.GetString("preview")), session.Findings()}
	for _, rating := range ratings {
		lines = append(lines, rating.String())
	}
	var content strings.Builder
	for _, line := range lines {
		if line != "" {
			content.WriteString("<p>" + html.EscapeString(line) + "</p>")
		}
	}
	return &feeds.Item{
		Id: "urn:chatkeep:chat:" + session.ID, IsPermaLink: "false", Title: session.Name(),
		Content: cmp.Or(content.String(), "<p>Nothing has been said yet.</p>"),
		Created: session.LastActivity, Updated: record.GetDateTime("updated").Time(),
	}, err
}

// lastChange is when the feed was first seen as it is now. Its items' dates would
// not do: none of them moves when a chat leaves the feed.
func (f *Feeds) lastChange(record *core.Record, feed *feeds.Feed) (time.Time, error) {
	content, err := json.Marshal(feed)
	digest, changed := security.SHA256(string(content)), record.GetDateTime("changedAt").Time()
	if err != nil || digest == record.GetString("digest") {
		return changed, err
	}
	// HTTP dates count whole seconds, and two changes must not share one.
	if changed = changed.Add(time.Second); changed.Before(time.Now()) {
		changed = time.Now().UTC().Truncate(time.Second)
	}
	record.Load(chat.Fields{"digest": digest, "changedAt": changed})
	return changed, f.chats.App().Save(record)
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
