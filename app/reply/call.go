package reply

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/pocketbase/pocketbase/core"

	"github.com/chatkeep/chatkeep/app/agent"
	"github.com/chatkeep/chatkeep/app/chat"
	"github.com/chatkeep/chatkeep/app/journal"
	"github.com/chatkeep/chatkeep/app/model"
	"github.com/chatkeep/chatkeep/app/usage"
)

// maxReplyBytes ends a reply whose model never does.
const maxReplyBytes = 4 << 20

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

	// savedText and savedReasoning are what a rejoined call has yet to repeat of the journal.
	savedText, savedReasoning string
	// differs says that it has brought something else, so nothing more of it is taken.
	differs bool
}

func (w *replyWriter) isBehind() bool { return w.savedText != "" || w.savedReasoning != "" }

// skipSaved returns the part of a piece that lies beyond saved, and moves saved past the rest.
func (w *replyWriter) skipSaved(piece string, saved *string) string {
	n := min(len(piece), len(*saved))
	if w.differs = w.differs || piece[:n] != (*saved)[:n]; w.differs {
		return ""
	}
	*saved = (*saved)[n:]
	return piece[n:]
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
	if text != "" && w.savedText != "" { // the journal has the seam too
		w.resuming = false
	}
	reasoning = w.skipSaved(reasoning, &w.savedReasoning)
	text = w.skipSaved(text, &w.savedText)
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
