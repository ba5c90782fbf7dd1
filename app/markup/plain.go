package markup

import (
	"strings"

	"github.com/yuin/goldmark/util"
)

// Plain returns Markdown that reads as the plain text does, line for line.
func Plain(text string) string {
	text = strings.Trim(lineEnds.Replace(text), "\n")
	// Only a code block keeps indentation.
	if strings.IndexAny(text, " \t") == 0 || strings.Contains(text, "\n ") || strings.Contains(text, "\n\t") {
		return Fenced(text)
	}
	var out strings.Builder
	afterText := false
	for line := range strings.SplitSeq(text, "\n") {
		if afterText && line != "" {
			out.WriteString("  ") // a line break, where viewers would join the lines
		}
		if out.Len() > 0 {
			out.WriteByte('\n')
		}
		writePlainLine(&out, line)
		afterText = line != ""
	}
	return out.String()
}

// PlainLine returns one line of Markdown that reads as the plain text does.
func PlainLine(text string) string {
	var out strings.Builder
	writePlainLine(&out, strings.Join(strings.Fields(text), " "))
	return out.String()
}

func writePlainLine(out *strings.Builder, line string) {
	lessThan := escapedLessThan(line)
	digits := len(line) - len(strings.TrimLeft(line, "0123456789"))
	for i := range len(line) {
		if line[i] == '<' {
			out.WriteString(lessThan)
			continue
		}
		if isSyntax(line, i, digits) {
			out.WriteByte('\\')
		}
		out.WriteByte(line[i])
	}
}

// isSyntax reports whether a viewer could take line[i] for a mark. The line begins with that many digits.
// Characters that mean nothing where they stand are left alone, so that the file is readable as it is.
func isSyntax(line string, i, digits int) bool {
	afterWord := i > 0 && util.IsAlphaNumeric(line[i-1])
	beforeWord := i+1 < len(line) && util.IsAlphaNumeric(line[i+1])
	switch line[i] {
	case '\\', '`', '*', '[', ']', '~', '|', '$':
		return true
	case '_':
		return !afterWord || !beforeWord
	case '#':
		return i == 0 || line[i-1] == ' ' && !beforeWord
	case '&':
		const longestEntity = 40
		return strings.Contains(line[i:min(i+longestEntity, len(line))], ";")
	case '>', '-', '+', '=', ':':
		return i == 0
	case '.', ')':
		return i > 0 && i == digits && !beforeWord
	default:
		return false
	}
}

// escapedLessThan avoids the backslash near a bare address, which some viewers take for the address's end.
func escapedLessThan(text string) string {
	if strings.Contains(text, "://") || strings.Contains(text, "www.") {
		return "&lt;"
	}
	return `\<`
}

// Fenced puts text in a code block that nothing in it can close.
func Fenced(text string) string {
	longest, run := 2, 0
	for i := range len(text) {
		run++
		if text[i] != '`' {
			run = 0
		}
		longest = max(longest, run)
	}
	fence := strings.Repeat("`", longest+1)
	return fence + "\n" + text + "\n" + fence
}
