package reply

import (
	"github.com/chatkeep/chatkeep/app/access"
	"github.com/chatkeep/chatkeep/app/chat"
	"github.com/chatkeep/chatkeep/app/journal"
	"github.com/chatkeep/chatkeep/app/problem"
)

const (
	noticeQueued  = "Waiting for the reply before this one"
	noticeWaiting = "Waiting for approval of a tool call"
)

// setNotice tells readers why nothing is arriving; "" withdraws that.
func (t *task) setNotice(notice string) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if notice != t.notice {
		t.notice = notice
		close(t.noticeChanged)
		t.noticeChanged = make(chan struct{})
	}
}

// view is what readers may know of an unfinished task, and the two channels that
// close when it changes. A parked task has none.
type view struct {
	reply                       journal.Reply
	notice                      string
	replyChanged, noticeChanged <-chan struct{}
}

func (t *task) view() (v view) {
	t.mu.Lock()
	log := t.log
	v.notice, v.noticeChanged = t.notice, t.noticeChanged
	t.mu.Unlock()
	var failure error
	v.reply, v.replyChanged, failure = log.Saved()
	if failure != nil {
		v.notice = noticeUnsaved + failure.Error()
	}
	return v
}

// viewer returns what gives a task's view until its watchers are next notified, or nil if it has ended or is gone.
func (r *Runner) viewer(id string) (func() view, error) {
	for {
		if t := r.lookUp(id); t != nil {
			return t.view, nil
		}
		if r.ctx.Err() != nil {
			return nil, problem.ErrStopped
		}
		if ended, err := r.chats.HasEnded(id); ended || err != nil { // the usual case, which needs no record
			return nil, err
		}
		record, err := r.chats.Task(access.Server, id)
		if err != nil || !record.IsUnfinished() {
			return nil, problem.IgnoreNotFound(err)
		}
		parked, err := r.wakeIfFree(record)
		if err != nil {
			return nil, err
		}
		if !parked {
			continue
		}
		opening, err := r.openingOf(record)
		if err != nil {
			return nil, err
		}
		// If it has been woken meanwhile, it may have ended and taken the text out of its steps.
		now, err := r.chats.Task(access.Server, id)
		if err != nil || !now.IsUnfinished() {
			return nil, problem.IgnoreNotFound(err)
		}
		still := view{reply: opening.Reply, notice: noticeQueued}
		if record.Status() == chat.Waiting {
			still.notice = noticeWaiting
		}
		return func() view { return still }, nil
	}
}
