package reply

import (
	"encoding/json"
	"fmt"

	"github.com/chatkeep/chatkeep/app/agent"
	"github.com/chatkeep/chatkeep/app/chat"
	"github.com/chatkeep/chatkeep/app/journal"
	"github.com/chatkeep/chatkeep/app/pool"
	"github.com/chatkeep/chatkeep/app/usage"
)

// A call to a pool goes on while the server is away. The task stores where the reply stood when the
// call began. After a restart it runs the call's output through the same seams and citations again, from
// that point, and adds only what the journal lacks.

// poolCall is a task's latest call to a pool. It is committed with its row of the ledger, and is over once that is.
type poolCall struct {
	pool.Call
	// TextBytes, ReasoningBytes and Sources are how much the reply had before the call.
	TextBytes, ReasoningBytes, Sources int
	Attempts                           int

	// These describe the request.
	Continuation string
	Structured   bool
	ContextSize  int
	ContextAsked bool
	ContextStart string
	LeftOut      []Omission

	// row is set for a call of the last process, and rejoining until this one follows it.
	row       *usage.OpenCall
	rejoining bool
}

// isRejoining reports whether the task's next call is one that the last process has sent.
func (t *task) isRejoining() bool { return t.poolCall != nil && t.poolCall.rejoining }

// recoverPoolCall comes before the ledger's start, which ends every call that is not taken up here.
func (t *task) recoverPoolCall() error {
	var call poolCall
	if json.Unmarshal([]byte(t.record.PoolCall()), &call) != nil || call.ID == "" {
		return nil //nolint:nilerr // a task without a call has no JSON
	}
	written := t.log.Written()
	if len(written.Text) < call.TextBytes || len(written.Reasoning) < call.ReasoningBytes ||
		len(t.sources) < call.Sources {
		return nil // the call goes on from text that was never saved
	}
	client, err := t.runner.gateway.Client(t.record.Agent(), nil)
	if err == nil && call.suits(client) { // or the task meets the same error, and reports it
		client.Meter.Charge = t.charge(usage.ForReply)
		if call.row, err = client.Meter.Reopen(); err != nil {
			return err
		}
	}
	if call.row != nil {
		call.Sent, call.rejoining = true, true
		t.poolCall, t.attempts = &call, call.Attempts
	}
	return nil
}

// suits is false if the agent has been changed meanwhile, so that the call's output would be misread.
func (c *poolCall) suits(client *agent.Client) bool {
	return client.Pool != nil && client.Pool.Pool() == c.Pool && client.IsStructured() == c.Structured
}

// askContextSize needs no worker for a call that is rejoined: the call's own may have finished and left.
func (t *task) askContextSize(client *agent.Client) {
	if client.Pool != nil {
		client.Pool.OnWait = t.setNotice
	}
	if t.isRejoining() && t.poolCall.suits(client) {
		client.ContextSize, client.ContextAsked = t.poolCall.ContextSize, t.poolCall.ContextAsked
		return
	}
	t.endPoolCall()
	client.AskContextSize(t.ctx)
}

// rejoinPoolCall has the client's next call follow the last process's. It returns the reply as
// it was when that began, and the number of its sources.
func (t *task) rejoinPoolCall(client *agent.Client) (before journal.Reply, sources int) {
	call, written := t.poolCall, t.log.Written()
	client.Continuation, client.Pool.Kept = call.Continuation, &call.Call
	client.Meter.Reopened, call.rejoining = call.row, false
	t.contextStart, t.leftOut = call.ContextStart, call.LeftOut
	before = journal.Reply{Text: written.Text[:call.TextBytes], Reasoning: written.Reasoning[:call.ReasoningBytes]}
	return before, call.Sources
}

// beginPoolCall names the client's next call, if that goes to a pool. CommitBeforeCall stores it.
func (t *task) beginPoolCall(client *agent.Client, before journal.Reply) {
	t.endPoolCall()
	if client.Pool == nil {
		return
	}
	label := fmt.Sprintf("%s-%d-%d", t.id, t.opening.lastStep+1, t.attempts)
	t.poolCall = &poolCall{
		Call:      t.runner.opts.Pools.NewCall(client.Pool.Pool(), label),
		TextBytes: len(before.Text), ReasoningBytes: len(before.Reasoning), Sources: len(t.sources),
		Attempts: t.attempts, Continuation: client.Continuation, Structured: client.IsStructured(),
		ContextSize: client.ContextSize, ContextAsked: client.ContextAsked,
		ContextStart: t.contextStart, LeftOut: t.leftOut,
	}
	client.Pool.Kept = &t.poolCall.Call
}

// storePoolCall also clears an earlier call, which must not be taken for that of a later row of the ledger.
func (t *task) storePoolCall(record *chat.Task) {
	if t.poolCall == nil {
		record.SetPoolCall(nil)
	} else {
		record.SetPoolCall(t.poolCall)
	}
}

// endPoolCall erases the call from NATS. It follows the commit of the call's result, or a
// crash between the two would have the model called again.
func (t *task) endPoolCall() {
	if t.poolCall == nil {
		return
	}
	if t.poolCall.row != nil {
		t.poolCall.row.Abandon(t.WrittenBytes())
	}
	t.runner.opts.Pools.Discard(t.poolCall.Call)
	t.poolCall = nil
}
