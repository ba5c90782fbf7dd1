package usage

import (
	"time"

	"github.com/pocketbase/pocketbase/tools/types"

	"github.com/chatkeep/chatkeep/app/records"
)

// Status says how far a budget is used. Limit and Used are in its Unit.
type Status struct {
	ID     string `json:"id"`
	Period Period `json:"period"`
	Pooled bool   `json:"pooled"`
	// Unit is "tokens" or "cost".
	Unit  string  `json:"unit"`
	Limit float64 `json:"limit"`
	Used  float64 `json:"used"`
	// Warning is set from four fifths of the limit.
	Warning  bool           `json:"warning"`
	ResetsAt types.DateTime `json:"resetsAt"`
	// User is set in a list of all budgets, for one that is for each person: whoever has used the most.
	User string `json:"user,omitempty"`
}

// Statuses lists the budgets that apply to a payer.
func (l *Ledger) Statuses(p Payer) []Status {
	l.lock()
	defer l.mu.Unlock()
	statuses := []Status{}
	for _, r := range l.rules {
		if r.appliesTo(p) {
			statuses = append(statuses, l.status(r, p))
		}
	}
	return statuses
}

// AllStatuses lists every budget.
func (l *Ledger) AllStatuses() []Status {
	l.lock()
	defer l.mu.Unlock()
	statuses := make([]Status, len(l.rules))
	for i, r := range l.rules {
		p := Payer{User: r.user}
		if !r.pooled && r.user == "" {
			p = l.heaviestUser(r)
		}
		statuses[i] = l.status(r, p)
		statuses[i].User = p.User
	}
	return statuses
}

func (l *Ledger) heaviestUser(r *rule) (heaviest Payer) {
	var most int64
	for name, sum := range l.sums.accounts {
		p := Payer{name.user, name.key}
		if used := r.measure(sum.in(r.period)); p.User != "" && used > most && r.appliesTo(p) && r.accountOf(p) == name {
			heaviest, most = p, used
		}
	}
	return heaviest
}

func (l *Ledger) status(r *rule, p Payer) Status {
	var used amount
	if r.pooled || p.User != "" {
		used = l.sums.used(r, p)
	}
	s := Status{
		ID: r.id, Period: r.period, Pooled: r.pooled, Unit: "cost", Limit: r.limit.cost.units(), Used: used.cost.units(),
		Warning: r.levelAt(used) != ample, ResetsAt: records.Date(r.period.end(l.sums.today)),
	}
	if r.limit.tokens > 0 {
		s.Unit, s.Limit, s.Used = "tokens", float64(r.limit.tokens), float64(used.tokens)
	}
	return s
}

type warning struct{ budget, user string }

// TakeWarning returns a budget that is nearly used, unless it has done so for this payer, budget and
// period since the start. It is for those who have no screen that shows their budgets.
func (l *Ledger) TakeWarning(p Payer) (Status, bool) {
	l.lock()
	defer l.mu.Unlock()
	for _, r := range l.rules {
		w := warning{r.id, p.User}
		if r.appliesTo(p) && r.levelAt(l.sums.used(r, p)) == nearlyUsed && !time.Now().Before(l.warned[w]) {
			l.warned[w] = r.period.end(l.sums.today)
			return l.status(r, p), true
		}
	}
	return Status{}, false
}
