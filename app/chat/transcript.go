package chat

import (
	"cmp"
	"slices"

	"github.com/pocketbase/dbx"

	"github.com/chatkeep/chatkeep/app/access"
	"github.com/chatkeep/chatkeep/app/records"
)

const (
	defaultPageSize = 50
	maxPageSize     = 200
	// fullPageBytes ends a page early, with the message that reaches it.
	fullPageBytes = 2 << 20
)

// PageSize is the size of a page for a caller who asks for so many items, or with zero for the usual number.
func PageSize(asked int) int {
	if asked <= 0 {
		return defaultPageSize
	}
	return min(asked, maxPageSize)
}

// Window picks a page of a transcript. With no message named, it is the newest.
type Window struct {
	// At most one of these names a message.
	Before, After, Around string
	Limit                 int
	// Tools includes tool and system messages, for admins.
	Tools bool
}

// Transcript is a page of one branch, oldest first.
type Transcript struct {
	Session *Session `json:"session"`
	// Items are messages, with their siblings and the reader's feedback. An
	// unfinished reply is a new record, whose text the caller has to fill in.
	Items       []*Message `json:"items"`
	NextCursor  string     `json:"nextCursor"`
	NewerCursor string     `json:"newerCursor"`
}

// Transcript returns a page of a chat that the actor may read.
func (s *Store) Transcript(actor access.Actor, sessionID string, w Window) (*Transcript, error) {
	session, err := s.Session(actor, sessionID)
	if err != nil {
		return nil, err
	}
	hasCalls, err := s.HasToolCalls(session.Id)
	if err != nil {
		return nil, err
	}
	p := pager{
		store: s, Transcript: &Transcript{Session: session, Items: []*Message{}},
		tools: w.Tools && actor.CanSeeRole(RoleTool), hasCalls: hasCalls,
	}
	limit := PageSize(w.Limit)

	var anchor *Message
	if id := cmp.Or(w.Before, w.After, w.Around); id != "" {
		anchor, err = s.visibleNode(actor, session.Id, id)
		// A reply's own tool message hangs beside the branch, and is shown with the reply.
		if err == nil && anchor.IsAside() {
			anchor, err = s.node(session.Id, anchor.Parent())
		}
		if err != nil {
			return nil, err
		}
	}
	switch {
	case w.Before != "":
		err = p.back(anchor.Parent(), limit)
	case w.After != "":
		err = p.forward(anchor.Id, limit)
	case w.Around != "":
		err = p.forward(anchor.Id, limit/2)
		if err == nil {
			err = p.back(anchor.Id, limit-len(p.Items))
		}
	default:
		err = p.back(session.Head(), limit)
	}
	if err == nil && p.tools {
		err = p.addToolMessages()
	}
	if err == nil {
		err = p.annotate(actor)
	}
	if err == nil {
		err = s.ShowToolCalls(p.Items...)
	}
	return p.Transcript, err
}

// pager fills a Transcript.
type pager struct {
	store *Store
	*Transcript
	tools, hasCalls bool
}

func (p pager) shows(node *Message) bool { return p.tools || !access.IsAdminOnly(node.Role()) }

// back puts up to limit items in front, ending with the given node.
func (p pager) back(from string, limit int) error {
	var older []*Message
	size := 0
	for node, err := range p.store.branch(p.Session.Id, from, limit+1) {
		if err != nil {
			return err
		}
		if !p.shows(node) {
			continue
		}
		if len(older) == limit || size >= fullPageBytes {
			p.NextCursor = older[len(older)-1].Id
			break
		}
		older = append(older, node)
		calls, err := p.sizeOfCalls(node)
		if err != nil {
			return err
		}
		size += sizeOf(node) + calls
	}
	slices.Reverse(older)
	p.Items = slices.Insert(p.Items, 0, older...)
	return nil
}

// forward takes up to limit items that follow the given node.
func (p pager) forward(after string, limit int) error {
	size := 0
	for node, err := range p.store.branchAfter(p.Session, after, limit+1) {
		if err != nil {
			return err
		}
		if !p.shows(node) {
			continue
		}
		if len(p.Items) == limit || size >= fullPageBytes {
			p.NewerCursor = after
			break
		}
		p.Items, after = append(p.Items, node), node.Id
		calls, err := p.sizeOfCalls(node)
		if err != nil {
			return err
		}
		size += sizeOf(node) + calls
	}
	return nil
}

func sizeOf(m *Message) int { return len(m.Content()) + len(m.Reasoning()) + len(m.Data()) }

func (p pager) sizeOfCalls(node *Message) (int, error) {
	if !p.hasCalls || node.Role() != RoleAssistant {
		return 0, nil
	}
	return p.store.callBytes(node.Id)
}

// addToolMessages puts each reply's own tool messages in front of it.
func (p pager) addToolMessages() error {
	underItems := dbx.And(dbx.HashExp{"session": p.Session.Id, "role": RoleTool}, records.In("parent", idsOf(p.Items)))
	tools, err := records.All[Message](p.store.app, dbx.And(underItems, dbx.NewExp("task != ''")), "rowid")
	for _, tool := range tools {
		reply := slices.IndexFunc(p.Items, func(item *Message) bool { return item.Id == tool.Parent() })
		p.Items = slices.Insert(p.Items, reply, tool)
	}
	return err
}

func (p pager) annotate(reader access.Actor) error {
	var parents []string
	for _, item := range p.Items {
		parents = append(parents, item.Parent())
	}
	children, err := p.store.children(p.Session.Id, parents)
	if err != nil {
		return err
	}
	ownRatings := dbx.And(records.In("message", idsOf(p.Items)), access.RatedBy(reader.ID))
	ratings, err := records.All[Feedback](p.store.app, ownRatings)
	if err != nil {
		return err
	}
	for _, item := range p.Items {
		siblings := children[item.Parent()]
		if !slices.Contains(siblings, item.Id) {
			siblings = []string{item.Id}
		}
		var own any // not a nil *Feedback, which could not be encoded
		for _, rating := range ratings {
			if rating.Message() == item.Id {
				own = rating
			}
		}
		item.WithCustomData(true).Load(records.Fields{"siblings": siblings, "feedback": own})
	}
	return nil
}

func idsOf(messages []*Message) []string {
	ids := make([]string, len(messages))
	for i, message := range messages {
		ids[i] = message.Id
	}
	return ids
}
