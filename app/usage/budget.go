package usage

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/pocketbase/dbx"
	"github.com/pocketbase/pocketbase/core"

	"github.com/chatkeep/chatkeep/app/access"
	"github.com/chatkeep/chatkeep/app/problem"
	"github.com/chatkeep/chatkeep/app/records"
)

// Period is how long a budget lasts. Days and months begin at midnight in UTC.
type Period string

// The periods.
const (
	Day   Period = "day"
	Month Period = "month"
)

func (p Period) end(today day) time.Time {
	if p == Day {
		return (today + 1).start()
	}
	return today.firstOfMonth().start().AddDate(0, 1, 0)
}

// Validate checks what the fields of a budget cannot check alone.
func (b *Budget) Validate() error {
	subjects := slices.DeleteFunc([]string{b.User(), b.Group(), b.Key()}, func(id string) bool { return id == "" })
	if len(subjects) > 1 {
		return problem.Invalid("user", "a budget is for one user, one group or one key, or else for everyone")
	}
	if (b.Tokens() > 0) == (b.Cost() > 0) {
		return problem.Invalid("tokens", "a budget needs either tokens or cost, above zero")
	}
	return nil
}

// ExceededError means that a budget is used up. Users see its words.
type ExceededError struct {
	Period   Period
	ResetsAt time.Time
	shared   bool
}

// IsExceeded reports whether err says that a budget is used up.
func IsExceeded(err error) bool {
	_, exceeded := errors.AsType[*ExceededError](err)
	return exceeded
}

func (e *ExceededError) Error() string {
	at := e.ResetsAt.Format("2006-01-02 15:04")
	switch {
	case e.shared && e.Period == Day:
		return fmt.Sprintf("A daily budget that you share is used up. It resets at %s UTC.", at)
	case e.shared:
		return fmt.Sprintf("A monthly budget that you share is used up. It resets at %s UTC.", at)
	case e.Period == Day:
		return fmt.Sprintf("Your daily budget is used up. It resets at %s UTC.", at)
	default:
		return fmt.Sprintf("Your monthly budget is used up. It resets at %s UTC.", at)
	}
}

// rule is a Budget as the ledger keeps it in memory.
type rule struct {
	id, user, group, key string
	members              map[string]bool // of the group
	pooled               bool
	period               Period
	limit                amount // one part is zero
}

func loadRules(app core.App) ([]*rule, error) {
	budgets, err := records.All[Budget](app, nil, "rowid")
	if err != nil {
		return nil, err
	}
	groups, err := records.All[access.Group](app, dbx.NewExp("id IN (SELECT [[group]] FROM budgets)"))
	if err != nil {
		return nil, err
	}
	members := map[string]map[string]bool{}
	for _, group := range groups {
		members[group.Id] = map[string]bool{}
		for _, user := range group.Members() {
			members[group.Id][user] = true
		}
	}
	rules := make([]*rule, len(budgets))
	for i, b := range budgets {
		rules[i] = &rule{
			id: b.Id, user: b.User(), group: b.Group(), key: b.Key(), members: members[b.Group()],
			pooled: b.Pooled() && b.User() == "", period: b.Period(), limit: amount{b.Tokens(), b.Cost()},
		}
	}
	return rules, nil
}

func (r *rule) appliesTo(p Payer) bool {
	switch {
	case r.user != "":
		return p.User == r.user
	case r.group != "":
		return r.members[p.User]
	case r.key != "":
		return p.Key == r.key
	default:
		return p.User != Embeddings && (r.pooled || p.User != Insights)
	}
}

// stops reports whether the rule can refuse a call at these prices.
func (r *rule) stops(p Payer, prices Prices) bool {
	return r.appliesTo(p) && (r.limit.tokens > 0 || !prices.isFree())
}

// accountOf names the sum that the rule holds a payer to.
func (r *rule) accountOf(p Payer) account {
	if r.pooled {
		return account{group: r.group, key: r.key}
	}
	return account{user: p.User, key: r.key}
}

// measure is the part of an amount that the rule limits.
func (r *rule) measure(a amount) int64 {
	if r.limit.tokens > 0 {
		return a.tokens
	}
	return int64(a.cost)
}

// level says how far a budget is used.
type level int

const (
	ample level = iota
	nearlyUsed
	usedUp
)

func (r *rule) levelAt(used amount) level {
	switch n, limit := r.measure(used), r.measure(r.limit); {
	case n >= limit:
		return usedUp
	case n >= limit-limit/5:
		return nearlyUsed
	default:
		return ample
	}
}
