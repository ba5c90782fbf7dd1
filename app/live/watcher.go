package live

import (
	"sync"

	"github.com/chatkeep/chatkeep/app/access"
	"github.com/chatkeep/chatkeep/app/wait"
)

// change names a record that has changed.
type change struct{ collection, id string }

// watcher holds what one client has yet to be told.
type watcher struct {
	actor access.Actor
	wake  chan struct{}

	mu         sync.Mutex
	changes    []change
	actions    map[change]string
	overflowed bool // there were too many changes to keep
	stale      bool // more has changed than the changes say
}

// add keeps the first action reported for a record. What became of it since is
// seen when it is read.
func (w *watcher) add(c change, action string) {
	w.mu.Lock()
	defer w.mu.Unlock()
	_, pending := w.actions[c]
	switch {
	case pending:
	case len(w.changes) == maxPending:
		w.overflowed = true
	default:
		if w.actions == nil {
			w.actions = map[change]string{}
		}
		w.changes = append(w.changes, c)
		w.actions[c] = action
	}
	w.signal()
}

// markStale has the client load afresh, once it has been told of the pending changes.
func (w *watcher) markStale() {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.stale = true
	w.signal()
}

// signal wakes the goroutine that sends to the client, without waiting for it.
func (w *watcher) signal() { wait.Signal(w.wake) }

// take returns the pending changes, and whether the client must load afresh after them.
func (w *watcher) take() (changes []change, actions map[change]string, resync bool) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if !w.overflowed {
		changes, actions = w.changes, w.actions
	}
	resync = w.overflowed || w.stale
	w.changes, w.actions, w.overflowed, w.stale = nil, nil, false, false
	return changes, actions, resync
}
