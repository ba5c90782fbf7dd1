package reply

import (
	"github.com/pocketbase/pocketbase/core"

	"github.com/chatkeep/chatkeep/app/chat"
	"github.com/chatkeep/chatkeep/app/usage"
)

// A task is a usage.Reply, so that the ledger's rows share its transactions and cost a turn no commit.

const (
	// finishBudget means that a budget was used up before the reply's next call to its model.
	finishBudget = "budget_exceeded"

	noticeBudget = "Waiting for other replies to end, which could use up the budget"
)

// IsOverBudget reports whether a reply has failed because a budget was used up.
func IsOverBudget(m *chat.Message) bool { return m.FinishReason() == finishBudget }

func (t *task) charge(kind string) usage.Charge {
	return usage.Charge{Payer: usage.PayerOf(t.record.Sender()), Kind: kind, Session: t.record.Session(), Task: t.id}
}

// useMeter has the task's calls recorded by a meter, which is nil for the guide.
func (t *task) useMeter(meter *usage.Meter) {
	t.meter.Flush()
	t.meter = meter
	if meter != nil {
		meter.Charge, meter.Reply = t.charge(usage.ForReply), t
	}
}

// CommitBeforeCall also marks the task as at work, and stores a call to a pool.
func (t *task) CommitBeforeCall(write func(tx core.App) error) error {
	err := t.persist(t.ctx, func() error {
		return t.writer().Transact(func(tx *chat.Store) error {
			if err := write(tx.App()); err != nil || t.active && t.poolCall == nil {
				return err
			}
			return tx.UpdateTask(t.id, func(record *chat.Task) {
				record.SetStatus(chat.Running)
				record.SetActive(true)
				record.SetAttempts(t.attempts)
				record.SetSources(t.sources)
				t.storePoolCall(record)
			})
		})
	})
	if err == nil && !t.active {
		t.active = true
		t.setNotice("")
	}
	return err
}

// WaitForBudget tells readers why the reply does not begin.
func (t *task) WaitForBudget(waiting bool) {
	if waiting {
		t.setNotice(noticeBudget)
	} else {
		t.setNotice("")
	}
}

// WrittenBytes counts text and reasoning.
func (t *task) WrittenBytes() int { return t.log.Written().Size() }
