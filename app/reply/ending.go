package reply

import (
	"errors"
	"fmt"
	"strings"

	"github.com/chatkeep/chatkeep/app/chat"
	"github.com/chatkeep/chatkeep/app/journal"
	"github.com/chatkeep/chatkeep/app/model"
)

// interruption ends a task that could have gone on, had it been allowed to.
type interruption string

func (i interruption) Error() string { return string(i) }

// reply is all that the task has written, saved or not.
func (t *task) reply() journal.Reply {
	reply := t.log.Written()
	if t.structuredText != "" {
		reply.Text, reply.Seams = t.structuredText, nil
		return reply
	}
	return t.moveThought(reply)
}

// moveThought leaves a program's reply alone, since OpenAI's streams cannot take text back.
func (t *task) moveThought(reply journal.Reply) journal.Reply {
	if t.record.HasSettings() {
		return reply
	}
	return t.opening.moveThought(reply)
}

// ending describes how the task ends after work has returned err.
func (t *task) ending(err error) chat.Ending {
	files := t.pictureFiles()
	reply, leftOut := t.reply(), t.omissions()
	// What the request lacked is of no interest if the task failed or was stopped before its first word.
	if err != nil && reply.Size() == 0 && t.opening.lastStep == 0 && t.finishReason != finishRequestRefused {
		leftOut = nil
	}
	end := chat.Ending{Attempts: t.attempts, Files: files, Meter: t.meter, Fill: func(message *chat.Message) {
		message.SetContent(reply.Text)
		message.SetReasoning(reply.Reasoning)
		message.SetResumedAt(resumedAt(reply))
		message.SetFinishReason(t.finishReason)
		message.SetUsage(t.usage)
		message.SetContextStart(t.contextStart)
		message.SetSources(t.sources)
		message.SetLeftOut(leftOut)
	}}
	if t.record.HasSettings() { // its streams may be replayed
		end.Pieces = string(reply.Pieces)
	}
	_, interrupted := errors.AsType[interruption](err)
	switch {
	case err == nil:
		end.Status = chat.Completed
	case errors.Is(err, errCancelled):
		end.Status = chat.Cancelled
	case interrupted:
		end.Status, end.Error = chat.Interrupted, err.Error()
	default:
		end.Status, end.Error = chat.Failed, err.Error()
	}
	return end
}

// explainFinish says so if the model's last answer is not the finished reply that it looks like.
func (t *task) explainFinish(result model.Result) {
	explanation := fmt.Sprintf(" %.1000s", result.Explanation)
	switch {
	case t.finishReason == model.FinishRefusal:
		t.note(model.FinishRefusal, strings.TrimSpace("The model declined to answer."+explanation))
	case t.finishReason == model.FinishFilter:
		t.note(model.FinishFilter, strings.TrimSpace("The provider's content filter stopped this reply."+explanation))
	case t.finishReason != model.FinishLength && t.isBlank():
		t.finishReason = finishBlank
		t.note(finishBlank, "The model ended its reply without any text.")
	}
}

func (t *task) isBlank() bool {
	return strings.TrimSpace(t.reply().Text) == "" && len(t.pictures)+len(t.opening.pictures) == 0
}
