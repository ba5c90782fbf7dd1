package usage

import (
	"context"
	"time"

	"github.com/chatkeep/chatkeep/app/model"
)

// A call's size is not known until it ends. So near the end of a budget, a call waits while those in
// flight could use up the rest, unless it would be only the second. The budget is then passed by two
// calls at most, and nobody is refused while some of it is left.
const (
	alwaysInFlight = 2
	// longestOutput is assumed of a call without a cap, in tokens.
	longestOutput = 128_000
	// untriedTokens is assumed until one of an agent's calls has shown how its provider counts.
	untriedTokens = 2_000_000
)

// Check returns an *ExceededError if a payer may start no call at these prices.
func (l *Ledger) Check(p Payer, prices Prices) error {
	l.lock()
	defer l.mu.Unlock()
	return l.refusal(p, prices)
}

// refusal names the used-up budget that resets last.
func (l *Ledger) refusal(p Payer, prices Prices) error {
	var last *rule
	for _, r := range l.rules {
		if r.stops(p, prices) && r.levelAt(l.sums.used(r, p)) == usedUp && (last == nil || r.period == Month) {
			last = r
		}
	}
	if last == nil {
		return nil
	}
	return &ExceededError{Period: last.period, ResetsAt: last.period.end(l.sums.today), shared: last.pooled}
}

// begin counts a call as in flight, once its budgets have room for it.
func (l *Ledger) begin(ctx context.Context, c *call, onWait func(waiting bool)) error {
	for first := true; ; first = false {
		changed, err := l.tryBegin(c)
		if changed == nil {
			if !first {
				onWait(false)
			}
			return err
		}
		if first {
			onWait(true)
		}
		select {
		case <-changed:
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

// tryBegin returns a channel if the call has to wait for that.
func (l *Ledger) tryBegin(c *call) (changed <-chan struct{}, err error) {
	l.lock()
	defer l.mu.Unlock()
	if err := l.refusal(c.Payer, c.Prices); err != nil {
		return nil, err
	}
	for _, r := range l.rules {
		if r.stops(c.Payer, c.Prices) && !l.hasRoom(r, c.Payer) {
			return l.changed, nil
		}
	}
	c.at = time.Now()
	l.inFlight[c] = true
	return nil, nil
}

func (l *Ledger) hasRoom(r *rule, p Payer) bool {
	account, worst, calls := r.accountOf(p), l.sums.used(r, p), 0
	for other := range l.inFlight {
		if !r.stops(other.Payer, other.Prices) || r.accountOf(other.Payer) != account {
			continue
		}
		worst, calls = worst.plus(l.worstCase(other)), calls+1
		if calls >= alwaysInFlight && r.levelAt(worst) == usedUp {
			return false
		}
	}
	return true
}

func (l *Ledger) worstCase(c *call) amount {
	largest, tried := l.largest[c.Agent]
	if !tried {
		largest = c.Prices.amountOf(model.Usage{OutputTokens: untriedTokens})
	}
	return c.most.atLeast(largest)
}

// end moves a call from those in flight to the sums.
func (l *Ledger) end(c *call) {
	for _, user := range l.count(c) {
		l.OnWarning(user)
	}
}

// count returns whom to warn, as OnWarning takes them.
func (l *Ledger) count(c *call) (warn []string) {
	l.lock()
	defer l.mu.Unlock()
	delete(l.inFlight, c)
	l.wakeWaiting()

	used := c.Prices.amountOf(c.used)
	if c.completed {
		l.largest[c.Agent] = l.largest[c.Agent].atLeast(used)
	}
	for _, r := range l.rules {
		if !r.appliesTo(c.Payer) {
			continue
		}
		if before := l.sums.used(r, c.Payer); r.levelAt(before.plus(used)) != r.levelAt(before) {
			warn = append(warn, r.accountOf(c.Payer).user)
		}
	}
	l.sums.add(c.Payer, dayOf(c.at), used)
	return warn
}
