package usage

import (
	"cmp"
	"math"
	"strconv"

	"github.com/chatkeep/chatkeep/app/model"
)

// Money is in billionths of the prices' currency, so that sums are exact. In JSON it is in whole units.
type Money int64

const moneyUnit = 1e9

// These bound one call, so that no count that a provider makes up can overflow a sum.
const (
	maxCallTokens       = 1_000_000_000
	maxCallCost   Money = 1e15
)

func moneyOf(units float64) Money { return Money(math.Round(units * moneyUnit)) }

func (m Money) units() float64 { return float64(m) / moneyUnit }

func (m Money) String() string { return strconv.FormatFloat(m.units(), 'f', -1, 64) }

// MarshalJSON writes a number of whole units.
func (m Money) MarshalJSON() ([]byte, error) { return []byte(m.String()), nil }

// Prices are what a million tokens cost. A CachedInput of zero is the same as Input.
type Prices struct{ Input, CachedInput, Output float64 }

func (p Prices) isFree() bool { return p == Prices{} }

func (p Prices) amountOf(u model.Usage) amount {
	perMillion := float64(u.InputTokens-u.CachedInputTokens)*p.Input +
		float64(u.CachedInputTokens)*cmp.Or(p.CachedInput, p.Input) +
		float64(u.OutputTokens)*p.Output
	cost := moneyOf(min(perMillion/1e6, maxCallCost.units()))
	return amount{tokens: int64(u.InputTokens) + int64(u.OutputTokens), cost: cost}
}

// plausible mends counts that cannot be true.
func plausible(u model.Usage) model.Usage {
	u.InputTokens = min(max(u.InputTokens, 0), maxCallTokens)
	u.OutputTokens = min(max(u.OutputTokens, 0), maxCallTokens)
	u.CachedInputTokens = min(max(u.CachedInputTokens, 0), u.InputTokens)
	return u
}

// amount is what budgets are measured in.
type amount struct {
	tokens int64
	cost   Money
}

func (a amount) plus(b amount) amount { return amount{a.tokens + b.tokens, a.cost + b.cost} }

func (a amount) atLeast(b amount) amount { return amount{max(a.tokens, b.tokens), max(a.cost, b.cost)} }
