package extract

import (
	"fmt"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"
)

// writer lays out one page's text in the same way for every format.
type writer struct {
	text   strings.Builder
	tables []Table
	inList bool
}

func (w *writer) page() Page { return Page{Text: w.text.String(), Tables: w.tables} }

func (w *writer) document() Document { return Document{Pages: []Page{w.page()}} }

func (w *writer) write(separator, text string) {
	if w.text.Len() > 0 {
		w.text.WriteString(separator)
	}
	w.text.WriteString(text)
	w.inList = false
}

func (w *writer) paragraph(text string) {
	text = strings.TrimSpace(clean(text))
	if text != "" {
		w.write("\n\n", text)
	}
}

func (w *writer) paragraphs(texts []string) {
	for _, text := range texts {
		w.paragraph(text)
	}
}

func (w *writer) heading(level int, text string) {
	text = oneLine(clean(text))
	if text != "" {
		w.write("\n\n", strings.Repeat("#", clamp(level, 1, 6))+" "+text)
	}
}

// item writes an item of a list. Depth counts from 0.
func (w *writer) item(depth int, marker, text string) {
	text = strings.TrimSpace(clean(text))
	if text == "" {
		return
	}
	separator := "\n\n"
	if w.inList {
		separator = "\n"
	}
	w.write(separator, strings.Repeat("  ", clamp(depth, 0, 8))+clean(marker)+" "+text)
	w.inList = true
}

// written returns the text that a function writes, for the parts of a page that hold blocks of their own.
func written(write func(*writer)) string {
	var w writer
	write(&w)
	return w.text.String()
}

// notes holds the footnotes, comments and text boxes of the current block. They follow that block
// instead of ending the file, so that they get into the same passage.
type notes struct {
	count   int
	pending []string
}

// footnote keeps a note, and returns the mark for its place. Unlike [1], it is not taken for a citation.
func (n *notes) footnote(text string) string {
	n.count++
	mark := fmt.Sprintf("[^%d]", n.count)
	n.aside(mark + ": " + text)
	return mark
}

func (n *notes) comment(author, text string) { n.aside(commentText(author, text)) }

func (n *notes) aside(text string) { n.pending = append(n.pending, text) }

func (n *notes) flush(w *writer) {
	w.paragraphs(n.pending)
	n.pending = nil
}

func commentText(author, text string) string {
	switch {
	case strings.TrimSpace(text) == "":
		return ""
	case author == "":
		return "Comment: " + text
	}
	return "Comment by " + author + ": " + text
}

// clean drops what a reader does not see, and spells each letter in the way that a search would.
func clean(text string) string {
	text = strings.Map(func(r rune) rune {
		switch {
		case r >= ' ' && r <= '~', r == '\n', r == '\t':
			return r
		case r == '\v', r == '\f', r == '\u2028', r == '\u2029':
			return '\n'
		case r == '\u00A0', r == '\u202F':
			return ' '
		case r == '\u2011':
			return '-'
		case r == '\u00AD', r == '\u200B', r == '\uFEFF', unicode.In(r, unicode.Cc, unicode.Bidi_Control):
			return -1
		}
		return r
	}, text)
	if strings.Contains(text, strikeStart) {
		text = strikeMarks.Replace(text)
	}
	return norm.NFC.String(text)
}

func oneLine(text string) string { return strings.Join(strings.Fields(text), " ") }

func clamp(n, low, high int) int { return min(max(n, low), high) }
