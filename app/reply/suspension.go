package reply

import (
	"slices"

	"github.com/pocketbase/dbx"

	"github.com/chatkeep/chatkeep/app/access"
)

const errAccountSuspended = interruption("This reply was stopped because its account was suspended.")

// StopFor ends the replies of a user who has just been suspended, and those of their keys' visitors.
// It does not wait for them.
func (r *Runner) StopFor(user string) {
	theirs := dbx.NewExp(`{:user} IN (owner, sender) OR owner IN (
		SELECT visitors.id FROM keys JOIN visitors ON visitors.key = keys.id WHERE keys.owner = {:user})`,
		dbx.Params{"user": user})
	tasks, err := r.chats.UnfinishedTasks(theirs)
	r.logUnwoken(err)
	for _, record := range slices.Backward(tasks) {
		_, err := r.wake(record.Id, errAccountSuspended)
		r.logUnwoken(err)
	}
}

// checkAccount ends a task that StopFor has missed: one that was sent at the same moment, or left by a crash.
func (t *task) checkAccount() error {
	suspended, err := access.IsSuspended(t.runner.app, t.record.Owner(), t.record.Sender().ID)
	if suspended {
		return errAccountSuspended
	}
	return err
}
