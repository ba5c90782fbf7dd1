package markup

import (
	"bytes"

	"github.com/yuin/goldmark/util"

	"github.com/chatkeep/chatkeep/app/lazy"
)

// Where a formula begins and ends. ui/src/markdown/formula.ts has the same rules.

var (
	// closers maps the marks that open a formula to those that end it.
	closers = map[string]string{`$`: `$`, `$$`: `$$`, `\[`: `\]`, `\(`: `\)`}

	// attached matches a formula that may touch a word or a number, as in H$_2$O.
	attached       = lazy.Regexp(`^([\\^]|_[\d{])`)
	commandOrGroup = lazy.Regexp(`\\[a-zA-Z]+|\{[^{}]*\}`)
	twoWords       = lazy.Regexp(`\pL{3} +\pL{3}`)
	lowerCaseWord  = lazy.Regexp(`\p{Ll}{2}`)
	letterOrDigit  = lazy.Regexp(`[\pL\d]`)
)

// formulaLength is zero unless a formula begins at text[start].
func formulaLength(text []byte, start int) int {
	rest := text[start:]
	opener := string(rest[:min(2, len(rest))])
	if closers[opener] == "" {
		opener = "$"
	}
	if !hasPrefix(rest, opener) {
		return 0
	}
	end := closerIndex(rest, opener)
	if end < 0 {
		return 0
	}
	length := end + len(opener)
	if !isFormula(opener, text[:start], rest[len(opener):end], rest[length:]) {
		return 0
	}
	return length
}

// closerIndex gives up at the next opener, so that no part of a text is searched twice for one kind of mark.
func closerIndex(text []byte, opener string) int {
	closer := closers[opener]
	for i := len(opener); i < len(text); i++ {
		switch {
		case hasPrefix(text[i:], closer):
			return i
		case hasPrefix(text[i:], "`", opener), text[i] == '\n' && opener == "$":
			return -1
		case text[i] == '\\':
			i++
		}
	}
	return -1
}

func isFormula(opener string, before, tex, after []byte) bool {
	if len(bytes.TrimSpace(tex)) == 0 {
		return false
	}
	switch opener {
	case `$`:
		return isBetweenDollars(before, tex, after)
	case `$$`: // "$$ or $$$" rates prices
		return !hasPrefix(tex, "$") && !hasPrefix(after, "$")
	case `\[`: // \[1\] is an escaped citation
		return len(bytes.Trim(tex, "0123456789, ")) > 0
	default:
		return true
	}
}

// isBetweenDollars tells a formula from the text between two prices, or two shell variables.
func isBetweenDollars(before, tex, after []byte) bool {
	trimmed := bytes.TrimSpace(tex)
	isTight := len(trimmed) == len(tex)
	if endsInDigit(before) || len(after) > 0 && (util.IsAlphaNumeric(after[0]) || after[0] == '_') {
		return isTight && attached().Match(tex)
	}
	if hasPrefix(trimmed, ")", ",", ";") {
		return false
	}
	if isTight {
		return !startsWithDigit(tex) || !twoWords().Match(outsideCommands(tex))
	}

	space := []byte(" ")
	signsComeFirst := startsWithDigit(trimmed) && startsWithDigit(bytes.TrimPrefix(after, space))
	signsComeLast := endsInDigit(bytes.TrimSuffix(before, space)) && endsInDigit(trimmed)
	isUnfinished := bytes.ContainsAny(trimmed[len(trimmed)-1:], "-+/=,(")
	isLopsided := !bytes.HasPrefix(tex, space) || !bytes.HasSuffix(tex, space)
	if signsComeFirst || signsComeLast || isUnfinished || isLopsided && !bytes.ContainsAny(tex, `\^=+`) {
		return false
	}
	return !isProse(trimmed)
}

func isProse(tex []byte) bool {
	words := outsideCommands(tex)
	if !letterOrDigit().Match(tex) || twoWords().Match(words) || bytes.ContainsFunc(words, isUnspaced) {
		return true
	}
	return !bytes.ContainsAny(tex, `\^_=<>+*/|(-`) && lowerCaseWord().Match(words)
}

func outsideCommands(tex []byte) []byte { return commandOrGroup().ReplaceAll(tex, []byte("#")) }

func startsWithDigit(text []byte) bool { return len(text) > 0 && util.IsNumeric(text[0]) }
func endsInDigit(text []byte) bool     { return len(text) > 0 && util.IsNumeric(text[len(text)-1]) }
