package richtext

import (
	"math/bits"
	"slices"
	"strings"
	"unicode"
	"unicode/utf16"
	"unicode/utf8"
)

// maxMarks is how many styles and links Telegram shows in one message.
const maxMarks = 100

// Split cuts the text into parts of at most limit UTF-16 units, and drops the white
// space between them. A cut depends only on the text up to the limit, so the
// earlier parts of a growing reply stay as they are.
func (t Text) Split(limit int) (parts []Text) {
	t, plain := slices.Clone(t), t.String()
	for {
		start := len(plain) - len(strings.TrimLeftFunc(plain, unicode.IsSpace))
		if start == len(plain) {
			return parts
		}
		// The first line keeps its indentation, which matters in code.
		line := strings.LastIndexByte(plain[:start], '\n') + 1
		if start-line < limit/8 && t.slice(start, start+1)[0].Style == Pre {
			start = line
		}
		t, plain = t.drop(start), plain[start:]

		end := t.fit(limit)
		if end < len(plain) {
			end = cut(plain, end)
		}
		parts = append(parts, t.slice(0, len(strings.TrimRightFunc(plain[:end], unicode.IsSpace))))
		t, plain = t.drop(end), plain[end:]
	}
}

// fit returns how many bytes of the text one message can hold.
func (t Text) fit(limit int) (offset int) {
	marks := 0
	for _, span := range t {
		marks += bits.OnesCount8(uint8(span.Style)) + min(len(span.URL), 1)
		if marks > maxMarks {
			break
		}
		for i, r := range span.Text {
			limit -= utf16.RuneLen(r)
			if limit < 0 {
				return offset + i
			}
		}
		offset += len(span.Text)
	}
	return offset
}

// cut finds the best place to end a message in the second half of plain[:end].
func cut(plain string, end int) int {
	half := end / 2
	for _, gap := range []string{"\n\n", "\n", " "} {
		if i := strings.LastIndex(plain[half:end], gap); i > 0 && strings.TrimSpace(plain[:half+i]) != "" {
			return half + i
		}
	}
	for i := end; i > half; i-- {
		if utf8.RuneStart(plain[i]) && !isBadCut(plain[:i], plain[i:]) {
			return i
		}
	}
	return end
}

// isBadCut reports whether a cut would tear an accent or an emoji apart, or make the
// rest of an email address a mention.
func isBadCut(before, after string) bool {
	last, _ := utf8.DecodeLastRuneInString(before)
	next, _ := utf8.DecodeRuneInString(after)
	return next == '@' || last == '\u200d' || unicode.In(next, unicode.M, unicode.Cf, unicode.Sk)
}
