package reply

import (
	"errors"

	"github.com/pocketbase/pocketbase/tools/types"

	"github.com/chatkeep/chatkeep/app/access"
	"github.com/chatkeep/chatkeep/app/chat"
	"github.com/chatkeep/chatkeep/app/problem"
	"github.com/chatkeep/chatkeep/app/wait"
)

// Progress is how far a task has come.
type Progress struct {
	Status      string           `json:"status"`
	Response    string           `json:"response"`
	Reasoning   string           `json:"reasoning"`
	Error       string           `json:"error"`
	CompletedAt types.DateTime   `json:"completedAt"`
	Notice      string           `json:"notice"`
	ToolCalls   []*chat.ToolCall `json:"toolCalls"`
}

// Progress returns the state of a task that the actor may read, or ErrNotFound.
func (r *Runner) Progress(actor access.Actor, id string) (Progress, error) {
	// The status, the text and the calls are read again if a change has come between them.
	changed, leave := r.watchers.join(id)
	defer leave()
	for {
		p, err := r.textSoFar(actor, id)
		if err != nil {
			return p, err
		}
		p.ToolCalls, err = r.chats.ToolCallsOf(id)
		if stale := wait.Drain(changed); err != nil || !stale {
			return p, err
		}
	}
}

// textSoFar is Progress without the calls.
func (r *Runner) textSoFar(actor access.Actor, id string) (Progress, error) {
	for {
		record, err := r.chats.Task(actor, id)
		if err != nil {
			return Progress{}, err
		}
		p := Progress{Status: record.Status(), Error: record.Failure(), CompletedAt: record.CompletedAt()}
		if !record.IsUnfinished() {
			return r.withMessage(actor, id, p)
		}

		view, err := r.viewer(id)
		if err != nil {
			return Progress{}, err
		}
		if view != nil { // else it has ended since its record was read
			now := view()
			p.Response, p.Reasoning, p.Notice = now.reply.Text, now.reply.Reasoning, now.notice
			return p, nil
		}
	}
}

// withMessage adds the text of an ended task's message to its progress.
func (r *Runner) withMessage(actor access.Actor, id string, p Progress) (Progress, error) {
	message, err := r.chats.Message(actor, id)
	if errors.Is(err, problem.ErrNotFound) && p.Status == chat.Failed { // its message could not be saved
		return p, nil
	}
	if err != nil {
		return p, err
	}
	p.Response, p.Reasoning = message.Content(), message.Reasoning()
	return p, nil
}

// Transcript is chat.Store.Transcript with the text so far in unfinished replies.
func (r *Runner) Transcript(actor access.Actor, session string, w chat.Window) (*chat.Transcript, error) {
	transcript, err := r.chats.Transcript(actor, session, w)
	if err != nil {
		return nil, err
	}
	for _, item := range transcript.Items {
		if err := r.FillIn(actor, item); err != nil {
			return nil, err
		}
	}
	return transcript, nil
}

// FillIn gives a node that stands for an unfinished task its text so far. It stays
// unfinished even if the task has just ended: its reader will follow it, and so
// get the whole message.
func (r *Runner) FillIn(actor access.Actor, node *chat.Message) error {
	if !node.IsNew() {
		return nil
	}
	progress, err := r.textSoFar(actor, node.Id)
	if problem.IgnoreNotFound(err) != nil {
		return err
	}
	node.SetContent(progress.Response)
	node.SetReasoning(progress.Reasoning)
	return nil
}
