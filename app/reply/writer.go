package reply

import (
	"strings"
	"unicode/utf8"
)

// maxReplyBytes ends a reply whose model never does.
const maxReplyBytes = 4 << 20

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
