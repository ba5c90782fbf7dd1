package reply

import (
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/chatkeep/chatkeep/app/lazy"
)

// Told to go on, a small model seldom does. It begins again in nearly the same words, or says something else.

const (
	// endingLength is how much of the saved text's end is looked for in a retelling.
	endingLength = 32
	// maxNewStart is how much of a new start is held back to see whether it retells the saved text.
	maxNewStart = 400
)

var (
	sentenceEnd      = lazy.Regexp(`\n|[.!?]\s|[。！？]`)
	betweenSentences = lazy.Regexp(`(` + sentenceEnd().String() + `)$`)
	lastWords        = lazy.Regexp(strings.Repeat(`[^\pL\pN]+([\pL\pN]+)`, 4) + `$`)
	// newStart is how a reply begins, and not the rest of a line: with a sentence, or a block of code.
	newStart = lazy.Regexp("^([\"“]?\\p{Lu}\\S* \\S+ \\pL|```\\pL)")
	// partOfNewStart may yet become one.
	partOfNewStart = lazy.Regexp("^([\"“]|[\"“]?\\p{Lu}\\S{0,30}( \\S{0,30} ?)?|`{1,3})$")
)

// endsInLine reports whether what follows the saved text would touch its last word or mark.
func (s *seam) endsInLine() bool {
	last, _ := utf8.DecodeLastRuneInString(s.saved)
	return unicode.IsLower(last) || unicode.IsDigit(last) || strings.ContainsRune(".,:;!?", last)
}

// pushRetelling waits for a retelling to reach the point where the saved text ends.
func (s *seam) pushRetelling(output string) string {
	ending := s.saved[max(0, len(s.saved)-endingLength):]
	if _, rest, found := strings.Cut(output, ending); found && (s.retold > 0 || len(ending) >= minOverlap) {
		return s.join(rest)
	}
	// The search for known sentences is long, so it is made once and not for every token.
	if !s.sharesSentence && s.retold == 0 && len(output) > maxNewStart {
		s.sharesSentence = afterKnownSentences(s.saved, output) > 0
		if !s.sharesSentence {
			return s.endRetelling(output)
		}
	}
	if (s.retold > 0 || s.sharesSentence) && len(output) > 2*len(s.saved) {
		return s.endRetelling(output)
	}
	return ""
}

// endRetelling keeps what a retelling says after the last sentence that it shares with the saved text.
func (s *seam) endRetelling(output string) string {
	if ending := s.saved[max(0, len(s.saved)-minOverlap):]; len(ending) == minOverlap {
		if _, rest, found := strings.Cut(output, ending); found {
			return s.join(rest)
		}
	}
	if end := afterLastWords(s.saved, output); end > 0 {
		return s.join(output[end:])
	}
	from := afterKnownSentences(s.saved, output)
	if s.retold > 0 {
		from = max(from, lastSentenceStart(output[:s.retold+1]))
	}
	fresh := trimLeft(output[from:])
	switch {
	case fresh == "" || betweenSentences().MatchString(s.saved):
		return s.join(fresh)
	case s.retold == 0 && from == 0 && !strings.HasPrefix(fresh, "```"):
		return s.join(" " + fresh) // it may well go on with a name, and have lost only its space
	default:
		return s.join("\n\n" + fresh)
	}
}

// afterLastWords is the offset in output after the saved text's last words, in any case and with any marks
// between them, or zero. The saved text must end in a word.
func afterLastWords(saved, output string) int {
	last := lastWords().FindStringSubmatch(saved[max(0, len(saved)-maxNewStart):])
	if last == nil {
		return 0
	}
	found := regexp.MustCompile(`(?i)` + strings.Join(last[1:], `[^\pL\pN]+`)).FindStringIndex(output)
	if found == nil {
		return 0
	}
	return found[1]
}

// afterKnownSentences is the offset in output after the last of its sentences or lines that saved has too.
func afterKnownSentences(saved, output string) (offset int) {
	start := 0
	for _, end := range append(sentenceEnd().FindAllStringIndex(output, -1), []int{len(output), len(output)}) {
		sentence := strings.TrimSpace(output[start:end[1]])
		if len(sentence) >= minOverlap && strings.Contains(saved, sentence) {
			offset = end[1]
		}
		start = end[1]
	}
	return offset
}

func lastSentenceStart(text string) int {
	ends := sentenceEnd().FindAllStringIndex(text, -1)
	if len(ends) == 0 {
		return 0
	}
	return ends[len(ends)-1][1]
}
