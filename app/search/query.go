package search

import (
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

const maxQueryLength = 300

// ErrTooLong is the one fault that a query can have.
var ErrTooLong = fmt.Errorf("a search can be at most %d characters long", maxQueryLength)

// Query is what a text must contain: all of its phrases.
type Query struct{ phrases []phrase }

// phrase is terms in a row. With prefix, the last need only begin a term.
type phrase struct {
	terms  []string
	prefix bool
}

// Parse reads what someone typed. Quotes make a phrase, and a star after a word a
// prefix. The last word is a prefix anyway, since it may not be typed out yet.
// Nothing else is syntax.
func Parse(input string) (Query, error) {
	if utf8.RuneCountInString(input) > maxQueryLength {
		return Query{}, ErrTooLong
	}
	var q Query
	var marks []phrase
	quoted, joins, previousEnd := false, false, 0
	for t := range tokens(input) {
		if !quoted && strings.ContainsFunc(input[previousEnd:t.start], unicode.IsSpace) {
			joins = false
		}
		previousEnd = t.end
		if t.kind == mark {
			marks = append(marks, phrase{terms: []string{t.term}})
			if t.term == "＂" {
				quoted = !quoted
				joins = false
			}
			continue
		}
		if !joins {
			q.phrases = append(q.phrases, phrase{})
		}
		p := &q.phrases[len(q.phrases)-1]
		p.terms = append(p.terms, t.term)
		rest := input[t.end:]
		p.prefix = t.kind == word && (rest == "" || rest[0] == '*')
		joins = !p.prefix
	}
	if q.Empty() { // punctuation counts only when there is nothing else
		q.phrases = marks
	}
	return q, nil
}

// Empty reports whether there is nothing to look for.
func (q Query) Empty() bool { return len(q.phrases) == 0 }

// ends reports whether the phrase is the last of these tokens.
func (p phrase) ends(seen []token) bool {
	last := len(p.terms) - 1
	if len(seen) <= last {
		return false
	}
	seen = seen[len(seen)-len(p.terms):]
	lastTerm := seen[last].term
	lastMatches := lastTerm == p.terms[last] || (p.prefix && strings.HasPrefix(lastTerm, p.terms[last]))
	hasTerm := func(t token, term string) bool { return t.term == term }
	return lastMatches && slices.EqualFunc(seen[:last], p.terms[:last], hasTerm)
}
