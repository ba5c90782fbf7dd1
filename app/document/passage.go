package document

import (
	"iter"
	"strings"
	"unicode/utf8"

	"github.com/chatkeep/chatkeep/app/extract"
)

const (
	// passageBytes is some 450 tokens of English: a few paragraphs, and as much as small embedding models take.
	passageBytes = 2000
	// overlapBytes lets a sentence that lies on a cut be found whole in the next passage.
	overlapBytes = 250
	// headingBytes is the most that is repeated of a table's heading.
	headingBytes = 600
)

// breaks are the places at which a text is cut, the best first. A table's row ends in a bar.
var breaks = [][]string{
	{"\n\n", "|\n"},
	{". ", ".\n", "? ", "! ", "。", "？", "！", "। "},
	{"\n"},
	{" ", "\t", "，", "、"},
}

// passage is a piece of a page.
type passage struct {
	// Page is zero in a file that has no pages.
	Page int
	Text string
	// Overlap is the number of bytes at its start that repeat earlier text.
	Overlap int
}

// passagesOf cuts a file's text into passages. One that starts inside a table gets the table's heading.
func passagesOf(file extract.Document) iter.Seq[passage] {
	return func(yield func(passage) bool) {
		for _, page := range file.Pages {
			tables := page.Tables
			for start, p := range split(page.Text) {
				if file.Paged {
					p.Page = page.Number
				}
				for len(tables) > 0 && tables[0].End <= start {
					tables = tables[1:]
				}
				if len(tables) > 0 && tables[0].Start <= start {
					heading := clip(tables[0].Heading, headingBytes) + "\n"
					p.Text, p.Overlap = heading+p.Text, len(heading)+p.Overlap
				}
				if !yield(p) {
					return
				}
			}
		}
	}
}

// split yields overlapping passages of about equal size, each with its offset.
// Without their overlaps they add up to the text.
func split(text string) iter.Seq2[int, passage] {
	return func(yield func(int, passage) bool) {
		start, overlap := 0, 0
		for len(text) > passageBytes {
			const step = passageBytes - overlapBytes
			pieces := (len(text) - overlapBytes + step - 1) / step
			share := (len(text)-overlapBytes)/pieces + overlapBytes
			end := lastBreak(text, share*3/4, min(share*9/8, passageBytes))
			if !yield(start, passage{Text: text[:end], Overlap: overlap}) {
				return
			}
			next := firstBreak(text, end-overlapBytes, end)
			text, start, overlap = text[next:], start+next, end-next
		}
		if text != "" {
			yield(start, passage{Text: text, Overlap: overlap})
		}
	}
}

// lastBreak returns the last of the best places to cut between two offsets.
func lastBreak(text string, from, to int) int {
	for _, marks := range breaks {
		last := 0
		for _, mark := range marks {
			if i := strings.LastIndex(text[from:to], mark); i >= 0 {
				last = max(last, from+i+len(mark))
			}
		}
		if last > 0 {
			return last
		}
	}
	return runeStart(text, to)
}

// firstBreak returns the first of the best places to cut, leaving some text before to.
func firstBreak(text string, from, to int) int {
	const shortestOverlap = overlapBytes / 4
	for _, marks := range breaks {
		first := to
		for _, mark := range marks {
			if i := strings.Index(text[from:to-shortestOverlap], mark); i >= 0 {
				first = min(first, from+i+len(mark))
			}
		}
		if first < to {
			return first
		}
	}
	return runeStart(text, from)
}

// runeStart moves an offset back to the start of the character that it lies in.
func runeStart(text string, offset int) int {
	for back := 0; back < utf8.UTFMax && back <= offset; back++ {
		if utf8.RuneStart(text[offset-back]) {
			return offset - back
		}
	}
	return offset
}

// clip cuts a text to at most limit bytes.
func clip(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	return text[:runeStart(text, limit)]
}
