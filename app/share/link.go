package share

import (
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/pocketbase/dbx"
	"github.com/pocketbase/pocketbase/core"
	"github.com/pocketbase/pocketbase/tools/types"

	"github.com/chatkeep/chatkeep/app/chat"
	"github.com/chatkeep/chatkeep/app/export"
)

const (
	linksCollection = "shares"
	// maxLinks is for one chat.
	maxLinks       = 50
	maxTitleLength = 1000
)

// Link is a read-only link to a chat as it stood.
type Link struct {
	ID       string         `json:"id"`
	URL      string         `json:"url"`
	Title    string         `json:"title"`
	Messages int            `json:"messages"`
	Created  types.DateTime `json:"created"`
}

// Links keeps share links. One lists its messages rather than copying them, so
// what is deleted from a chat is gone from its links as well.
type Links struct {
	chats    *chat.Store
	exporter *export.Exporter
}

// NewLinks returns the links to the store's chats.
func NewLinks(chats *chat.Store, exporter *export.Exporter) *Links { return &Links{chats, exporter} }

// mayPublish keeps admins, who read every chat, from publishing one that is somebody's.
func mayPublish(actor chat.Actor, session *core.Record) bool {
	return actor.Owns(session) || (actor.ID != "" && actor.IsAdmin() && chat.Holder(session) == "")
}

// NewLink is a request for a link. All of it is optional.
type NewLink struct {
	// ID makes the request safe to repeat.
	ID string `json:"id"`
	// Head is the end of the branch to show, in place of the current one.
	Head  string  `json:"head"`
	Title *string `json:"title"`
}

// Create makes a link to the finished turns of a branch. base is the server's address.
func (l *Links) Create(actor chat.Actor, sessionID string, wanted NewLink, base string) (Link, error) {
	outline, nodes, err := l.publishable(actor, sessionID, wanted.Head)
	if err != nil {
		return Link{}, err
	}
	title, err := l.title(outline, wanted.Title)
	if err != nil {
		return Link{}, err
	}
	ids := make([]string, len(nodes))
	for i, node := range nodes {
		ids[i] = node.ID
	}
	record, err := creation{
		collection: linksCollection,
		id:         wanted.ID,
		fields:     chat.Fields{"session": sessionID, "owner": actor.ID, "title": title, "messages": ids},
		// What the request left to the server may have changed since its first try.
		isRepeatOf: func(earlier *core.Record) bool {
			shown := earlier.GetStringSlice("messages")
			sameBranch := wanted.Head == "" || slices.Equal(shown, ids[:min(len(shown), len(ids))])
			sameTitle := wanted.Title == nil || earlier.GetString("title") == title
			return earlier.GetString("session") == sessionID && sameBranch && sameTitle
		},
		limitedBy: "session",
		limit:     maxLinks,
		full:      chat.Invalid("session", "a chat can have at most %d links; revoke one first", maxLinks),
	}.save(l.chats)
	if err != nil {
		return Link{}, err
	}
	return linkOf(record, base), nil
}

// publishable returns the finished turns of the branch that ends at head, and an outline that ends with them.
func (l *Links) publishable(actor chat.Actor, sessionID, head string) (*chat.Outline, []chat.Node, error) {
	outline, err := l.chats.Outline(actor, sessionID)
	if err != nil {
		return nil, nil, err
	}
	if !mayPublish(actor, outline.Session) {
		return nil, nil, chat.ForbiddenError("only its owner can share this chat")
	}
	if err := outline.EndAt(head); err != nil {
		return nil, nil, err
	}
	nodes := slices.DeleteFunc(outline.Branch(), func(n chat.Node) bool { return !n.IsSpoken() || n.Unfinished })
	if len(nodes) == 0 {
		return nil, nil, chat.Invalid("session", "this chat has nothing to share yet")
	}
	return outline, nodes, outline.EndAt(nodes[len(nodes)-1].ID)
}

func (l *Links) title(outline *chat.Outline, given *string) (string, error) {
	if given == nil {
		description, err := l.chats.DescribeBranch(outline)
		return description.Title, err
	}
	title := strings.Join(strings.Fields(*given), " ")
	if utf8.RuneCountInString(title) > maxTitleLength {
		return "", chat.Invalid("title", "a title can have at most %d characters", maxTitleLength)
	}
	return title, nil
}

// List returns the links to a chat that the actor may read, newest first.
func (l *Links) List(actor chat.Actor, sessionID, base string) ([]Link, error) {
	session, err := l.chats.Session(actor, sessionID)
	if err != nil {
		return nil, err
	}
	records, err := newestFirst(l.chats, linksCollection, dbx.HashExp{"session": sessionID})
	list := []Link{}
	for _, record := range records {
		link := linkOf(record, base)
		if !mayPublish(actor, session) { // enough to revoke it, but not to pass it on
			link.URL = ""
		}
		list = append(list, link)
	}
	return list, err
}

// Revoke deletes a link to a chat that the actor may read.
func (l *Links) Revoke(actor chat.Actor, id string) error {
	record, err := l.chats.App().FindRecordById(linksCollection, id)
	if err != nil {
		return missing(err)
	}
	if _, err := l.chats.Session(actor, record.GetString("session")); err != nil {
		return err
	}
	return l.chats.App().Delete(record)
}

// Open returns what a link shows, or chat.ErrNotFound.
func (l *Links) Open(token string) (*export.Chat, error) {
	record, owner, err := byToken(l.chats, linksCollection, token)
	if err != nil {
		return nil, err
	}
	session, err := l.chats.Session(owner, record.GetString("session"))
	if err != nil {
		return nil, err
	}
	if !mayPublish(owner, session) {
		return nil, chat.ErrNotFound
	}
	return l.exporter.OpenPublic(owner, session.Id, record.GetString("title"), record.GetStringSlice("messages"))
}

func linkOf(record *core.Record, base string) Link {
	return Link{
		ID: record.Id, URL: base + LinkPath + record.GetString("token"), Title: record.GetString("title"),
		Messages: len(record.GetStringSlice("messages")), Created: record.GetDateTime("created"),
	}
}
