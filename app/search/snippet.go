package search

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// A snippet's size, and how much of it comes before the first match, in characters.
const (
	snippetLength = 150
	snippetLead   = 40
)

// Range is a start and an end, in Unicode code points.
type Range [2]int

// Snippet returns one line of text from around its first match, and where the
// matches are in that line. Without a match, it is the text's beginning.
func (q Query) Snippet(text string) (string, []Range) {
	matches := q.locate(text)
	start := 0
	if len(matches) > 0 {
		start = leadIn(text, matches[0].start)
	}

	var line []rune
	if start > 0 {
		line = append(line, '…')
	}
	highlights := []Range{}
	for i, r := range text[start:] {
		if len(line) >= snippetLength {
			return string(line) + "…", highlights
		}
		if unicode.IsSpace(r) || unicode.IsControl(r) {
			r = ' '
			if len(line) == 0 || line[len(line)-1] == ' ' {
				continue
			}
		}
		for len(matches) > 0 && matches[0].end <= start+i {
			matches = matches[1:]
		}
		if len(matches) > 0 && matches[0].start <= start+i {
			if n := len(highlights); n == 0 || highlights[n-1][1] < len(line) {
				highlights = append(highlights, Range{len(line), len(line)})
			}
			highlights[len(highlights)-1][1]++
		}
		line = append(line, r)
	}
	return strings.TrimSuffix(string(line), " "), highlights
}

type span struct{ start, end int }

// locate returns the first match and those that could share a snippet with it,
// in order and apart.
func (q Query) locate(text string) (matches []span) {
	var words []token
	for t := range tokens(text) {
		if len(matches) > 0 && t.start > matches[0].end+snippetLength*utf8.UTFMax {
			break
		}
		seen := []token{t}
		if t.kind != mark {
			if len(words) == 2*maxQueryLength {
				words = append(words[:0], words[maxQueryLength:]...)
			}
			words = append(words, t)
			seen = words
		}
		for _, p := range q.phrases {
			if !p.ends(seen) {
				continue
			}
			match := span{seen[len(seen)-len(p.terms)].start, t.end}
			for n := len(matches); n > 0 && matches[n-1].end > match.start; n-- {
				match.start = min(match.start, matches[n-1].start)
				matches = matches[:n-1]
			}
			matches = append(matches, match)
		}
	}
	return matches
}

// leadIn returns where to begin so that a match has some context: at a word, if there is one.
func leadIn(text string, match int) int {
	start := match
	for range snippetLead {
		_, size := utf8.DecodeLastRuneInString(text[:start])
		start -= size
	}
	if start == 0 {
		return 0
	}
	return start + strings.IndexAny(text[start:match], " \n") + 1
}
