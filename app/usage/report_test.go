package usage_test

import (
	"maps"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/pocketbase/dbx"

	"github.com/chatkeep/chatkeep/app/chat/chattest"
	"github.com/chatkeep/chatkeep/app/usage"
)

func TestAReportEqualsTheSumOfItsCalls(t *testing.T) {
	db, random := chattest.New(t), rand.New(rand.NewPCG(1, 0))
	start := time.Date(2026, 3, 1, 0, 0, 0, 0, time.UTC)
	anyTime := func() time.Time { return start.Add(time.Duration(random.IntN(6*8)) * 3 * time.Hour) }
	pick := func(words ...string) string { return words[random.IntN(len(words))] }
	type call struct {
		at     time.Time
		ids    map[string]string
		tokens int64
		open   bool
	}
	calls := make([]call, 200)
	for i := range calls {
		c := call{at: anyTime(), tokens: 1 + random.Int64N(1000), open: i%10 == 0}
		c.ids = map[string]string{
			usage.ByUser: pick("ann", "bob"), usage.ByAgent: pick("a", "b"), usage.ByKey: pick("", "k"),
			usage.ByDay: c.at.Format(time.DateOnly),
		}
		_, err := db.App.DB().Insert("usage_calls", dbx.Params{
			"at": c.at.Unix(), "kind": usage.ForReply, "open": c.open, "estimated": c.tokens % 2,
			"inputTokens": c.tokens, "cachedInputTokens": c.tokens / 2, "outputTokens": 2 * c.tokens, "cost": 3 * c.tokens,
			"user": c.ids[usage.ByUser], "agent": c.ids[usage.ByAgent], "key": c.ids[usage.ByKey],
		}).Execute()
		db.Must(err)
		calls[i] = c
	}

	for range 300 {
		q := usage.Query{By: pick(usage.ByUser, usage.ByAgent, usage.ByKey, usage.ByDay), User: pick("", "ann")}
		q.From = anyTime().Add(time.Duration(random.IntN(96)-48) * time.Hour) // before and after all calls too
		q.To = q.From.Add(time.Duration(1+random.IntN(80)) * time.Hour)
		got, want := map[string]usage.Total{}, map[string]usage.Total{}
		for _, c := range calls {
			if !c.open && !c.at.Before(q.From) && c.at.Before(q.To) && (q.User == "" || q.User == c.ids[usage.ByUser]) {
				sum := want[c.ids[q.By]]
				want[c.ids[q.By]] = usage.Total{
					ID: c.ids[q.By], Calls: sum.Calls + 1, EstimatedCalls: sum.EstimatedCalls + c.tokens%2,
					InputTokens: sum.InputTokens + c.tokens, CachedInputTokens: sum.CachedInputTokens + c.tokens/2,
					OutputTokens: sum.OutputTokens + 2*c.tokens, Cost: sum.Cost + usage.Money(3*c.tokens),
				}
			}
		}
		totals, err := usage.Report(t.Context(), db.App.DB(), q)
		db.Must(err)
		for _, total := range totals {
			got[total.ID] = total
		}
		if !maps.Equal(got, want) {
			t.Fatalf("%+v gives %v, want %v", q, got, want)
		}
	}
}
