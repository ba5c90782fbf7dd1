package chat

// Events' types.
const (
	ReplyFinished   = "reply.finished"
	ToolCallPending = "tool_call.pending"
	FeedbackCreated = "feedback.created"
)

// Event is something that happened in a chat, as other programs are told of it. It holds no text.
type Event struct {
	Type    string `json:"-"`
	Session string `json:"session"`
	Agent   string `json:"agent"`

	Task     string `json:"task,omitempty"`
	Status   string `json:"status,omitempty"`
	ToolCall string `json:"toolCall,omitempty"`

	Message  string `json:"message,omitempty"`
	Feedback string `json:"feedback,omitempty"`
	Rating   int    `json:"rating,omitempty"`
}

// report runs in the event's own transaction, so the event and its report are saved together or not at all.
func (s *Store) report(event Event) error {
	if s.opts.OnEvent == nil {
		return nil
	}
	return s.opts.OnEvent(s.app, event)
}

func (s *Store) reportEnd(task *Task) error {
	return s.report(Event{
		Type: ReplyFinished, Session: task.Session(), Agent: task.Agent(), Task: task.Id, Status: task.Status(),
	})
}

// reportIfAsked leaves out a call that was pending already, and has only got a warning.
func (r *Run) reportIfAsked(call *ToolCall) error {
	if call.Status() != CallPending || AsToolCall(call.Original()).Status() == CallPending {
		return nil
	}
	return r.report(Event{
		Type: ToolCallPending, Session: call.Session(), Agent: r.Task.Agent(), Task: r.Task.Id, ToolCall: call.Id,
	})
}

// reportRating leaves out a rating that only repeats the author's earlier one.
func (s *Store) reportRating(feedback *Feedback, rated *Message) error {
	earlier := AsFeedback(feedback.Original())
	if feedback.Rating() == earlier.Rating() && feedback.Comment() == earlier.Comment() {
		return nil
	}
	return s.report(Event{
		Type: FeedbackCreated, Session: rated.Session(), Agent: rated.Agent(),
		Message: rated.Id, Feedback: feedback.Id, Rating: feedback.Rating(),
	})
}
