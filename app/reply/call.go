package reply

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/pocketbase/pocketbase/core"

	"github.com/chatkeep/chatkeep/app/agent"
	"github.com/chatkeep/chatkeep/app/chat"
	"github.com/chatkeep/chatkeep/app/journal"
	"github.com/chatkeep/chatkeep/app/model"
	"github.com/chatkeep/chatkeep/app/usage"
)

const replayDiffers = "The worker's text no longer matches the saved text."

var errReplyTooLong = errors.New("the reply has reached its size limit")

// call asks the model once, and adds what is new in its answer to the reply.
func (t *task) call(conversation *conversation) (model.Result, error) {
	ctx, cancel := context.WithCancelCause(t.ctx)
	defer cancel(nil)

	client, saved, savedSources := conversation.client, t.log.Written(), slices.Clone(t.sources)
	written, earlierSources, err := t.beginCall(client)
	if err != nil {
		return model.Result{}, err
	}
	text, reasoning := t.stepToGoOnFrom(client, written)
	textSeam := newSeam(text, client.Continuation == agent.ContinuePrefill)
	reasoningSeam := newSeam(reasoning, false)
	cited := &citations{task: t, earlier: earlierSources, inCode: strings.Count(text, "`")%2 == 1}
	out := &replyWriter{
		task: t, holdText: client.IsStructured(), size: written.Size(), resuming: text != "",
		separateText:      text == "" && written.Text != "",
		separateReasoning: reasoning == "" && written.Reasoning != "",
		savedText:         saved.Text[len(written.Text):],
		savedReasoning:    saved.Reasoning[len(written.Reasoning):],
	}

	result, err := client.Stream(ctx, conversation.request(text), func(d model.Delta) {
		if changed := cited.update(d.Sources); changed && !out.isBehind() {
			if err := t.saveSources(); err != nil {
				cancel(err)
				return
			}
		}
		reasoning := reasoningSeam.push(d.Reasoning)
		if d.Text != "" { // the thinking is over
			reasoning += reasoningSeam.flush()
		}
		out.write(textSeam.push(cited.push(d.Text)), reasoning)
		if out.full {
			cancel(errReplyTooLong)
		}
		if out.differs {
			cancel(nil)
		}
	})
	if out.differs { // as when an upgrade has changed how seams are joined
		result, err = model.Result{Usage: result.Usage}, &model.Error{Fault: model.Broken, Message: replayDiffers}
	}
	if usage.IsExceeded(err) {
		t.attempts--
		t.finishReason = finishBudget
	}
	t.usage.Add(result.Usage)
	t.wroteText = t.wroteText || out.held.Len() > 0
	t.keepExtras(result)
	cited.update(result.Sources)
	if err != nil && !out.full {
		if len(t.log.Written().Text) == len(written.Text) { // nothing cites them
			cited.withdraw()
		} else if out.isBehind() {
			t.sources = savedSources
		}
		return result, err // what the seams still hold was never shown, and will come again
	}

	out.write(textSeam.push(cited.flush())+textSeam.flush(), reasoningSeam.flush())
	t.finishReason = fmt.Sprintf("%.100s", result.FinishReason)
	if out.full {
		t.finishReason, result.ToolCalls = model.FinishLength, nil
	}
	if client.IsStructured() {
		return result, t.takeStructured(client.Format, out, result)
	}
	return result, nil
}

// beginCall returns the reply that the next call goes on from, and the number of its sources.
// That is the whole reply, unless the call is one that the last process has sent to a pool.
func (t *task) beginCall(client *agent.Client) (before journal.Reply, sources int, err error) {
	markAtWork := func() error { return t.CommitBeforeCall(func(core.App) error { return nil }) }
	if t.isRejoining() {
		if err := markAtWork(); err != nil {
			return before, 0, err
		}
		before, sources = t.rejoinPoolCall(client)
		return before, sources, nil
	}

	before = t.log.Written()
	if text, _ := t.stepToGoOnFrom(client, before); text != "" {
		client.ChooseContinuation(t.ctx)
	}
	t.attempts++
	t.beginPoolCall(client, before)
	if t.meter == nil { // the guide's calls are not recorded
		err = markAtWork()
	}
	return before, len(t.sources), err
}

// stepToGoOnFrom is the part of a reply's unfinished step that a call carries on.
func (t *task) stepToGoOnFrom(client *agent.Client, reply journal.Reply) (text, reasoning string) {
	text, reasoning = t.opening.stepIn(reply)
	if client.IsStructured() {
		text = ""
	}
	return text, reasoning
}

// saveSources comes before the text that cites them is shown.
func (t *task) saveSources() error {
	return t.update(func(record *chat.Task) { record.SetSources(t.sources) })
}

// keepExtras keeps what a call has brought beside text and sources, or notes that it cannot.
func (t *task) keepExtras(result model.Result) {
	t.addPictures(result.Pictures)
	for _, kind := range result.Omitted {
		t.note(outputOmitted, fmt.Sprintf("Some of the model's output could not be kept: %s.", kind))
	}
	if result.ToolsWithdrawn {
		t.note(toolsUnsupported, "This model takes no tools, so it answered without them.")
	}
}
