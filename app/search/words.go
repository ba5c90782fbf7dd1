package search

import "iter"

// Word is a word of a text, for an index that ranks by words and so has no use for punctuation.
type Word struct {
	// Term is the same whatever the word's case, accents or width.
	Term string
	// Start and End enclose the word in the text.
	Start, End int
	// Single marks a symbol, or one character of a script that has no spaces.
	Single bool
}

// Words cuts a text as the index of chats does.
func Words(text string) iter.Seq[Word] {
	return func(yield func(Word) bool) {
		for t := range tokens(text) {
			if t.kind == mark {
				continue
			}
			if !yield(Word{t.term, t.start, t.end, t.kind == single}) {
				return
			}
		}
	}
}
