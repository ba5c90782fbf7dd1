package chat

import (
	"regexp"
	"strings"
	"unicode"

	"github.com/tidwall/gjson"
)

const (
	previewLength = 200
	titleLength   = 60
)

// terminalCode matches what a terminal takes for colours, cursor moves and links.
var terminalCode = regexp.MustCompile(`\x1b(\[[0-?]*[ -/]*[@-~]|\][^\a\x1b]*\a?|[ -/]*[0-~])`)

// Excerpt is the start of a message's text, or its first file's name, on one line of at most limit characters.
func (m *Message) Excerpt(limit int) string { return excerpt(m.displayText(), limit) }

// displayText is a message's text or, failing that, the name of its first file.
func (m *Message) displayText() string {
	text := m.Content()
	if strings.Contains(text, "\x1b") {
		text = terminalCode.ReplaceAllString(text, "")
	}
	text = strings.TrimSpace(text)
	if text != "" {
		return text
	}
	if len(m.Files()) > 0 {
		return m.FileTitle(0)
	}
	return gjson.Get(m.Data(), "attachments.0.name").String()
}

// excerpt puts text on one line of at most limit characters, and marks a cut.
func excerpt(text string, limit int) string {
	line := oneLine(text, limit+1)
	if len(line) > limit {
		return strings.TrimSpace(string(line[:limit-1])) + "…"
	}
	return string(line)
}

// oneLine returns up to limit characters of text, with one space between words.
func oneLine(text string, limit int) (line []rune) {
	isGap := func(r rune) bool { return unicode.IsSpace(r) || unicode.IsControl(r) }
	for word := range strings.FieldsFuncSeq(text, isGap) {
		if len(line) > 0 {
			line = append(line, ' ')
		}
		for _, r := range word {
			line = append(line, r)
			if len(line) >= limit {
				return line[:limit]
			}
		}
	}
	return line
}
