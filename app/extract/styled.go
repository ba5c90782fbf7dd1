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
	const signs, lookBack = "+-−", 16
	if slices.Contains(notExponents, strings.TrimSpace(text)) {
		return false
	}
	rest := strings.TrimRightFunc(before[max(0, len(before)-lookBack):], unicode.IsDigit)
	goesOn := strings.HasSuffix(strings.TrimRight(rest, signs), "^") // an exponent may come in several runs
	return unicode.IsDigit(lastRune(before)) && !goesOn
}

// formulaParts has what comes before each part of an Office equation, when it is typed on one line.
var formulaParts = map[string]string{"num": "", "den": "/", "sup": "^", "sub": "_", "rad": "√", "d": ""}

// formulaPart writes a fraction's half, a power, an index, a root or a bracket.
func formulaPart(name, text string) string {
	if text == "" {
		return ""
	}
	if name == "d" || len([]rune(text)) > 1 {
		text = "(" + text + ")"
	}
	return formulaParts[name] + text
}
