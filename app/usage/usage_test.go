package usage

import (
	"context"
	"errors"
	"math/rand/v2"
	"net/http"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/chatkeep/chatkeep/app/model"
)

func ledgerWith(rules ...*rule) *Ledger {
	l := NewLedger(nil, nil)
	l.rules = rules
	l.sums.regroup(rules)
	return l
}

// use makes a call that takes some time, without the database.
func use(l *Ledger, p Payer, tokens int, lasting time.Duration) error {
	c := &call{Payer: p, most: amount{tokens: longestOutput}}
	if err := l.begin(context.Background(), c, func(bool) {}); err != nil {
		return err
	}
	time.Sleep(lasting)
	c.used, c.completed = model.Usage{OutputTokens: tokens}, true
	l.end(c)
	return nil
}

func TestABudgetIsUsedUpAndPassedByTwoCallsAtMost(t *testing.T) {
	for seed := range uint64(200) {
		synctest.Test(t, func(t *testing.T) {
			random := rand.New(rand.NewPCG(seed, 0))
			largest := []int{100, longestOutput, untriedTokens}[seed%3]
			limit := 1 + random.Int64N(10*int64(largest))
			pool := &rule{pooled: true, period: Day, limit: amount{tokens: limit}}
			l := ledgerWith(pool)
			var callers sync.WaitGroup
			for i := range 40 {
				tokens, start, lasting := largest, random.IntN(50), random.IntN(100)
				if largest <= longestOutput { // a larger call is only foreseen by its like
					tokens -= random.IntN(largest / 2)
				}
				callers.Go(func() {
					time.Sleep(time.Duration(start) * time.Second)
					_ = use(l, Payer{User: string(rune('a' + i%5))}, tokens, time.Duration(lasting)*time.Second)
				})
			}
			callers.Wait()
			if used := l.sums.used(pool, Payer{}).tokens; used < limit || used >= limit+2*int64(largest) {
				t.Errorf("seed %d: calls of up to %d tokens used %d of %d", seed, largest, used, limit)
			}
		})
	}
}

func TestBudgetsResetAtMidnight(t *testing.T) {
	synctest.Test(t, func(t *testing.T) { // the clock starts at 2000-01-01 00:00 UTC
		ann := Payer{User: "ann"}
		l := ledgerWith(&rule{period: Day, limit: amount{tokens: 10}}, &rule{period: Month, limit: amount{tokens: 30}})
		wantReset := func(date string) {
			t.Helper()
			got := ""
			if exceeded, ok := errors.AsType[*ExceededError](l.Check(ann, Prices{})); ok {
				got = exceeded.ResetsAt.Format(time.DateOnly)
			}
			if got != date {
				t.Fatalf("at %s the refusal lasts until %q, want %q", time.Now(), got, date)
			}
		}
		_ = use(l, ann, 10, time.Hour)
		wantReset("2000-01-02")
		time.Sleep(23 * time.Hour)
		_ = use(l, ann, 10, 25*time.Hour) // it counts for the day on which it began
		wantReset("")
		_ = use(l, ann, 10, 0)
		wantReset("2000-02-01")
		time.Sleep(29 * 24 * time.Hour)
		wantReset("")
	})
}

func TestWhatACallCountsAs(t *testing.T) {
	tokens := func(input, output int) model.Usage { return model.Usage{InputTokens: input, OutputTokens: output} }
	broken, busy := &model.Error{Fault: model.Broken}, &model.Error{Fault: model.Busy, Status: http.StatusTooManyRequests}
	for name, c := range map[string]struct {
		reported, guess, want model.Usage
		err                   error
		estimated             bool
	}{
		"reported":            {tokens(7, 3), tokens(10, 50), tokens(7, 3), nil, false},
		"unreported":          {tokens(0, 0), tokens(10, 50), tokens(10, 50), nil, true},
		"cut after its start": {tokens(7, 1), tokens(10, 50), tokens(7, 50), broken, true},
		"stopped in silence":  {tokens(0, 0), tokens(10, 0), tokens(10, 0), context.Canceled, true},
		"turned away":         {tokens(0, 0), tokens(10, 0), tokens(0, 0), busy, false},
		"busy halfway":        {tokens(0, 0), tokens(10, 50), tokens(10, 50), busy, true},
		"nonsense":            {tokens(-7, 2e9), tokens(10, 50), tokens(10, maxCallTokens), nil, true},
	} {
		if got, estimated := finalUsage(c.reported, c.guess, c.err); got != c.want || estimated != c.estimated {
			t.Errorf("%s: %+v, estimated: %v", name, got, estimated)
		}
	}
}

func TestCost(t *testing.T) {
	used := model.Usage{InputTokens: 1000, CachedInputTokens: 900, OutputTokens: 10}
	for prices, want := range map[Prices]string{
		{Input: 3, CachedInput: 0.3, Output: 15}: "0.00072",
		{Input: 3, Output: 15}:                   "0.00315",
		{Input: 0.001}:                           "0.000001",
	} {
		if got := prices.amountOf(used).cost.String(); got != want {
			t.Errorf("%+v: %s, want %s", prices, got, want)
		}
	}
}
