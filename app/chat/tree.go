package chat

import (
	"iter"
	"slices"

	"github.com/pocketbase/dbx"

	"github.com/chatkeep/chatkeep/app/access"
	"github.com/chatkeep/chatkeep/app/problem"
	"github.com/chatkeep/chatkeep/app/records"
)

// A chat is a tree. Its nodes are messages and unfinished tasks: a task holds
// the place of the assistant message that it will become.

// How many nodes are read at a time: usually, and where memory matters more than speed.
const (
	branchPage      = 64
	smallBranchPage = 16
)

// Branch yields the nodes from the given one up to the root, and holds few at once. An
// unfinished task comes as an unsaved assistant message without text.
func (s *Store) Branch(session, from string) iter.Seq2[*Message, error] {
	return s.branch(session, from, smallBranchPage)
}

// BranchFromRoot yields the nodes of Branch in the order of the conversation.
func (s *Store) BranchFromRoot(session, to string) iter.Seq2[*Message, error] {
	return func(yield func(*Message, error) bool) {
		ids, err := s.ancestors(session, to, -1)
		if err != nil {
			yield(nil, err)
			return
		}
		slices.Reverse(ids)
		for len(ids) > 0 {
			var nodes []*Message
			nodes, ids, err = s.firstNodes(session, ids, smallBranchPage)
			if !yieldAll(yield, nodes, err) {
				return
			}
		}
	}
}

// yieldAll passes on the error if there is one, or else the nodes, and reports whether to go on.
func yieldAll(yield func(*Message, error) bool, nodes []*Message, err error) bool {
	if err != nil {
		yield(nil, err)
		return false
	}
	for _, node := range nodes {
		if !yield(node, nil) {
			return false
		}
	}
	return true
}

// branch is Branch, loading so many nodes at a time.
func (s *Store) branch(session, from string, batch int) iter.Seq2[*Message, error] {
	return func(yield func(*Message, error) bool) {
		for from != "" {
			ids, err := s.ancestors(session, from, batch)
			var nodes []*Message
			if err == nil {
				nodes, _, err = s.firstNodes(session, ids, batch)
			}
			if !yieldAll(yield, nodes, err) || len(nodes) == 0 {
				return
			}
			from = nodes[len(nodes)-1].Parent()
		}
	}
}

// branchAfter yields the nodes that follow one on its branch, loading so many at a time.
func (s *Store) branchAfter(session *Session, after string, batch int) iter.Seq2[*Message, error] {
	return func(yield func(*Message, error) bool) {
		var ids []string
		for more := true; more || len(ids) > 0; {
			var err error
			if len(ids) == 0 {
				ids, more, err = s.descendants(session, after)
			}
			var nodes []*Message
			if len(ids) > 0 && err == nil {
				after = ids[len(ids)-1]
				nodes, ids, err = s.firstNodes(session.Id, ids, batch)
			}
			if !yieldAll(yield, nodes, err) {
				return
			}
		}
	}
}

// BranchIDs lists the ids of the nodes on a chat's current branch, from its head to the root.
func (s *Store) BranchIDs(session *Session) ([]string, error) {
	return s.ancestors(session.Id, session.Head(), -1)
}

// ancestors lists up to limit ids, from the given one towards the root. A
// negative limit is none.
func (s *Store) ancestors(session, from string, limit int) (ids []string, err error) {
	ids, err = records.Strings(s.app, `
		WITH RECURSIVE path (id) AS (
			SELECT ?1
			UNION
			SELECT coalesce(
				(SELECT parent FROM messages WHERE id = path.id AND session = ?2),
				(SELECT prompt FROM tasks WHERE id = path.id AND session = ?2),
				'')
			FROM path WHERE path.id != ''
			LIMIT (SELECT ?3) -- a bare parameter here has SQLite compile the query anew each time
		)
		SELECT id FROM path WHERE id != ''`, from, session, limit)
	return ids, problem.Wrap(err, "walk up from message %s", from)
}

// nodes loads those ids that are nodes of the session, in the order given.
func (s *Store) nodes(session string, ids []string) ([]*Message, error) {
	// Tasks are read first, so that one that ends meanwhile is found as a message.
	byID, err := s.taskNodes(session, ids)
	if err != nil {
		return nil, err
	}
	messages, err := records.ByIDs[Message](s.app, ids)
	if err != nil {
		return nil, err
	}
	for _, message := range messages {
		byID[message.Id] = message
	}
	nodes := make([]*Message, 0, len(ids))
	for _, id := range ids {
		if node := byID[id]; node != nil && node.Session() == session {
			nodes = append(nodes, node)
		}
	}
	return nodes, nil
}

// taskNodes returns those of the ids that are unfinished tasks of the session, as nodes by their ids.
func (s *Store) taskNodes(session string, ids []string) (map[string]*Message, error) {
	found, err := s.unfinishedIn(session)
	if err != nil {
		return nil, err
	}
	found = slices.DeleteFunc(found, func(id string) bool { return !slices.Contains(ids, id) })
	tasks, err := records.ByIDs[Task](s.app, found)
	if err != nil {
		return nil, err
	}
	byID := make(map[string]*Message, len(ids))
	for _, task := range tasks {
		node, err := s.NewMessage()
		if err != nil {
			return nil, err
		}
		node.standFor(task)
		byID[task.Id] = node
	}
	return byID, nil
}

// node returns one node of the session, or ErrNotFound.
func (s *Store) node(session, id string) (*Message, error) {
	nodes, err := s.nodes(session, []string{id})
	if err != nil {
		return nil, err
	}
	if len(nodes) == 0 {
		return nil, problem.ErrNotFound
	}
	return nodes[0], nil
}

// visibleNode is node for one that the actor may see.
func (s *Store) visibleNode(actor access.Actor, session, id string) (*Message, error) {
	node, err := s.node(session, id)
	if err == nil && !actor.CanSeeRole(node.Role()) {
		return nil, problem.ErrNotFound
	}
	return node, err
}

// children maps each parent to the turns directly under it, oldest first.
func (s *Store) children(session string, parents []string) (map[string][]string, error) {
	var edges []struct{ ID, Parent string }
	err := s.app.ConcurrentDB().NewQuery(`
		SELECT id, parent FROM (
			SELECT id, parent, sentAt, rowid AS seq FROM messages
			WHERE session = {:session} AND parent IN (SELECT value FROM json_each({:parents}))
				AND role IN ('user', 'assistant')
			UNION ALL
			SELECT id, prompt, created, (1 << 62) + rowid FROM tasks
			WHERE session = {:session} AND prompt IN (SELECT value FROM json_each({:parents}))
				AND ` + unfinished + `
		) ORDER BY sentAt, seq`).
		Bind(dbx.Params{"session": session, "parents": records.JSONList(parents)}).All(&edges)

	children := make(map[string][]string, len(parents))
	for _, e := range edges {
		children[e.Parent] = append(children[e.Parent], e.ID)
	}
	return children, problem.Wrap(err, "list the versions of messages")
}
