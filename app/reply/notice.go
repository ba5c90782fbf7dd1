package reply

import "github.com/chatkeep/chatkeep/app/journal"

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

// view is what readers may know of a task at work, and the two channels that
// close when it changes.
type view struct {
	reply                       journal.Reply
	notice                      string
	replyChanged, noticeChanged <-chan struct{}
}

func (t *task) view() (v view) {
	var failure error
	v.reply, v.replyChanged, failure = t.log.Saved()
	t.mu.Lock()
	v.notice, v.noticeChanged = t.notice, t.noticeChanged
	t.mu.Unlock()
	if failure != nil {
		v.notice = noticeUnsaved + failure.Error()
	}
	return v
}
