package reply

import (
	"maps"
	"sync"

	"github.com/chatkeep/chatkeep/app/chat"
	"github.com/chatkeep/chatkeep/app/journal"
)

// deleted is how a task ends that leaves no message.
const deleted = "deleted"

// Stats is what a Runner has done in this process, and is doing.
type Stats struct {
	// Started includes the tasks that the last process left unfinished.
	Started uint64
	// Ended is by status, or "deleted".
	Ended map[string]uint64
	// A reply is resumed when its model is called again.
	ResumedAfterRestart, ResumedAfterFault uint64

	// Calls counts the tool calls that have ended, by status.
	Calls map[string]uint64

	// InFlight leaves out the tasks that are parked.
	InFlight, Readers int
	Journal           journal.Stats
}

// counters keeps Stats. One lock is enough, since nothing in it changes with each token.
type counters struct {
	mu    sync.Mutex
	stats Stats
}

func newCounters() *counters {
	return &counters{stats: Stats{
		Ended: map[string]uint64{chat.Completed: 0, chat.Failed: 0, chat.Cancelled: 0, chat.Interrupted: 0, deleted: 0},
		Calls: map[string]uint64{chat.CallDone: 0, chat.CallFailed: 0, chat.CallDenied: 0, chat.CallUnknown: 0},
	}}
}

func (c *counters) update(change func(*Stats)) {
	c.mu.Lock()
	defer c.mu.Unlock()
	change(&c.stats)
}

// reportEnd tells operators how a task has ended. The reason is only on its record, since
// a provider's words may quote the prompt.
func (t *task) reportEnd(status string) {
	t.runner.counters.update(func(s *Stats) { s.Ended[status]++ })
	if status == chat.Failed || status == chat.Interrupted {
		t.logger().Warn("A reply did not complete", "task", t.id, "status", status, "attempts", t.attempts)
	}
}

func (r *Runner) countCall(call *chat.ToolCall) {
	isImported := call.ProviderID() == ""
	if call.IsOpen() || isImported || call.Status() == chat.CallDelegated {
		return
	}
	r.counters.update(func(s *Stats) { s.Calls[call.Status()]++ })
	if call.Status() == chat.CallUnknown {
		r.app.Logger().Warn("A tool call may or may not have run",
			"call", call.Id, "task", call.Task(), "server", call.Server(), "tool", call.Name())
	}
}

// Stats returns the counts as they are now.
func (r *Runner) Stats() (now Stats) {
	r.counters.update(func(s *Stats) {
		now = *s
		now.Ended, now.Calls = maps.Clone(s.Ended), maps.Clone(s.Calls)
	})
	r.startMu.Lock()
	defer r.startMu.Unlock()
	if r.journal != nil {
		now.Journal = r.journal.Stats()
	}
	return now
}
