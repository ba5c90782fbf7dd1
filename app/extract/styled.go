package extract

import (
	"slices"
	"strings"
	"unicode"
)

// This file keeps the formatting without which a text would say something else.

// These stand around struck-out text until clean joins neighbouring runs. Unicode reserves them for such uses.
const (
	strikeStart = "\uFDD0"
	strikeEnd   = "\uFDD1"
)

var strikeMarks = strings.NewReplacer(strikeEnd+strikeStart, "", strikeStart, "~~", strikeEnd, "~~")

// textStyle is how a run of text is drawn.
type textStyle struct{ raised, struck bool }

// apply returns a run as it is to follow before. An exponent is kept apart from its number, so that
// 10³ is not read as 103, and struck-out text is marked as in Markdown.
func (s textStyle) apply(before, text string) string {
	if s.raised && startsExponent(before, text) {
		text = "^" + text
	}
	if s.struck && strings.TrimSpace(text) != "" {
		text = strikeStart + text + strikeEnd
	}
	return text
}

// notExponents has the raised endings of ordinal numbers, as in 1st.
var notExponents = []string{"", "st", "nd", "rd", "th", "e", "er", "re", "ème", "o", "a", "º", "ª"}

func startsExponent(before, text string) bool {
	const signs, lookBack = "+-−–\u2011", 16
	if slices.Contains(notExponents, strings.TrimSpace(text)) {
		return false
	}
	before = strings.TrimSuffix(before[max(0, len(before)-lookBack):], strikeEnd)
	rest := strings.TrimRightFunc(before, unicode.IsDigit)
	goesOn := strings.HasSuffix(strings.TrimRight(rest, signs), "^") // an exponent may come in several runs
	return unicode.IsDigit(lastRune(strings.TrimRight(before, ")"))) && !goesOn
}
