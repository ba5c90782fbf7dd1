package chat

import (
	"slices"
	"strings"

	"github.com/pocketbase/dbx"

	"github.com/chatkeep/chatkeep/app/problem"
	"github.com/chatkeep/chatkeep/app/records"
)

// parentMap is a chat's tree, or a part of it, as each node's parent.
type parentMap map[string]string

// wholeTree reads a chat's tree. One pass over an index is many times quicker than
// following thousands of links one by one.
func (s *Store) wholeTree(session string) (parentMap, error) {
	var links string
	err := s.app.ConcurrentDB().NewQuery(`
		SELECT concat_ws(' ',
			(SELECT group_concat(id || '<' || parent, ' ') FROM messages
				WHERE session = {:session} AND ` + notAside + `),
			(SELECT group_concat(id || '<' || prompt, ' ') FROM tasks
				WHERE session = {:session} AND ` + unfinished + `))`).
		Bind(dbx.Params{"session": session}).Row(&links)

	parents := make(parentMap, strings.Count(links, "<"))
	for link := range strings.SplitSeq(links, " ") {
		if id, parent, ok := strings.Cut(link, "<"); ok {
			parents[id] = parent
		}
	}
	return parents, problem.Wrap(err, "read the tree of chat %s", session)
}

// between lists the nodes from just below top down to bottom, if bottom is under top.
func (t parentMap) between(top, bottom string) (path []string, under bool) {
	// The length is bounded in case of a loop, made by hand in the database.
	for ; bottom != top && bottom != "" && len(path) <= len(t); bottom = t[bottom] {
		path = append(path, bottom)
	}
	slices.Reverse(path)
	return path, bottom == top
}

// leaves lists the leaves under a node.
func (t parentMap) leaves(under string) (leaves []string) {
	children := make(map[string][]string, len(t))
	for id, parent := range t {
		children[parent] = append(children[parent], id)
	}
	for open := children[under]; len(open) > 0; {
		id := open[len(open)-1]
		open = open[:len(open)-1]
		if id == under {
			continue
		}
		if len(children[id]) == 0 {
			leaves = append(leaves, id)
		}
		open = append(open, children[id]...)
	}
	return leaves
}

// newestLeaf returns the newest leaf under a node, or the node if it has no children.
func (s *Store) newestLeaf(session, under string) (string, error) {
	tree, err := s.wholeTree(session)
	if err != nil {
		return "", err
	}
	return s.newest(tree.leaves(under), under)
}

// newest returns the latest of some nodes, or otherwise if there are none.
func (s *Store) newest(ids []string, otherwise string) (id string, err error) {
	err = s.app.ConcurrentDB().NewQuery(`
		SELECT coalesce((SELECT id FROM (
			SELECT id, sentAt, rowid AS seq FROM messages WHERE id IN (SELECT value FROM json_each({:ids}))
			UNION ALL
			SELECT id, created, (1 << 62) + rowid FROM tasks
			WHERE id IN (SELECT value FROM json_each({:ids})) AND ` + unfinished + `
		) ORDER BY sentAt DESC, seq DESC LIMIT 1), {:otherwise})`).
		Bind(dbx.Params{"ids": records.JSONList(ids), "otherwise": otherwise}).Row(&id)
	return id, problem.Wrap(err, "find the newest message")
}

// descendants lists ids that follow a node on its branch, nearest first, and
// whether more follow those. The branch is the current one if the node is on it,
// and else the one to its newest leaf.
func (s *Store) descendants(session *Session, of string) (ids []string, more bool, err error) {
	head := session.Head()
	tree, newest, ends, err := s.treeBelow(session.Id, of)
	if err != nil {
		return nil, false, err
	}
	// Usually only one branch goes deeper than a page. Then the newest leaf, and the head
	// if it is below at all, are both on that branch, and the whole tree need not be read.
	_, headIsNear := tree[head]
	forks := slices.ContainsFunc(ends, func(end string) bool { return tree[end] != tree[newest] })
	switch {
	case headIsNear || len(ends) == 0:
	case !forks && slices.Contains(ends, newest):
		ids, _ = tree.between(of, tree[newest])
		return ids, true, nil
	default:
		tree, err = s.wholeTree(session.Id)
		if err != nil {
			return nil, false, err
		}
	}

	if ids, current := tree.between(of, head); current {
		return ids, false, nil
	}
	leaf, err := s.newest(tree.leaves(of), of)
	ids, _ = tree.between(of, leaf)
	return ids, false, err
}

// treeBelow returns the tree under a node for the depth of a page, with its
// newest node and those at that depth.
func (s *Store) treeBelow(session, top string) (tree parentMap, newest string, ends []string, err error) {
	var nodes []struct {
		ID, Parent string
		Depth      int
	}
	// With a plain JOIN, SQLite may read the whole chat at every step.
	err = s.app.ConcurrentDB().NewQuery(`
		WITH RECURSIVE below (id, parent, depth, sentAt) AS (
			SELECT {:top}, '', 0, ''
			UNION ALL
			SELECT m.id, m.parent, depth + 1, m.sentAt
			FROM below CROSS JOIN messages m ON m.session = {:session} AND m.parent = below.id
			WHERE depth < {:depth} AND ` + notAside + `
			UNION ALL
			SELECT t.id, t.prompt, depth + 1, t.created
			FROM below CROSS JOIN tasks t ON t.session = {:session} AND t.prompt = below.id
			WHERE depth < {:depth} AND ` + unfinished + `
		)
		SELECT id, parent, depth FROM below WHERE depth > 0 ORDER BY sentAt, depth`).
		Bind(dbx.Params{"session": session, "top": top, "depth": branchPage}).All(&nodes)

	tree = make(parentMap, len(nodes))
	for _, node := range nodes {
		tree[node.ID], newest = node.Parent, node.ID
		if node.Depth == branchPage {
			ends = append(ends, node.ID)
		}
	}
	return tree, newest, ends, problem.Wrap(err, "read the tree under %s", top)
}
