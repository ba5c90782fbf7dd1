package chat

import (
	"slices"
	"strconv"
	"testing"

	"github.com/pocketbase/pocketbase/core"
	"pgregory.net/rapid"

	"github.com/chatkeep/chatkeep/app/access"
)

func TestAnOutlineKeepsTheTreeThatItsReaderMaySee(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		reader := access.Actor{Role: rapid.SampledFrom([]string{access.Member, access.Admin}).Draw(t, "reader")}
		ids, tree := []string{""}, map[string]Node{}
		var nodes []Node
		for i := range rapid.IntRange(0, 20).Draw(t, "size") {
			node := Node{
				ID: strconv.Itoa(i), Parent: rapid.SampledFrom(ids).Draw(t, "parent"),
				Role: rapid.SampledFrom([]string{RoleUser, RoleTool}).Draw(t, "role"),
			}
			ids, nodes, tree[node.ID] = append(ids, node.ID), append(nodes, node), node
		}
		head := rapid.SampledFrom(ids).Draw(t, "head")
		outline := Outline{Session: AsSession(core.NewRecord(core.NewBaseCollection(Sessions))), reader: reader}
		outline.Session.SetHead(head)
		outline.arrange(rapid.Permutation(nodes).Draw(t, "order"))

		shown := func(id string) string {
			for id != "" && !reader.CanSeeRole(tree[id].Role) {
				id = tree[id].Parent
			}
			return id
		}
		seen := []string{""}
		for _, node := range outline.Nodes {
			if shown(node.ID) != node.ID || node.Parent != shown(tree[node.ID].Parent) || !slices.Contains(seen, node.Parent) {
				t.Fatalf("%v is out of place in %v", node, outline.Nodes)
			}
			seen = append(seen, node.ID)
		}
		if visible := slices.DeleteFunc(ids, func(id string) bool { return shown(id) != id }); len(visible) != len(seen) {
			t.Fatalf("it has %q of %q", seen, visible)
		}
		at := shown(head)
		for _, node := range slices.Backward(outline.Branch()) {
			if node.ID != at {
				t.Fatalf("the branch to %q is %v", head, outline.Branch())
			}
			at = node.Parent
		}
		if at != "" {
			t.Fatalf("the branch stops short of %q", at)
		}
	})
}
