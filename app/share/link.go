package share

import (
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/pocketbase/dbx"
	"github.com/pocketbase/pocketbase/core"
	"github.com/pocketbase/pocketbase/tools/types"

	"github.com/chatkeep/chatkeep/app/access"
	"github.com/chatkeep/chatkeep/app/chat"
	"github.com/chatkeep/chatkeep/app/export"
	"github.com/chatkeep/chatkeep/app/problem"
	"github.com/chatkeep/chatkeep/app/records"
)

const (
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
	app      core.App
	chats    *chat.Store
	exporter *export.Exporter
}

// NewLinks returns the links to the store's chats.
func NewLinks(app core.App, chats *chat.Store, exporter *export.Exporter) *Links {
	return &Links{app: app, chats: chats, exporter: exporter}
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
func (l *Links) Create(actor access.Actor, sessionID string, wanted NewLink, base string) (Link, error) {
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
	record, err := creation[linkRecord, *linkRecord]{
		id:    wanted.ID,
		owner: actor.ID,
		fill: func(link *linkRecord) {
			link.SetSession(sessionID)
			link.SetTitle(title)
			link.SetMessages(ids)
		},
		// What the request left to the server may have changed since its first try.
		isRepeatOf: func(earlier *linkRecord) bool {
			shown := earlier.Messages()
			sameBranch := wanted.Head == "" || slices.Equal(shown, ids[:min(len(shown), len(ids))])
			sameTitle := wanted.Title == nil || earlier.Title() == title
			return earlier.Session() == sessionID && sameBranch && sameTitle
		},
		counted:  dbx.HashExp{"session": sessionID},
		limit:    maxLinks,
		errLimit: problem.Invalid("session", "a chat can have at most %d links; revoke one first", maxLinks),
	}.save(l.app)
	if err != nil {
		return Link{}, err
	}
	return linkOf(record, base), nil
}

// publishable returns the finished turns of the branch that ends at head, and an outline that ends with them.
func (l *Links) publishable(actor access.Actor, sessionID, head string) (*chat.Outline, []chat.Node, error) {
	outline, err := l.chats.Outline(actor, sessionID)
	if err != nil {
		return nil, nil, err
	}
	if !actor.CanPublish(outline.Session.Access()) {
		return nil, nil, problem.ForbiddenError("only its owner can share this chat")
	}
	if err := outline.EndAt(head); err != nil {
		return nil, nil, err
	}
	nodes := slices.DeleteFunc(outline.Branch(), func(n chat.Node) bool { return !n.IsTurn() || n.Unfinished })
	if len(nodes) == 0 {
		return nil, nil, problem.Invalid("session", "this chat has nothing to share yet")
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
		return "", problem.Invalid("title", "a title can have at most %d characters", maxTitleLength)
	}
	return title, nil
}

// List returns the links to a chat that the actor may read, newest first.
func (l *Links) List(actor access.Actor, sessionID, base string) ([]Link, error) {
	session, err := l.chats.Session(actor, sessionID)
	if err != nil {
		return nil, err
	}
	stored, err := records.All[linkRecord](l.app, dbx.HashExp{"session": sessionID}, newestFirst)
	if err != nil {
		return nil, err
	}
	list := []Link{}
	for _, record := range stored {
		link := linkOf(record, base)
		if !actor.CanPublish(session.Access()) { // they may revoke the link, but not pass it on
			link.URL = ""
		}
		list = append(list, link)
	}
	return list, nil
}

// Revoke deletes a link to a chat that the actor may read.
func (l *Links) Revoke(actor access.Actor, id string) error {
	record, err := records.ByID[linkRecord](l.app, id)
	if err != nil {
		return err
	}
	if _, err := l.chats.Session(actor, record.Session()); err != nil {
		return err
	}
	return problem.Wrap(l.app.Delete(record), "delete the link")
}

// Open returns what a link shows, or problem.ErrNotFound.
func (l *Links) Open(token string) (*export.Chat, error) {
	record, owner, err := byToken[linkRecord](l.app, token)
	if err != nil {
		return nil, err
	}
	session, err := l.chats.Session(owner, record.Session())
	if err != nil {
		return nil, err
	}
	if !owner.CanPublish(session.Access()) {
		return nil, problem.ErrNotFound
	}
	return l.exporter.OpenPublic(owner, session.Id, record.Title(), record.Messages())
}

func linkOf(record *linkRecord, base string) Link {
	return Link{
		ID: record.Id, URL: base + LinkPath + record.Token(), Title: record.Title(),
		Messages: len(record.Messages()), Created: record.Created(),
	}
}
