package format

import (
	"cmp"
	"slices"
	"strconv"
	"time"
)

// node is a message, or something that its app does not show as one.
type node struct {
	Message
	// hidden nodes link the tree, and may hold reasoning or files for the next reply.
	hidden bool
}

// turn is a node that is shown if it is the user's or the assistant's, and has text or a file.
func turn(m Message) node {
	if m.Role != user && m.Role != assistant {
		for range m.Files {
			m.leaveOut(lostFiles)
		}
		m.Files = nil
		return node{m, true}
	}
	return node{m, isBlank(m.Content) && len(m.Files) == 0}
}

// chain makes each node the child of the one before it.
func chain(nodes []node) {
	parent := ""
	for i := range nodes {
		nodes[i].Key, nodes[i].Parent = keyOf(nodes, i), parent
		parent = nodes[i].Key
	}
}

func keyOf(nodes []node, i int) string { return cmp.Or(nodes[i].Key, "#"+strconv.Itoa(i)) }

// tree is built from parent pointers alone: lists of children are often missing
// or stale, and times are often null or out of order.
type tree struct {
	nodes  []node // the first is a hidden root
	index  map[string]int
	parent []int
	order  []int // parents first
}

func newTree(nodes []node) *tree {
	t := &tree{nodes: []node{{hidden: true}}, index: make(map[string]int, len(nodes))}
	for i, n := range nodes {
		n.Key = keyOf(nodes, i)
		if _, repeated := t.index[n.Key]; !repeated {
			t.index[n.Key] = len(t.nodes)
			t.nodes = append(t.nodes, n)
		}
	}
	t.parent = make([]int, len(t.nodes))
	for i, n := range t.nodes {
		t.parent[i] = t.index[n.Parent] // the root, if there is no such node
	}
	t.breakLoops()

	children := make([][]int, len(t.nodes))
	for i := 1; i < len(t.nodes); i++ {
		children[t.parent[i]] = append(children[t.parent[i]], i)
	}
	t.order = slices.Clone(children[0])
	for next := 0; next < len(t.order); next++ {
		t.order = append(t.order, children[t.order[next]]...)
	}
	return t
}

func (t *tree) breakLoops() {
	reachedFrom := make([]int, len(t.nodes))
	for start := 1; start < len(t.nodes); start++ {
		i := start
		for ; i != 0 && reachedFrom[i] == 0; i = t.parent[i] {
			reachedFrom[i] = start
		}
		if reachedFrom[i] == start {
			t.parent[i] = 0
		}
	}
}

// newestLeaf prefers the later in the file.
func (t *tree) newestLeaf() (leaf int) {
	isParent := make([]bool, len(t.nodes))
	for _, parent := range t.parent {
		isParent[parent] = true
	}
	for i, n := range t.nodes {
		if !isParent[i] && !n.SentAt.Before(t.nodes[leaf].SentAt) {
			leaf = i
		}
	}
	return leaf
}

// lastLeaf takes the last sibling at each fork.
func (t *tree) lastLeaf() (leaf int) {
	lastChild := make([]int, len(t.nodes))
	for i, parent := range t.parent {
		lastChild[parent] = i
	}
	for lastChild[leaf] != 0 {
		leaf = lastChild[leaf]
	}
	return leaf
}

// prune returns the shown messages, each under its nearest shown ancestor, and
// the last of them on the branch that ends at leaf.
func (t *tree) prune(leaf string, started time.Time) (messages []Message, head string) {
	t.nodes[0].SentAt = started
	for _, i := range t.order {
		if n := &t.nodes[i]; n.SentAt.IsZero() {
			n.SentAt = t.nodes[t.parent[i]].SentAt
		}
	}
	t.handDown()

	shown := make([]string, len(t.nodes)) // each node's own key, or its nearest shown ancestor's
	for _, i := range t.order {
		n := t.nodes[i]
		shown[i] = shown[t.parent[i]]
		if !n.hidden {
			n.Parent, shown[i] = shown[i], n.Key
			messages = append(messages, n.Message)
		}
	}
	head = cmp.Or(shown[t.index[leaf]], shown[t.newestLeaf()])
	if head == "" && len(messages) > 0 {
		head = messages[len(messages)-1].Key
	}
	return messages, head
}

// handDown gives the reasoning and the files of hidden nodes to the first reply
// that follows them. A file that no reply follows becomes a reply itself.
func (t *tree) handDown() {
	given := make([]bool, len(t.nodes))
	for _, i := range t.order {
		reply := &t.nodes[i]
		if reply.hidden || reply.Role != assistant {
			continue
		}
		thoughts := []string{reply.Reasoning}
		for up := t.parent[i]; t.nodes[up].hidden && !given[up]; up = t.parent[up] {
			given[up] = true
			thoughts = append(thoughts, t.nodes[up].Reasoning)
			reply.Files = append(reply.Files, t.nodes[up].Files...)
			t.nodes[up].Reasoning, t.nodes[up].Files = "", nil
		}
		slices.Reverse(thoughts)
		reply.Reasoning = paragraphs(thoughts...)
	}
	for _, i := range t.order {
		if n := &t.nodes[i]; n.hidden && !given[i] &&
			slices.ContainsFunc(n.Files, func(f File) bool { return f.Open != nil }) {
			n.hidden, n.Role, n.Content = false, assistant, ""
		}
	}
}
