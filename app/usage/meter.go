package usage

import (
	"cmp"
	"context"
	"errors"
	"time"

	"github.com/pocketbase/pocketbase/core"

	"github.com/chatkeep/chatkeep/app/model"
	"github.com/chatkeep/chatkeep/app/problem"
	"github.com/chatkeep/chatkeep/app/records"
)

// What a call is for.
const (
	ForReply     = "reply"
	ForTitle     = "title"
	ForInsights  = "insights"
	ForEmbedding = "embedding"
)

// Charge says who pays for a call, and what for.
type Charge struct {
	Payer
	Kind          string
	Session, Task string
}

// Meter records one caller's calls to one agent's model. It belongs to one goroutine.
type Meter struct {
	Charge
	Agent  string
	Prices Prices
	// Reply, if set, shares its transactions with the meter.
	Reply Reply
	// Reopened, if set, is the row of the next call, which an earlier process has begun. It needs a Reply.
	Reopened *OpenCall

	ledger *Ledger
	// ended is the latest call, until its end is committed.
	ended *call
}

// Reply is a caller that has transactions of its own before and after a call. It has to pass
// the one that follows a call to SaveEnd, and to call Flush when it is done.
type Reply interface {
	// CommitBeforeCall runs write in a transaction, and returns once that is committed.
	CommitBeforeCall(write func(tx core.App) error) error
	// WaitForBudget says that a call has begun, or has ceased, to wait for earlier ones.
	WaitForBudget(waiting bool)
	// WrittenBytes is the size of the reply so far, by which a call's output is estimated after a crash.
	WrittenBytes() int
}

// call is a row of the ledger.
type call struct {
	Charge
	Agent  string
	Prices Prices

	id    int64
	model string
	at    time.Time
	// most is the most that it should use.
	most                 amount
	used                 model.Usage
	estimated, completed bool
}

// NewMeter returns a Meter whose Charge is still to be set.
func (l *Ledger) NewMeter(agent string, prices Prices) *Meter {
	return &Meter{Agent: agent, Prices: prices, ledger: l}
}

// Measure is a model.Meter. It returns an *ExceededError without calling send if a budget is used up.
func (m *Meter) Measure(
	ctx context.Context, req model.Request, emit func(model.Delta), send func(func(model.Delta)) (model.Result, error),
) (result model.Result, err error) {
	input := estimateInput(req)
	// The estimate of the input may be far too low, as for code or a rare language.
	most := model.Usage{InputTokens: 2 * input, OutputTokens: cmp.Or(req.MaxTokensIn(""), longestOutput)}
	var c *call
	shown := 0 // tokens from before a restart, which a call that is lost does not bring again
	if m.Reopened.take() {
		c, shown = m.Reopened.call, m.Reopened.outputTokens(m.Reply.WrittenBytes())
	} else if c, err = m.begin(ctx, req.Model, input, most); err != nil {
		return result, err
	}
	var output textSize
	defer func() { // after a panic too, or the call would hold its place for ever
		if errors.Is(err, model.ErrLeftRunning) { // the next start reopens its row
			return
		}
		for _, call := range result.ToolCalls {
			output.add(call.Name, call.Arguments)
		}
		m.end(c, result.Usage, model.Usage{InputTokens: input, OutputTokens: max(output.tokens(), shown)}, err)
	}()
	return send(func(d model.Delta) {
		output.add(d.Text, d.Reasoning)
		emit(d)
	})
}

// MeasureEmbedding records a request for the vectors of texts. send returns the tokens that the provider counted.
func (m *Meter) MeasureEmbedding(ctx context.Context, name string, texts []string, send func() (int, error)) error {
	var size textSize
	size.add(texts...)
	guess := model.Usage{InputTokens: size.tokens()}
	c, err := m.begin(ctx, name, guess.InputTokens, guess)
	if err != nil {
		return err
	}
	tokens, err := send()
	m.end(c, model.Usage{InputTokens: tokens}, guess, err)
	return err
}

// begin returns once the call's row is committed, with the estimate that stands if the process dies.
func (m *Meter) begin(ctx context.Context, name string, input int, most model.Usage) (*call, error) {
	c := &call{Charge: m.Charge, Agent: m.Agent, Prices: m.Prices, model: name, most: m.Prices.amountOf(plausible(most))}
	commit, onWait, replyBytes := m.commit, func(bool) {}, 0
	if m.Reply != nil {
		commit, onWait, replyBytes = m.Reply.CommitBeforeCall, m.Reply.WaitForBudget, m.Reply.WrittenBytes()
	}
	if err := m.ledger.begin(ctx, c, onWait); err != nil {
		return nil, err
	}
	err := commit(func(tx core.App) error {
		if err := m.SaveEnd(tx); err != nil {
			return err
		}
		return c.insert(tx, input, replyBytes)
	})
	if err != nil {
		m.ledger.end(c)
		return nil, err
	}
	return c, nil
}

func (m *Meter) end(c *call, reported, guess model.Usage, err error) {
	c.used, c.estimated = finalUsage(reported, guess, err)
	c.completed = err == nil
	m.ledger.end(c)
	m.ended = c
	if m.Reply == nil {
		m.Flush()
	}
}

// SaveEnd adds the end of the latest call to a transaction, unless that is saved already. m may be nil.
func (m *Meter) SaveEnd(tx core.App) error {
	if m == nil || m.ended == nil {
		return nil
	}
	tx.TxInfo().OnComplete(func(txErr error) error {
		if txErr == nil {
			m.ended = nil
		}
		return nil
	})
	return m.ended.update(tx)
}

// Flush is SaveEnd in a transaction of its own. If that fails, the next start ends the call by its estimate.
func (m *Meter) Flush() {
	if m == nil || m.ended == nil {
		return
	}
	if err := m.commit(m.SaveEnd); err != nil {
		m.ledger.app.Logger().Error("The ledger has only an estimate of a call", "error", err)
	}
}

func (m *Meter) commit(write func(tx core.App) error) error {
	return m.ledger.writes.Transact(m.ledger.app, "usage of "+m.User, write)
}

// AddPast records a call that another program has made, and paid for. tx is a transaction.
func (l *Ledger) AddPast(tx core.App, charge Charge, agent string, at time.Time, used model.Usage) error {
	c := &call{Charge: charge, Agent: agent, at: at, used: plausible(used)}
	tx.TxInfo().OnComplete(func(txErr error) error {
		if txErr == nil {
			l.end(c)
		}
		return nil
	})
	if err := c.insert(tx, 0, 0); err != nil {
		return err
	}
	return c.update(tx)
}

func (c *call) insert(tx core.App, input, replyBytes int) error {
	cost := c.Prices.amountOf(model.Usage{InputTokens: input}).cost
	result, err := records.SQL(tx).Exec(`
		INSERT INTO usage_calls (
			at, kind, user, key, agent, model, session, task, inputTokens, cost, replyBytes, estimated, open)
		VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, TRUE, TRUE)`,
		c.at.Unix(), c.Kind, c.User, c.Key, c.Agent, c.model, c.Session, c.Task, input, int64(cost), replyBytes)
	if err == nil {
		c.id, err = result.LastInsertId()
	}
	return problem.Wrap(err, "add a call to the ledger")
}

func (c *call) update(tx core.App) error {
	used, cost := c.used, int64(c.Prices.amountOf(c.used).cost)
	_, err := records.SQL(tx).Exec(`
		UPDATE usage_calls
		SET open = FALSE, inputTokens = ?, cachedInputTokens = ?, outputTokens = ?, cost = ?, estimated = ?
		WHERE id = ? AND open`,
		used.InputTokens, used.CachedInputTokens, used.OutputTokens, cost, c.estimated, c.id)
	return problem.Wrap(err, "end a call in the ledger")
}
