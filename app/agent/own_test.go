package agent

import (
	"math/rand/v2"
	"slices"
	"testing"
)

func TestCommonToolsGiveWhatBothListsGive(t *testing.T) {
	entries := []string{"a", "a/x", "a/y", "ab", "ab/x", "b/x"}
	random := rand.New(rand.NewPCG(1, 2))
	some := func() []string {
		return slices.DeleteFunc(slices.Clone(entries), func(string) bool { return random.IntN(2) == 0 })
	}
	for range 500 {
		own, base := some(), some()
		common := commonTools(own, base)
		for _, tool := range []string{"a/x", "a/y", "a/z", "ab/x", "ab/y", "b/x", "b/y"} {
			if givesTool(common, tool) != (givesTool(own, tool) && givesTool(base, tool)) {
				t.Fatalf("%q and %q give %q, which is wrong about %s", own, base, common, tool)
			}
		}
	}
}
