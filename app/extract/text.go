package extract

import (
	"bytes"
	"io"
	"strings"

	"github.com/chatkeep/chatkeep/app/plaintext"
)

// decode returns a text file as valid UTF-8, whose lines end in \n.
func decode(content []byte) string {
	text, _ := plaintext.Decode(bytes.TrimSuffix(content, []byte{0x1A})) // DOS's end of file
	text = strings.ToValidUTF8(text, "\uFFFD")
	text = strings.ReplaceAll(text, "\x00", "")
	text = strings.ReplaceAll(text, "\r\n", "\n")
	return strings.ReplaceAll(text, "\r", "\n")
}

func (s source) assumedEncoding() string {
	isUndeclaredPage := s.format == formatHTML && !plaintext.DeclaresOtherEncoding(s.content)
	if s.format != formatText && s.format != formatCSV && !isUndeclaredPage {
		return ""
	}
	text := plaintext.NewReader(bytes.NewReader(s.content))
	_, _ = io.Copy(io.Discard, text) // neither memory nor these decoders can fail
	return text.Assumed()
}

// readText keeps text and Markdown as they are.
func readText(content []byte) Document {
	text := decode(content)
	return Document{Pages: []Page{{Text: text, Tables: markdownTables(text)}}}
}

func markdownTables(text string) []Table {
	var tables []Table
	var previous string
	inTable, end := false, 0
	for line := range strings.Lines(text) {
		end += len(line)
		inTable = inTable && strings.Contains(line, "|")
		switch {
		case inTable:
			tables[len(tables)-1].End = end
		case isTableRule(line) && strings.Contains(previous, "|") && len(previous) <= maxHeading:
			inTable = true
			tables = append(tables, Table{Heading: strings.TrimSuffix(previous+line, "\n"), Start: end, End: end})
		}
		previous = line
	}
	return tables
}

func isTableRule(line string) bool {
	return strings.Trim(line, "|-: \t\n") == "" && strings.Contains(line, "|") && strings.Contains(line, "-")
}
