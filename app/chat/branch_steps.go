package chat

import (
	"iter"
	"slices"

	"github.com/pocketbase/pocketbase/core"
)

// smallStep is how many nodes are loaded at a time where memory matters more than speed.
const smallStep = 16

// BranchInSmallSteps is Branch for a caller that must not hold many long messages at once.
func (s *Store) BranchInSmallSteps(session, from string) iter.Seq2[*core.Record, error] {
	return s.branch(session, from, smallStep)
}

// BranchFromRoot yields the nodes of BranchInSmallSteps in the order of the conversation.
func (s *Store) BranchFromRoot(session, to string) iter.Seq2[*core.Record, error] {
	return func(yield func(*core.Record, error) bool) {
		ids, err := s.ancestors(session, to, -1)
		if err != nil {
			yield(nil, err)
			return
		}
		slices.Reverse(ids)
		for step := range slices.Chunk(ids, smallStep) {
			nodes, err := s.nodes(session, step)
			if err != nil {
				yield(nil, err)
				return
			}
			for _, node := range nodes {
				if !yield(node, nil) {
					return
				}
			}
		}
	}
}
