package chat

import (
	"cmp"
	"context"
	"errors"
	"time"
	"unicode/utf8"

	"github.com/pocketbase/dbx"

	"github.com/chatkeep/chatkeep/app/access"
	"github.com/chatkeep/chatkeep/app/problem"
	"github.com/chatkeep/chatkeep/app/records"
)

const (
	maxReasonLength = 2000

	errNotTheSender = problem.ForbiddenError("only whoever sent the prompt can decide, in the app where they sent it")
)

// ErrDecided means that a call has been decided the other way.
var ErrDecided = errors.New("this call has already been decided the other way")

// Decision is a person's answer to a pending call.
type Decision struct {
	Approve bool
	// Reason tells the model why the call was denied.
	Reason string
	// Remember approves the tool for the rest of the chat.
	Remember bool
	// By names the person for whom the server decides, as a bot does.
	By string
}

// Decide answers a pending call, and returns it. The first decision stands: a repeat changes
// nothing, and the opposite returns the call with ErrDecided.
func (s *Store) Decide(actor access.Actor, id string, d Decision) (call *ToolCall, err error) {
	if utf8.RuneCountInString(d.Reason) > maxReasonLength {
		return nil, problem.Invalid("reason", "a reason can hold at most %d characters", maxReasonLength)
	}
	d.By = cmp.Or(actor.ID, d.By)
	err = s.For(actor.ID).Transact(func(tx *Store) error {
		call, err = tx.ToolCall(actor, id)
		if err != nil {
			return err
		}
		if err := tx.checkDecider(actor, call); err != nil {
			return err
		}
		if call.Status() != CallPending {
			return nil
		}
		return tx.EditRun(call.Task(), func(run *Run) error {
			call = run.Call(id, CallPending)
			run.decide(call, d)
			return nil
		})
	})
	if err == nil && d.Approve == (call.Status() == CallDenied) {
		err = ErrDecided
	}
	return call, err
}

func (s *Store) checkDecider(actor access.Actor, call *ToolCall) error {
	session, err := s.Session(actor, call.Session())
	if err != nil {
		return err
	}
	if session.IsInMessenger() && session.Owner() == "" && actor != access.Server {
		return errNotTheSender
	}
	if actor.Key != "" {
		task, err := s.Task(actor, call.Task())
		if err != nil {
			return err
		}
		if !actor.CanUse(task.Agent()) {
			return problem.ForbiddenError("this key cannot use the agent that made this call")
		}
	}
	return actor.CheckChange(session.Access())
}

func (r *Run) decide(call *ToolCall, d Decision) {
	call.SetDecidedBy(d.By)
	if !d.Approve {
		call.End(CallDenied, d.Reason)
		return
	}
	call.SetStatus(CallApproved)
	if !d.Remember {
		return
	}
	call.SetRemembered(true)
	for _, other := range r.WithStatus(CallPending) {
		if other.Tool() == call.Tool() && other.Warning() == "" {
			other.SetStatus(CallApproved)
			other.SetDecidedBy(d.By)
		}
	}
}

// RememberedTools lists the tools that have been approved for the rest of the chat.
func (r *Run) RememberedTools() (tools []ToolName, err error) {
	err = r.app.DB().NewQuery(`
		SELECT DISTINCT server, name FROM tool_calls WHERE session = {:session} AND remembered = TRUE`).
		Bind(dbx.Params{"session": r.Task.Session()}).All(&tools)
	return tools, problem.Wrap(err, "list the chat's approved tools")
}

// UncertainTools lists the tools of which a call in this reply has an unknown outcome.
func (r *Run) UncertainTools() (tools []ToolName, err error) {
	err = r.app.DB().NewQuery(withContinued + `
		SELECT DISTINCT server, name FROM runs CROSS JOIN tool_calls USING (task) WHERE status = 'unknown'`).
		Bind(dbx.Params{"replies": records.JSONList([]string{r.Task.Id})}).All(&tools)
	return tools, problem.Wrap(err, "list the calls of unknown outcome")
}

// DenyOverdue denies the calls that have been pending for longer than timeout, and returns how
// long it will be until the next one has.
func (s *Store) DenyOverdue(ctx context.Context, timeout time.Duration) (time.Duration, error) {
	for ctx.Err() == nil {
		oldest, err := records.First[ToolCall](s.app, dbx.NewExp(`status = 'pending' AND
			EXISTS (SELECT 1 FROM tasks WHERE id = tool_calls.task AND `+unfinished+`)`), "askedAt")
		if err != nil {
			return timeout, problem.IgnoreNotFound(err)
		}
		timeLeft := func(call *ToolCall) time.Duration { return timeout - time.Since(call.AskedAt().Time()) }
		if left := timeLeft(oldest); left > 0 {
			return left, nil
		}
		err = s.For(bulkWriter).EditRun(oldest.Task(), func(run *Run) error {
			for _, call := range run.WithStatus(CallPending) {
				if timeLeft(call) <= 0 {
					call.Abandon("Nobody approved this call in time.")
				}
			}
			return nil
		})
		if problem.IgnoreNotFound(err) != nil {
			return timeout, err
		}
	}
	return timeout, ctx.Err()
}
