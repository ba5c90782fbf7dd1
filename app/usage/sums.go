package usage

import (
	"time"

	"github.com/pocketbase/dbx"

	"github.com/chatkeep/chatkeep/app/problem"
)

// day counts the days since 1970, in UTC.
type day int64

const secondsPerDay = 24 * 60 * 60

func dayOf(t time.Time) day { return day(t.Truncate(24*time.Hour).Unix() / secondsPerDay) }

func (d day) start() time.Time { return time.Unix(int64(d)*secondsPerDay, 0).UTC() }

func (d day) firstOfMonth() day { return d - day(d.start().Day()-1) }

// account names a sum: a user's, a key's, a user's through a key, a group's, or with nothing set everyone's.
type account struct{ user, key, group string }

type spent struct{ day, month amount }

func (s spent) plus(more spent) spent { return spent{s.day.plus(more.day), s.month.plus(more.month)} }

func (s spent) in(p Period) amount {
	if p == Day {
		return s.day
	}
	return s.month
}

// sums are what the ended calls of today and of this month have used, so that a check reads no table.
type sums struct {
	today    day
	accounts map[account]spent
	// groups are the members of those that have an account.
	groups map[string]map[string]bool
}

func loadSums(db dbx.Builder, today day) (sums, error) {
	var rows []struct {
		Day          day
		User, ID     string
		Tokens, Cost int64
	}
	err := db.NewQuery(`
		SELECT day, user, id, inputTokens + outputTokens AS tokens, CAST(cost AS INT) AS cost FROM usage_days
		WHERE day >= {:first} AND dimension = 'key' AND user != '*'`).
		Bind(dbx.Params{"first": int64(today.firstOfMonth())}).All(&rows)
	s := sums{today: today, accounts: map[account]spent{}}
	for _, row := range rows {
		s.add(Payer{row.User, row.ID}, row.Day, amount{row.Tokens, Money(row.Cost)})
	}
	return s, problem.Wrap(err, "read this month's usage")
}

// advanceTo starts a new day or month if one has begun. A clock that is set back resets nothing.
func (s *sums) advanceTo(today day) {
	if today <= s.today {
		return
	}
	if today.firstOfMonth() != s.today.firstOfMonth() {
		clear(s.accounts)
	}
	for name, sum := range s.accounts {
		s.accounts[name] = spent{month: sum.month}
	}
	s.today = today
}

// add counts a call for the day on which it began.
func (s *sums) add(p Payer, began day, used amount) {
	// Embeddings have no price, and one large upload would use up everyone's tokens.
	if p.User == Embeddings || began < s.today.firstOfMonth() {
		return
	}
	more := spent{month: used}
	if began >= s.today {
		more.day = used
	}
	s.addTo(account{}, more)
	s.addTo(account{user: p.User}, more)
	if p.Key != "" {
		s.addTo(account{key: p.Key}, more)
		s.addTo(account{user: p.User, key: p.Key}, more)
	}
	for group, members := range s.groups {
		if members[p.User] {
			s.addTo(account{group: group}, more)
		}
	}
}

func (s *sums) addTo(name account, more spent) { s.accounts[name] = s.accounts[name].plus(more) }

// regroup gives each group with a pooled budget the sum of its present members.
func (s *sums) regroup(rules []*rule) {
	s.groups = map[string]map[string]bool{}
	for _, r := range rules {
		if r.group == "" || !r.pooled {
			continue
		}
		var sum spent
		for user := range r.members {
			sum = sum.plus(s.accounts[account{user: user}])
		}
		s.groups[r.group], s.accounts[account{group: r.group}] = r.members, sum
	}
}

// used is how much of a rule's budget a payer, or their pool, has used.
func (s *sums) used(r *rule, p Payer) amount { return s.accounts[r.accountOf(p)].in(r.period) }
