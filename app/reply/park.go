package reply

import (
	"errors"

	"github.com/chatkeep/chatkeep/app/chat"
	"github.com/chatkeep/chatkeep/app/problem"
	"github.com/chatkeep/chatkeep/app/wait"
)

// A task that waits for a person, or for the reply before it, is parked: it is in the database
// and nowhere else. Whatever ends that wait wakes it, and it starts as it would after a restart.

// errIdle ends the work of a task that can be parked.
var errIdle = errors.New("the task has nothing to do for now")

func (r *Runner) lookUp(id string) *task {
	found, _ := r.tasks.Load(id)
	t, _ := found.(*task)
	return t
}

// IsAtWork reports whether a task is neither parked nor has ended.
func (r *Runner) IsAtWork(id string) bool { return r.lookUp(id) != nil }

// wake has a task look again at what it waits for or, given a cause, stops it. It returns nil
// if the task has ended or is gone.
func (r *Runner) wake(id string, stopCause error) (*task, error) {
	r.startMu.Lock()
	defer r.startMu.Unlock()
	if r.journal == nil {
		return nil, problem.ErrStopped
	}
	if t := r.lookUp(id); t != nil {
		t.wake(stopCause)
		return t, nil
	}
	record, err := r.chats.UnfinishedTask(id)
	if err != nil {
		return nil, problem.IgnoreNotFound(err)
	}
	t, err := r.newTask(record)
	if err != nil {
		return nil, err
	}
	t.wake(stopCause)
	r.launch(t)
	return t, nil
}

func (t *task) wake(stopCause error) {
	if stopCause != nil {
		t.cancel(stopCause)
	}
	wait.Signal(t.woken)
}

func (r *Runner) wakeOrLog(id string) {
	_, err := r.wake(id, nil)
	r.logUnwoken(err)
}

func (r *Runner) logUnwoken(err error) {
	if err != nil && !errors.Is(err, problem.ErrStopped) {
		r.app.Logger().Error("A task waits for its next reader or the next start", "error", err)
	}
}

// wakeIfFree reports whether an unfinished task stays parked. If it has no reason to, it is woken:
// a reader can get to a task ahead of the hook that wakes it.
func (r *Runner) wakeIfFree(record *chat.Task) (parked bool, err error) {
	if r.lookUp(record.Id) != nil {
		return false, nil
	}
	if record.Status() == chat.Waiting {
		return true, nil
	}
	ancestor, err := r.chats.UnfinishedAncestor(record)
	if err != nil || ancestor != "" {
		return true, err
	}
	_, err = r.wake(record.Id, nil)
	return false, err
}

// wakeQueued wakes the tasks of a chat whose turn has come.
func (r *Runner) wakeQueued(session string) {
	queued, err := r.chats.QueuedTasks(session)
	r.logUnwoken(err)
	for _, record := range queued {
		ancestor, err := r.chats.UnfinishedAncestor(record)
		if err != nil || ancestor == "" {
			r.wakeOrLog(record.Id)
		}
	}
}

// launch starts a task's goroutine. The caller holds startMu.
func (r *Runner) launch(t *task) {
	r.tasks.Store(t.id, t)
	r.counters.update(func(s *Stats) { s.InFlight++ })
	r.watchers.notify(t.id)
	r.workers.Go(t.run)
}

// park lets go of an idle task, unless it has been woken or stopped since it last looked.
func (r *Runner) park(t *task) (parked bool) {
	r.startMu.Lock()
	defer r.startMu.Unlock()
	if len(t.woken) > 0 || t.ctx.Err() != nil {
		return false
	}
	r.release(t)
	return true
}

// release forgets a task, all of whose text is in the database.
func (r *Runner) release(t *task) {
	t.log.Retire()
	r.tasks.Delete(t.id)
	r.counters.update(func(s *Stats) { s.InFlight-- })
	r.watchers.notify(t.id)
}
