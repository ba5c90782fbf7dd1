// Package usage keeps the ledger, which has a row for every call to a model, and holds calls to their
// budgets. A row is committed before its call is sent, holds no text, and outlives the chat.
package usage

import (
	"cmp"
	"encoding/json"
	"errors"
	"sync"
	"time"

	"github.com/pocketbase/dbx"
	"github.com/pocketbase/pocketbase/core"

	"github.com/chatkeep/chatkeep/app/access"
	"github.com/chatkeep/chatkeep/app/problem"
	"github.com/chatkeep/chatkeep/app/writequeue"
)

// These stand in for a user where no account pays. No user has such an id.
const (
	// Unlinked is everyone who writes to a bot without an account. They count as one person.
	Unlinked = "unlinked"
	// Insights count only against a pooled budget for everyone.
	Insights = "insights"
	// Embeddings count against no budget. It is their agent's id too.
	Embeddings = "embeddings"
)

// Payer is whom a call counts against: a user or a visitor, and the key that they used, if any.
type Payer struct{ User, Key string }

// PayerOf returns the payer of what an actor sends.
func PayerOf(actor access.Actor) Payer { return Payer{cmp.Or(actor.ID, Unlinked), actor.Key} }

// Ledger records calls and checks budgets. Only the server's process calls models, so its memory is up to date.
type Ledger struct {
	app    core.App
	writes *writequeue.Queue
	// OnWarning is called when a user's budget becomes nearly used or used up. user is "" for a pooled one.
	OnWarning func(user string)

	// reloadMu keeps an older reading of the budgets from replacing a newer one.
	reloadMu sync.Mutex

	mu       sync.Mutex
	rules    []*rule
	sums     sums
	inFlight map[*call]bool
	// largest is the most that a call of each agent has used since the start.
	largest map[string]amount
	// changed is closed, and replaced, when a call that waits may be able to go on.
	changed chan struct{}
	warned  map[warning]time.Time
}

// NewLedger returns a Ledger that knows of no budgets until Start.
func NewLedger(app core.App, writes *writequeue.Queue) *Ledger {
	return &Ledger{
		app:       app,
		writes:    writes,
		OnWarning: func(string) {},
		sums:      sums{accounts: map[account]spent{}},
		inFlight:  map[*call]bool{},
		largest:   map[string]amount{},
		changed:   make(chan struct{}),
		warned:    map[warning]time.Time{},
	}
}

// Start ends the calls that were in flight when the last process died, and reads the sums and the
// budgets. It comes before any call. replyBytes is how much each unfinished task has written.
func (l *Ledger) Start(replyBytes map[string]int) error {
	if err := l.endKilledCalls(replyBytes); err != nil { // as on a full disk, which must not stop the start
		l.app.Logger().Error("The calls of the last crash are not yet counted", "error", err)
	}
	loaded, err := loadSums(l.app.DB(), dayOf(time.Now()))
	l.mu.Lock()
	l.sums = loaded
	l.mu.Unlock()
	return errors.Join(err, l.ReloadBudgets())
}

// endKilledCalls leaves the estimates of their input, and estimates their output from the text that they left.
func (l *Ledger) endKilledCalls(replyBytes map[string]int) error {
	written, _ := json.Marshal(replyBytes) // numbers cannot fail to encode
	reopened := []int64{}
	l.mu.Lock()
	for c := range l.inFlight {
		reopened = append(reopened, c.id)
	}
	l.mu.Unlock()
	spared, _ := json.Marshal(reopened)
	_, err := l.app.NonconcurrentDB().NewQuery(`
		WITH killed AS MATERIALIZED (
			SELECT c.id, iif(kind = 'reply', max(0, ifnull(value, 0) - replyBytes), 0) / {:bytesPerToken} AS tokens,
				ifnull((SELECT outputPrice FROM agents WHERE id = c.agent), 0) AS price
			FROM usage_calls c LEFT JOIN json_each({:written}) w ON w.key = task
			WHERE open AND c.id NOT IN (SELECT value FROM json_each({:spared})))
		UPDATE usage_calls INDEXED BY idx_usage_calls_open
		SET open = FALSE, outputTokens = tokens, cost = cost + round(tokens * price * 1000)
		FROM killed WHERE open AND killed.id = usage_calls.id`).
		Bind(dbx.Params{"written": string(written), "spared": string(spared), "bytesPerToken": bytesPerToken}).Execute()
	return problem.Wrap(err, "end the open calls")
}

// ReloadBudgets has to follow every commit that changes a budget or a group.
func (l *Ledger) ReloadBudgets() error {
	l.reloadMu.Lock()
	defer l.reloadMu.Unlock()
	rules, err := loadRules(l.app)
	if err != nil {
		return problem.Wrap(err, "read the budgets")
	}
	l.lock()
	defer l.mu.Unlock()
	l.rules = rules
	l.sums.regroup(rules)
	l.wakeWaiting()
	return nil
}

// lock also brings the sums to the present day.
func (l *Ledger) lock() {
	l.mu.Lock()
	l.sums.advanceTo(dayOf(time.Now()))
}

func (l *Ledger) wakeWaiting() {
	close(l.changed)
	l.changed = make(chan struct{})
}
