package reply

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/chatkeep/chatkeep/app/lazy"
)

const (
	// minOverlap is the shortest repetition, in bytes, that is taken for one.
	// Anything shorter may well be chance, as in "that that".
	minOverlap = 16
	// maxLeadingSpace bounds the white space that is held back to see what follows it.
	maxLeadingSpace = 1 << 10
	// minLoneWord is the length of a word that is seldom said twice with nothing between, unlike "ha" or "cous".
	minLoneWord = 5
)

// openingWords are at least three words of prose, the first with a capital.
var openingWords = lazy.Regexp(`^\p{Lu}\S* \pL\S* \pL`)

var capitalizedWord = lazy.Regexp(`^\p{Lu}\p{Ll}{2,}$`)

// seam joins a model's new output to the text that was already shown. Asked to go
// on, models often repeat their last words or start over. A seam holds output
// back for as long as it might be such a repetition, and drops it if it is.
//
// After a prefill, a model either goes on from the very next byte, or gives the saved
// text again from its first: it starts over, or its server echoes. Anything else is new.
type seam struct {
	saved   string
	prefill bool
	// indent is the white space that the saved text began with.
	indent string
	held   strings.Builder
	// at is the first offset in saved from which the held output could be a repetition.
	at int
	// retold counts the bytes for which the output followed saved from its very
	// beginning before it took another course.
	retold int
	// retelling says that the output does that, or begins as a reply would.
	retelling bool
	// sharesSentence says that such a beginning has gone on with a sentence from saved.
	sharesSentence bool
	joined         bool
}

func newSeam(saved string, prefill bool) *seam {
	words := trimLeft(saved)
	return &seam{
		saved: words, indent: saved[:len(saved)-len(words)], prefill: prefill,
		joined: words == "" || prefill && mayComeTwice(words),
	}
}

// push takes the next piece of output and returns what is now known to be new.
func (s *seam) push(piece string) string {
	if s.joined || piece == "" {
		return piece
	}
	s.held.WriteString(piece)
	output := trimLeft(s.held.String())
	indent := s.held.String()[:s.held.Len()-len(output)]
	if len(indent) > maxLeadingSpace || s.prefill && !strings.HasPrefix(s.indent, indent) {
		return s.join(s.held.String())
	}

	for ; s.retold == 0 && s.at < len(s.saved); s.at++ {
		tail := s.saved[s.at:]
		common := commonPrefix(tail, output)
		switch {
		case common == len(tail):
			return s.join(s.afterOverlap(tail))
		case common == len(output):
			return ""
		case s.at == 0 && common >= minOverlap && !repeatsItsOpening(s.saved) && !s.mayGoOnWith(output[:common]):
			s.retold = common
		case s.prefill:
			return s.join(s.held.String())
		}
	}
	mayStartAnew := !s.prefill && indent == "" && s.endsInLine()
	switch {
	case s.retold > 0, mayStartAnew && newStart().MatchString(output):
		s.retelling = true
		return s.pushRetelling(output)
	case mayStartAnew && partOfNewStart().MatchString(output):
		return ""
	default:
		return s.join(s.held.String())
	}
}

// flush returns what is new in the held output, now that no more will come.
func (s *seam) flush() string {
	if s.joined {
		return ""
	}
	output := trimLeft(s.held.String())
	switch {
	case s.retelling:
		return s.endRetelling(output)
	case s.at == 0 && len(output) >= minOverlap && !isPeriodic(s.saved) && !s.mayGoOnWith(output):
		return s.join("") // it started over, and stopped short
	case !s.prefill && s.endsInLine() && newStart().MatchString(s.held.String()):
		return s.endRetelling(output)
	default:
		return s.join(s.held.String())
	}
}

// afterOverlap returns the held output, which begins with tail, the end of saved,
// without that beginning if it is a repetition rather than a pattern going on.
func (s *seam) afterOverlap(tail string) string {
	startedOver := s.at == 0
	isRepetition := startedOver || len(tail) >= minOverlap || s.wouldDoubleAName(tail)
	if isRepetition && !isPeriodic(tail) && !strings.HasSuffix(s.saved[:s.at], tail) {
		return trimLeft(s.held.String())[len(tail):]
	}
	return s.held.String()
}

// wouldDoubleAName reports whether the held output begins with the last word once more, as "Bella, who"
// after "named Bella". With a space between, it may be meant.
func (s *seam) wouldDoubleAName(tail string) bool {
	before, _ := utf8.DecodeLastRuneInString(s.saved[:s.at])
	return !unicode.IsLetter(before) && capitalizedWord().MatchString(tail) && strings.HasPrefix(s.held.String(), tail)
}

func (s *seam) join(fresh string) string {
	s.joined = true
	return fresh
}

// mayGoOnWith reports whether a true continuation can begin with the saved text's own opening, as the
// next verse, row or link can. Only a sentence's first words cannot follow a word with nothing between.
func (s *seam) mayGoOnWith(opening string) bool {
	last, _ := utf8.DecodeLastRuneInString(s.saved)
	isNewStart := unicode.IsLower(last) && openingWords().MatchString(opening)
	return s.prefill && !isNewStart
}

// mayComeTwice reports whether a true continuation could well begin with all of text once more,
// as "10" does after "1". That is so for a few digits, marks or letters, and not for opening words.
func mayComeTwice(text string) bool {
	if !strings.ContainsFunc(text, unicode.IsLetter) {
		return len(text) < minOverlap
	}
	isPattern := strings.Contains((text + text)[1:2*len(text)-1], text)
	if len(text) >= minOverlap || len(strings.Fields(text)) > 1 {
		return isPattern
	}
	letters := []rune(text)
	isCapitalized := len(letters) > 2 && unicode.IsUpper(letters[0]) && unicode.IsLower(letters[1])
	isWholeWord := unicode.IsSpace(letters[len(letters)-1]) // as the first of "Bora Bora"
	return isPattern || isWholeWord || !isCapitalized && len(letters) < minLoneWord
}

// repeatsItsOpening reports whether text comes back to its first words, as the rows
// of a table do. Hearing them once more is then no sign of a new start.
func repeatsItsOpening(text string) bool { return strings.Contains(text[1:], text[:minOverlap]) }

// isPeriodic reports whether text is one pattern over and over, like a table's rule.
// Most short texts do not get the chance to show that they are not.
func isPeriodic(text string) bool {
	if len(text) < minOverlap {
		return false
	}
	period := strings.Index(text[1:], text[:(len(text)+1)/2]) + 1
	return period > 0 && strings.HasPrefix(text, text[period:])
}

func commonPrefix(a, b string) int {
	n := min(len(a), len(b))
	if a[:n] == b[:n] {
		return n
	}
	for i := range n {
		if a[i] != b[i] {
			return i
		}
	}
	return n
}

func trimLeft(text string) string { return strings.TrimLeftFunc(text, unicode.IsSpace) }
