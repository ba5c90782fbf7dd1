package usage

import (
	"database/sql"
	"errors"
	"time"

	"github.com/pocketbase/dbx"

	"github.com/chatkeep/chatkeep/app/model"
	"github.com/chatkeep/chatkeep/app/problem"
)

// OpenCall is the row of a call that has gone on at a worker while the server was away.
// It has to be given to a Meter as its Reopened, or abandoned.
type OpenCall struct {
	*call
	ledger *Ledger
	// input is the estimate in the row, and replyBytes the size of the reply when the call began.
	input, replyBytes int
	// taken says that a Meter or Abandon sees to the call's end.
	taken bool
}

// Reopen keeps Start, which it must precede, from ending the call for the meter's task. It returns nil if none is open.
func (m *Meter) Reopen() (*OpenCall, error) {
	c := &OpenCall{call: &call{Charge: m.Charge, Agent: m.Agent, Prices: m.Prices}, ledger: m.ledger}
	var at int64
	err := m.ledger.app.DB().NewQuery(`
		SELECT id, at, inputTokens, replyBytes FROM usage_calls WHERE open AND task = {:task} AND kind = 'reply'
		ORDER BY id DESC`).
		Bind(dbx.Params{"task": m.Task}).Row(&c.id, &at, &c.input, &c.replyBytes)
	if errors.Is(err, sql.ErrNoRows) {
		return nil, nil
	}
	if err != nil {
		return nil, problem.Wrap(err, "read the open call")
	}
	c.at = time.Unix(at, 0)
	c.most = m.Prices.amountOf(model.Usage{InputTokens: 2 * c.input, OutputTokens: longestOutput})
	m.ledger.mu.Lock()
	defer m.ledger.mu.Unlock()
	m.ledger.inFlight[c.call] = true
	return c, nil
}

// take reports whether the call is the caller's to end, as it is only once. c may be nil.
func (c *OpenCall) take() bool {
	if c == nil || c.taken {
		return false
	}
	c.taken = true
	return true
}

// Abandon ends the call by an estimate, as a crash would have, unless a Meter has measured it.
// replyBytes is the size of the reply now.
func (c *OpenCall) Abandon(replyBytes int) {
	if !c.take() {
		return
	}
	m := &Meter{Charge: c.Charge, ledger: c.ledger}
	guess := model.Usage{InputTokens: c.input, OutputTokens: c.outputTokens(replyBytes)}
	m.end(c.call, model.Usage{}, guess, problem.ErrStopped)
}

// outputTokens estimates what the call has added to a reply of this size.
func (c *OpenCall) outputTokens(replyBytes int) int {
	return max(0, replyBytes-c.replyBytes) / bytesPerToken
}
