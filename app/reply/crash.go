package reply

import (
	"encoding/json"
	"errors"
	"fmt"
	"runtime/debug"

	"github.com/chatkeep/chatkeep/app/chat"
)

// A reply that brings the server down must not do so for ever, nor take other replies with it.
// A crash does not say whose fault it was, so tasks that have been through many run one at a time.
const (
	// maxSharedCrashes is how many crashes a task may have been at work in before it has to run in isolation.
	maxSharedCrashes = 5
	// maxCrashes ends a task that is never the only one at work, as on a busy server.
	maxCrashes = 12

	noticeIsolated = "The server has crashed several times, and takes up the replies of that time one by one"
)

var errPanic = errors.New("an error in Chatkeep ended this reply; the server's log has the details")

// countCrash counts a restart against the tasks that were at work, if the last process crashed.
func (r *Runner) countCrash() {
	ids, err := r.chats.CountCrash()
	if err != nil { // as on a full disk, which must not keep the server from starting
		r.app.Logger().Error("A crash could not be counted against its tasks", "error", err)
	}
	if len(ids) == 1 {
		r.aloneAtCrash = ids[0]
	}
}

// suspend records that the unfinished tasks were left at a clean shutdown. Their goroutines must have ended.
func (r *Runner) suspend() {
	var tasks []chat.Suspended
	for _, value := range r.tasks.Range {
		t := value.(*task)
		if !t.active {
			continue
		}
		used, _ := json.Marshal(t.usage) // numbers cannot fail to encode
		tasks = append(tasks, chat.Suspended{ID: t.id, Attempts: t.attempts, Usage: string(used)})
	}
	if len(tasks) == 0 {
		return
	}
	if err := r.chats.SuspendTasks(tasks); err != nil {
		r.app.Logger().Error("This shutdown will count as a crash against unfinished replies", "error", err)
	}
}

// checkCrashes interrupts a task that is the likely cause of crashes. One that is only a possible
// cause waits until no other such task runs.
func (t *task) checkCrashes() (release func(), err error) {
	crashes := t.record.Restarts()
	if crashes <= maxSharedCrashes {
		return func() {}, nil
	}
	if t.id == t.runner.aloneAtCrash || crashes > maxCrashes {
		return nil, interruption(fmt.Sprintf("The server crashed %d times during this reply.", crashes))
	}
	if err := acquire(t.ctx, t.runner.isolation, 1, func() { t.setNotice(noticeIsolated) }); err != nil {
		return nil, err
	}
	return func() { t.runner.isolation.Release(1) }, nil
}

// catchPanic turns a panic in step into errPanic, so that it costs one task alone.
func (r *Runner) catchPanic(task string, step func() error) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			r.app.Logger().Error("A task panicked", "task", task,
				"cause", fmt.Sprint(cause), "stack", string(debug.Stack()))
			err = errPanic
		}
	}()
	return step()
}
