package reply

import (
	"slices"
	"sync"

	"github.com/chatkeep/chatkeep/app/wait"
)

// watchers are told when a task is woken, parked or ended, and when its steps or calls change.
// Its text and its notice have channels of their own.
type watchers struct {
	mu     sync.Mutex
	byTask map[string][]chan struct{}
}

// join returns a channel that holds a value once the task has changed.
func (w *watchers) join(task string) (changed chan struct{}, leave func()) {
	changed = make(chan struct{}, 1)
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.byTask == nil {
		w.byTask = map[string][]chan struct{}{}
	}
	w.byTask[task] = append(w.byTask[task], changed)

	return changed, func() {
		w.mu.Lock()
		defer w.mu.Unlock()
		w.byTask[task] = slices.DeleteFunc(w.byTask[task], func(c chan struct{}) bool { return c == changed })
		if len(w.byTask[task]) == 0 {
			delete(w.byTask, task)
		}
	}
}

func (w *watchers) notify(task string) {
	w.mu.Lock()
	defer w.mu.Unlock()
	for _, changed := range w.byTask[task] {
		wait.Signal(changed)
	}
}
