package chat

import (
	"fmt"
	"iter"
	"slices"

	"github.com/pocketbase/dbx"

	"github.com/chatkeep/chatkeep/app/access"
	"github.com/chatkeep/chatkeep/app/problem"
)

// Read loads at most this many nodes, or little more than this much text, at a time.
const (
	readNodes = 200
	readBytes = 1 << 20
)

// Outline is the shape of a whole chat at one moment, as one reader may see it,
// without its text.
type Outline struct {
	Session *Session
	// Head is the last node that the reader may see of the current branch, or of the one chosen with EndAt.
	Head string
	// Nodes has every parent before its children, and siblings oldest first.
	Nodes []Node

	reader      access.Actor
	currentHead string
	// shownAs maps each node to itself or, if it is hidden, to its nearest shown ancestor.
	shownAs map[string]string
}

// Node is a message or an unfinished task in an Outline.
type Node struct {
	ID string `db:"id"`
	// Parent is the nearest ancestor that the reader may see.
	Parent string `db:"parent"`
	Role   string `db:"role"`
	// Aside marks a task's tool message, which hangs beside the branch.
	Aside      bool `db:"aside"`
	Unfinished bool `db:"unfinished"`
	HasFiles   bool `db:"hasFiles"`
	Bytes      int  `db:"bytes"`
}

// IsTurn reports whether the node is a turn of the conversation.
func (n Node) IsTurn() bool { return isTurn(n.Role) }

// IsAdminOnly reports whether the node is for admins alone.
func (n Node) IsAdminOnly() bool { return access.IsAdminOnly(n.Role) }

// Outline returns the outline of a chat that the actor may read, or ErrNotFound.
func (s *Store) Outline(actor access.Actor, sessionID string) (*Outline, error) {
	session, err := s.Session(actor, sessionID)
	if err != nil {
		return nil, err
	}
	var nodes []Node
	err = s.app.ConcurrentDB().NewQuery(`
		SELECT id, parent, role, aside, unfinished, hasFiles, bytes FROM (
			SELECT id, parent, role, NOT ` + notAside + ` AS aside, FALSE AS unfinished, sentAt, rowid AS seq,
				files != '[]' AS hasFiles,
				` + messageBytes + ` AS bytes
			FROM messages WHERE session = {:session}
			UNION ALL
			SELECT id, prompt, 'assistant', FALSE, TRUE, created, (1 << 62) + rowid, FALSE, 0
			FROM tasks WHERE session = {:session} AND ` + unfinished + `
		) ORDER BY sentAt, seq`).Bind(dbx.Params{"session": sessionID}).All(&nodes)
	if err != nil {
		return nil, fmt.Errorf("read the outline of chat %s: %w", sessionID, err)
	}
	outline := &Outline{Session: session, reader: actor, Nodes: make([]Node, 0, len(nodes))}
	outline.arrange(nodes)
	return outline, nil
}

// arrange lists the nodes that the reader may see, each as early as its parent
// allows. Dates cannot be trusted for that: a summary is newer than what follows it.
func (o *Outline) arrange(nodes []Node) {
	shownAs := make(map[string]string, len(nodes))
	shownAs[""] = ""
	waiting, exists := map[string][]Node{}, make(map[string]bool, len(nodes))
	for _, node := range nodes {
		exists[node.ID] = true
	}
	for _, node := range nodes {
		if !exists[node.Parent] {
			node.Parent = ""
		}
		if _, placed := shownAs[node.Parent]; !placed {
			waiting[node.Parent] = append(waiting[node.Parent], node)
			continue
		}
		for ready := []Node{node}; len(ready) > 0; ready = ready[1:] {
			next := ready[0]
			next.Parent = shownAs[next.Parent]
			shownAs[next.ID] = next.Parent
			if o.reader.CanSeeRole(next.Role) {
				shownAs[next.ID] = next.ID
				o.Nodes = append(o.Nodes, next)
			}
			ready = append(ready, waiting[next.ID]...)
			delete(waiting, next.ID)
		}
	}
	o.Head = shownAs[o.Session.Head()]
	o.currentHead, o.shownAs = o.Head, shownAs
}

// EndAt chooses the branch that ends at a message or an unfinished task. With no id, the branch stays.
func (o *Outline) EndAt(id string) error {
	if id == "" {
		return nil
	}
	head, exists := o.shownAs[id]
	if !exists {
		return problem.Invalid("head", "this chat has no message with the id %.30q; it may have been deleted", id)
	}
	o.Head = head
	if i := slices.IndexFunc(o.Nodes, func(n Node) bool { return n.ID == head && n.Aside }); i >= 0 {
		o.Head = o.Nodes[i].Parent
	}
	return nil
}

// Branch lists the branch that ends at Head, oldest first, with each reply's own tool
// messages in front of it.
func (o *Outline) Branch() []Node {
	var branch []Node
	asides, next := map[string][]Node{}, o.Head
	for _, node := range slices.Backward(o.Nodes) {
		if node.Aside {
			asides[node.Parent] = append(asides[node.Parent], node)
		} else if node.ID == next {
			branch = append(append(branch, node), asides[node.ID]...)
			next = node.Parent
		}
	}
	slices.Reverse(branch)
	return branch
}

// Read yields the records of some of an outline's nodes, a bounded batch at a time,
// and holds no connection in between. It fails with ErrNotFound if the chat is
// deleted meanwhile, since what it read could then have gaps.
func (s *Store) Read(o *Outline, nodes []Node) iter.Seq2[[]*Message, error] {
	return func(yield func([]*Message, error) bool) {
		for rest := nodes; len(rest) > 0; {
			var ids []string
			parents := map[string]string{}
			for size := 0; len(rest) > 0 && len(ids) < readNodes && size < readBytes; rest = rest[1:] {
				ids, size = append(ids, rest[0].ID), size+rest[0].Bytes
				parents[rest[0].ID] = rest[0].Parent
			}
			messages, err := s.nodes(o.Session.Id, ids)
			if err == nil {
				_, err = s.Session(o.reader, o.Session.Id)
			}
			for _, message := range messages {
				message.SetParent(parents[message.Id])
			}
			if !yield(messages, err) || err != nil {
				return
			}
		}
	}
}
