package reply

import (
	"context"
	"errors"
	"sync"
	"time"

	"github.com/chatkeep/chatkeep/app/agent"
	"github.com/chatkeep/chatkeep/app/chat"
	"github.com/chatkeep/chatkeep/app/problem"
	"github.com/chatkeep/chatkeep/app/tool"
	"github.com/chatkeep/chatkeep/app/wait"
)

// shutdownGrace lets most calls in flight end with a result, rather than with an unknown outcome.
const shutdownGrace = 3 * time.Second

// runState is what a transaction on a task's calls has left to do.
type runState struct {
	// started are committed as such, and have yet to be synced and sent.
	started []*chat.ToolCall
	marker  chat.RunMarker
	// waiting says that a call is pending.
	waiting bool
}

// editRun commits a change to the task's calls, and in the same transaction starts the approved ones.
// change may run more than once.
func (t *task) editRun(change func(*chat.Run) error) (state runState, err error) {
	if err := t.persist(t.ctx, t.runner.marker.check); err != nil {
		return state, err
	}
	err = t.persist(t.ctx, func() error {
		return t.writer().EditRun(t.id, func(run *chat.Run) (err error) {
			if err := change(run); err != nil {
				return err
			}
			run.Task.SetSources(t.sources)
			state, err = t.startApproved(run)
			return err
		})
	})
	t.active = t.active || err == nil && len(state.started) > 0
	return state, err
}

func (t *task) startApproved(run *chat.Run) (state runState, err error) {
	if !t.tools.canAsk {
		for _, call := range run.WithStatus(chat.CallPending) {
			call.Abandon("This call needs approval, and this chat has nobody to ask.")
		}
	}
	state.waiting = len(run.WithStatus(chat.CallPending)) > 0
	approved := run.WithStatus(chat.CallApproved)
	if len(approved) == 0 || t.ctx.Err() != nil {
		return state, nil //nolint:nilerr // the decisions are still to be stored
	}
	for _, call := range approved {
		call.Start()
	}
	run.Task.SetActive(true)
	state.started = approved
	state.marker, err = run.CountWrite()
	return state, err
}

// resumeCalls finishes the last stored step of a task that was parked, or left by the last process.
func (t *task) resumeCalls(client *agent.Client) error {
	if t.opening.ownSteps == 0 {
		return nil
	}
	open, err := t.runner.chats.OpenCalls(t.id)
	if err != nil || len(open) == 0 {
		return err
	}
	t.resumed = false // its model was not at work
	if err := t.findCaller(client); err != nil {
		return err
	}
	repeatable := map[string]bool{}
	for _, call := range open {
		if call.Status() == chat.CallStarted && call.ReadOnly() {
			repeatable[call.Id] = t.runner.opts.Tools.ReadOnly(t.ctx, t.tools.caller, requestOf(call))
		}
	}
	if t.ctx.Err() != nil { // the executor may not have had the time to know
		return context.Cause(t.ctx)
	}

	state, err := t.editRun(func(run *chat.Run) error {
		for _, call := range run.WithStatus(chat.CallStarted) {
			if repeatable[call.Id] {
				call.SetStatus(chat.CallApproved)
				continue
			}
			call.SetReadOnly(false)
			abandon(run, call, "The server stopped before this call's result arrived.")
		}
		return nil
	})
	if err != nil {
		return err
	}
	return t.runCalls(state)
}

// runCalls sends a step's calls side by side, each once it is approved, and stores their results.
// It returns errIdle if all that is left is to wait for a person.
func (t *task) runCalls(state runState) error {
	var senders sync.WaitGroup
	defer senders.Wait()
	ctx, cancel := t.callContext()
	defer cancel()

	outcomes := make(chan outcome, maxCallsPerStep)
	for inFlight := 0; ; {
		if err := t.syncStarted(state); err != nil {
			return err
		}
		for _, call := range state.started {
			inFlight++
			senders.Go(func() { outcomes <- t.send(ctx, call) })
		}
		if inFlight == 0 {
			break
		}

		var err error
		select {
		case ended := <-outcomes:
			inFlight--
			state, err = t.saveOutcome(ended)
		case <-t.woken:
			state, err = t.editRun(func(*chat.Run) error { return nil })
		}
		if err != nil {
			return err
		}
	}
	if state.waiting {
		return errIdle
	}
	return context.Cause(t.ctx)
}

// syncStarted puts the record of started calls on the disk, whatever the setting for durability.
// Were it lost in a power cut, they would be sent again.
func (t *task) syncStarted(state runState) error {
	if len(state.started) == 0 {
		return nil
	}
	return t.persist(t.ctx, func() error {
		if err := t.runner.syncDatabase(); err != nil {
			return err
		}
		return t.runner.marker.advance(state.marker)
	})
}

// callContext ends with the task's, but after a grace if that is for a shutdown.
func (t *task) callContext() (context.Context, func()) {
	ctx, cancel := context.WithCancelCause(context.WithoutCancel(t.ctx))
	unlink := context.AfterFunc(t.ctx, func() {
		cause := context.Cause(t.ctx)
		if errors.Is(cause, problem.ErrStopped) {
			wait.Sleep(ctx, shutdownGrace) // it ends early once no call is left
		}
		cancel(cause)
	})
	return ctx, func() {
		unlink()
		cancel(nil)
	}
}

func requestOf(call *chat.ToolCall) tool.Call {
	return tool.Call{
		ID: call.Id, Server: call.Server(), Name: call.Name(), Arguments: call.Arguments(), ReadOnly: call.ReadOnly(),
	}
}
