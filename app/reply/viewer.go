package reply

import (
	"context"
	"time"

	"github.com/chatkeep/chatkeep/app/access"
	"github.com/chatkeep/chatkeep/app/chat"
	"github.com/chatkeep/chatkeep/app/journal"
	"github.com/chatkeep/chatkeep/app/problem"
	"github.com/chatkeep/chatkeep/app/wait"
)

// State is all that may be shown of a task at one moment.
type State struct {
	journal.Reply
	Task    *chat.Task
	Calls   []*chat.ToolCall
	Sources []chat.Source
	// Message is nil until the task has ended, and after that only if it could not be saved.
	Message *chat.Message
	// Reloaded says that more than the Reply may differ from the state before.
	Reloaded bool
}

// A Viewer is shown whole states, where a follower is sent what has changed.
type Viewer struct {
	// Show reports whether the viewer has seen enough. The state is only good until it returns.
	Show func(*State) (enough bool, err error)
	// KeepAlive is called at that interval. A viewer who has none is not woken for each piece of text.
	KeepAlive func() error
}

// View shows a task's state at once and after each change, until the viewer has seen enough or the task
// has ended. The error is problem.ErrNotFound if the actor may not read the task, or it is deleted.
func (r *Runner) View(ctx context.Context, actor access.Actor, id string, viewer Viewer) error {
	r.counters.update(func(s *Stats) { s.Readers++ })
	defer r.counters.update(func(s *Stats) { s.Readers-- })
	changed, leave := r.watchers.join(id)
	defer leave()
	ticker := time.NewTicker(KeepAlive)
	defer ticker.Stop()

	var state State
	for {
		if err := r.reload(actor, id, &state); err != nil {
			return err
		}
		if !state.Task.IsUnfinished() {
			_, err := viewer.Show(&state)
			return err
		}
		view, err := r.viewer(id)
		if err != nil {
			return err
		}
		if view == nil { // it has ended since its record was read
			continue
		}
		if enough, err := viewer.showUntil(ctx, changed, view, ticker.C, &state); enough || err != nil {
			return err
		}
	}
}

// reload reads the task after its calls, so that it has the sources of every step that they belong to.
func (r *Runner) reload(actor access.Actor, id string, state *State) (err error) {
	state.Reloaded = true
	if err := r.reloadCalls(id, state); err != nil {
		return err
	}
	state.Task, err = r.chats.Task(actor, id)
	if err != nil {
		return err
	}
	if state.Task.IsUnfinished() {
		state.Sources = state.Task.Sources()
		return nil
	}

	state.Message, err = r.chats.Message(actor, id)
	if err != nil {
		if state.Task.Status() == chat.Failed {
			return problem.IgnoreNotFound(err)
		}
		return err
	}
	state.Reply, state.Sources = replyOf(state.Message), state.Message.Sources()
	state.Pieces = journal.Pieces(state.Task.Pieces())
	return r.reloadCalls(id, state) // the end may have come since the first reading
}

// reloadCalls reads only those whose status has changed, since results can be large.
func (r *Runner) reloadCalls(id string, state *State) error {
	states, err := r.chats.CallStates(id)
	if err != nil {
		return err
	}
	byID := make(map[string]*chat.ToolCall, len(states))
	for _, call := range state.Calls {
		byID[call.Id] = call
	}
	var outdated []chat.CallState
	for _, now := range states {
		if known := byID[now.ID]; known == nil || known.Status() != now.Status {
			outdated = append(outdated, now)
		}
	}
	loaded, err := r.chats.LoadCalls(outdated)
	for _, call := range loaded {
		byID[call.Id] = call
	}
	state.Calls = nil
	for _, now := range states {
		if call := byID[now.ID]; call != nil {
			state.Calls = append(state.Calls, call)
		}
	}
	return err
}

// showUntil shows a task's growing text, and returns once anything else about it has changed.
func (v Viewer) showUntil(
	ctx context.Context, changed <-chan struct{}, view func() view, ticks <-chan time.Time, state *State,
) (enough bool, err error) {
	for {
		now := view()
		if stale := wait.Drain(changed); stale {
			return false, nil
		}
		state.Reply = now.reply
		if enough, err := v.Show(state); enough || err != nil {
			return enough, err
		}
		state.Reloaded = false
		if v.KeepAlive == nil {
			now.replyChanged, ticks = nil, nil
		}
		select {
		case <-now.replyChanged:
		case <-ticks:
			if err := v.KeepAlive(); err != nil {
				return false, err
			}
		case <-changed:
			return false, nil
		case <-ctx.Done():
			return false, context.Cause(ctx)
		}
	}
}
