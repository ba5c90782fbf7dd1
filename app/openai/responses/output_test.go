package responses

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/pocketbase/pocketbase/core"
	"pgregory.net/rapid"

	"github.com/chatkeep/chatkeep/app/chat"
	"github.com/chatkeep/chatkeep/app/journal"
	"github.com/chatkeep/chatkeep/app/reply"
)

type recorder struct{ strings.Builder }

func (r *recorder) Send(frames []byte) error {
	_, err := r.Write(frames)
	return err
}

func (*recorder) KeepAlive() error { return nil }

// run makes up the states that a task goes through.
type run struct {
	t      *rapid.T
	now    reply.State
	states []reply.State
}

func (r *run) keep() { r.states = append(r.states, r.now) }

func (r *run) writeStep() {
	begun := map[byte]bool{}
	tokens := rapid.SampledFrom([]string{"a", " 😀", "\n\n", "[1]", `"`})
	for _, text := range rapid.SliceOfN(tokens, 0, 6).Draw(r.t, "pieces") {
		kind, all := byte(journal.TextPiece), &r.now.Text
		if rapid.Bool().Draw(r.t, "reasoning") {
			kind, all = journal.ReasoningPiece, &r.now.Reasoning
		}
		if !begun[kind] && *all != "" {
			text = stepSeparator + text
		}
		begun[kind] = true
		*all += text
		r.now.Pieces = r.now.Pieces.With(journal.Piece{Kind: kind, Size: len(text)})
		r.keep()
	}
}

// setCall replaces a call's record, as a reader's state does.
func (r *run) setCall(index, step int, status string) {
	call := chat.AsToolCall(core.NewRecord(core.NewBaseCollection(chat.ToolCalls)))
	call.Id = fmt.Sprint("call", index)
	call.SetStep(step)
	call.SetStatus(status)
	r.now.Calls = slices.Clone(r.now.Calls)
	if index == len(r.now.Calls) {
		r.now.Calls = append(r.now.Calls, nil)
	}
	r.now.Calls[index] = call
}

func (r *run) callTools(step int) {
	r.now.Pieces = r.now.Pieces.With(journal.Piece{Kind: journal.StepPiece, Size: len(r.now.Sources)})
	r.keep() // a reader may see the step before its calls
	var open []int
	for range rapid.IntRange(1, 3).Draw(r.t, "calls") {
		open = append(open, len(r.now.Calls))
		status := rapid.SampledFrom([]string{chat.CallPending, chat.CallStarted}).Draw(r.t, "first")
		r.setCall(len(r.now.Calls), step, status)
	}
	r.keep()
	for _, index := range rapid.Permutation(open).Draw(r.t, "order") {
		r.setCall(index, step, rapid.SampledFrom([]string{chat.CallDone, chat.CallDenied}).Draw(r.t, "last"))
		r.now.Sources = append(slices.Clip(r.now.Sources), chat.Source{URL: "https://example.org"})
		r.keep()
	}
}

func eventsOf(states []reply.State, first int) (string, *output) {
	sink := &recorder{}
	out := newOutput(&record{ID: "r"}, &events{sink: sink, first: first})
	for _, state := range states {
		out.advance(&state)
	}
	out.finish(&states[len(states)-1], completed)
	_ = out.events.flush() // a recorder takes everything
	return sink.String(), out
}

func TestEventsDoNotDependOnWhichStatesAReaderSees(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		r := &run{t: t}
		for step := range rapid.IntRange(0, 3).Draw(t, "steps") {
			r.writeStep()
			r.callTools(step + 1)
		}
		r.writeStep()
		isMissed := func(reply.State) bool { return rapid.Bool().Draw(t, "missed") }
		some := slices.DeleteFunc(slices.Clone(r.states), isMissed)
		r.keep()

		all, out := eventsOf(r.states, 0)
		first := rapid.IntRange(0, out.events.next).Draw(t, "first")
		want := strings.Join(strings.SplitAfter(all, "}\n\n")[first:], "")
		if got, _ := eventsOf(append(some, r.now), first); got != want {
			t.Fatalf("from event %d, a reader who missed states got\n%s\nwant\n%s", first, got, want)
		}
		if got := turn(append([]*item{{Type: reasoningItem}}, out.items...)).message(); got.Content != r.now.Text {
			t.Fatalf("the items add up to %q, want %q", got.Content, r.now.Text)
		}
	})
}
