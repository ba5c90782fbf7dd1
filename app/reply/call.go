package reply

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/chatkeep/chatkeep/app/agent"
	"github.com/chatkeep/chatkeep/app/model"
)

const (
	// maxReplyBytes ends a reply whose model never does.
	maxReplyBytes = 4 << 20
	finishLength  = "length"
)

var errReplyTooLong = errors.New("the reply has reached its size limit")

// call asks the model once, and adds what is new in its answer to the reply.
func (t *task) call(conversation *conversation) error {
	ctx, cancel := context.WithCancelCause(t.ctx)
	defer cancel(nil)

	client, soFar := conversation.client, t.log.Written()
	if client.IsStructured() {
		soFar.Text = ""
	}
	textSeam := newSeam(soFar.Text, client.Continuation == agent.ContinuePrefill)
	reasoningSeam := newSeam(soFar.Reasoning, false)
	out := &replyWriter{task: t, holdText: client.IsStructured(), size: soFar.Size(), resuming: soFar.Text != ""}

	t.attempts++
	result, err := client.Stream(ctx, conversation.request(soFar.Text), func(d model.Delta) {
		reasoning := reasoningSeam.push(d.Reasoning)
		if d.Text != "" { // the thinking is over
			reasoning += reasoningSeam.flush()
		}
		out.write(textSeam.push(d.Text), reasoning)
		if out.full {
			cancel(errReplyTooLong)
		}
	})
	t.usage.InputTokens += result.Usage.InputTokens
	t.usage.OutputTokens += result.Usage.OutputTokens
	t.wroteText = t.wroteText || out.held.Len() > 0
	if err != nil && !out.full {
		return err // what the seams still hold was never shown, and will come again
	}

	out.write(textSeam.flush(), reasoningSeam.flush())
	t.finishReason = fmt.Sprintf("%.100s", result.FinishReason)
	if out.full {
		t.finishReason = finishLength
	}
	if !client.IsStructured() {
		return nil
	}
	t.structuredText, err = wholeReply(client.Format, out.held.String(), t.finishReason)
	return err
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
