package reply

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/pocketbase/pocketbase/core"

	"github.com/chatkeep/chatkeep/app/agent"
	"github.com/chatkeep/chatkeep/app/chat"
	"github.com/chatkeep/chatkeep/app/model"
	"github.com/chatkeep/chatkeep/app/usage"
)

// maxReplyBytes ends a reply whose model never does.
const maxReplyBytes = 4 << 20

var errReplyTooLong = errors.New("the reply has reached its size limit")

// call asks the model once, and adds what is new in its answer to the reply.
func (t *task) call(conversation *conversation) (model.Result, error) {
	ctx, cancel := context.WithCancelCause(t.ctx)
	defer cancel(nil)

	client, written := conversation.client, t.log.Written()
	text, reasoning := t.opening.stepIn(written)
	if client.IsStructured() {
		text = ""
	}
	if text != "" {
		client.ChooseContinuation(ctx)
	}
	textSeam := newSeam(text, client.Continuation == agent.ContinuePrefill)
	reasoningSeam := newSeam(reasoning, false)
	cited := &citations{task: t, earlier: len(t.sources), inCode: strings.Count(text, "`")%2 == 1}
	out := &replyWriter{
		task: t, holdText: client.IsStructured(), size: written.Size(), resuming: text != "",
		separateText:      text == "" && written.Text != "",
		separateReasoning: reasoning == "" && written.Reasoning != "",
	}

	t.attempts++
	if t.meter == nil { // the guide's calls are not recorded
		if err := t.CommitBeforeCall(func(core.App) error { return nil }); err != nil {
			return model.Result{}, err
		}
	}
	result, err := client.Stream(ctx, conversation.request(text), func(d model.Delta) {
		if changed := cited.update(d.Sources); changed {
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
	})
	if _, refused := errors.AsType[*usage.ExceededError](err); refused {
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

// replyWriter takes one call's new text, up to the reply's limit.
type replyWriter struct {
	task *task
	// holdText keeps the text in held, and so out of the journal. Reasoning is never held.
	holdText bool
	held     strings.Builder

	size     int
	full     bool // something did not fit
	resuming bool // the next text starts at a seam
	started  bool
	// These say that the next text, or reasoning, is a step's first and follows an earlier step's.
	separateText, separateReasoning bool
}

func (w *replyWriter) write(text, reasoning string) {
	reasoning = w.take(reasoning)
	text = w.take(text)
	if text == "" && reasoning == "" {
		return
	}
	if !w.started {
		w.started = true
		w.task.setNotice("")
	}
	if w.holdText {
		w.held.WriteString(text)
		text = ""
	}
	if text != "" && w.separateText {
		text, w.separateText = stepSeparator+text, false
	}
	if reasoning != "" && w.separateReasoning {
		reasoning, w.separateReasoning = stepSeparator+reasoning, false
	}
	switch {
	case text != "" && w.resuming:
		w.resuming = false
		w.task.log.Resume(text, reasoning)
	case text != "" || reasoning != "":
		w.task.log.Append(text, reasoning)
	}
}

// take returns as much of a piece as the reply has room for.
func (w *replyWriter) take(piece string) string {
	kept := clip(piece, maxReplyBytes-w.size)
	w.size += len(kept)
	w.full = w.full || len(kept) < len(piece)
	return kept
}

// clip cuts text after limit bytes, or at the end of the character that lies there.
func clip(text string, limit int) string {
	end := min(max(limit, 0), len(text))
	for end < len(text) && !utf8.RuneStart(text[end]) {
		end++
	}
	return text[:end]
}
