package reply

import (
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/chatkeep/chatkeep/app/agent"
	"github.com/chatkeep/chatkeep/app/journal"
	"github.com/chatkeep/chatkeep/app/model"
)

func TestFindingTypedAddresses(t *testing.T) {
	for text, want := range map[string][]string{
		"See https://a.example/x?y=1.":  {"https://a.example/x?y=1.", "https://a.example/x?y=1"},
		"[this](http://a.example/b)":    {"http://a.example/b)", "http://a.example/b"},
		"看 www.a.example/新闻。然后":         {"https://www.a.example/新闻"},
		"ftp://a.example and awww.shux": nil,
	} {
		if got := addressesIn(text); !slices.Equal(got, want) {
			t.Errorf("%q: %q, want %q", text, got, want)
		}
	}
}

func TestAThoughtMovesOutOfItsOwnStepAlone(t *testing.T) {
	o := opening{Text: "One", Reasoning: "Hm", stepStart: 3}
	got := o.moveThought(journal.Reply{Text: "One\n\nSo so</think>\nTwo", Reasoning: "Hm", Seams: []int{1, 7, 21}})
	want := journal.Reply{Text: "One\n\nTwo", Reasoning: "Hm\n\nSo so", Seams: []int{1, 7}}
	if !reflect.DeepEqual(got, want) {
		t.Errorf("%+v, want %+v", got, want)
	}
}

func TestAnyRunIsShortenedUntilItFitsOrNothingIsLeftToGiveUp(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	randomTurn := func() *turn {
		made := answeredTurn("t", 50)
		for range random.IntN(4) {
			next := &step{}
			for range 1 + random.IntN(3) {
				next.calls = append(next.calls, &pastCall{
					Arguments: strings.Repeat("a", random.IntN(3000)),
					Result: model.ToolResult{
						Text:   strings.Repeat("昨😀a", random.IntN(1<<random.IntN(12))),
						Images: make([]model.Image, random.IntN(2)),
					}})
			}
			made.steps = append(made.steps, next)
		}
		return made
	}
	for range 200 {
		c := conversationOf(0, randomTurn(), randomTurn(), randomTurn())
		c.client = &agent.Client{ContextSize: 1000 + random.IntN(20_000)}
		c.fit()
		isLeast := func() bool { return len(c.history()) == 0 && !canShortenAny(slices.Concat(c.results())) }
		if !c.hasRoomFor(c.size(), 1) && !isLeast() {
			t.Fatalf("%+v is over a context of %d", c.size(), c.client.ContextSize)
		}
		if steps := shrinkSteps(c, &model.Error{Fault: model.Overflow}); len(steps) > 40 || !isLeast() {
			t.Fatalf("%d refusals leave %+v", len(steps), c.size())
		}
	}
}
