package extract

import (
	"bytes"
	"strings"

	"github.com/chatkeep/chatkeep/app/plaintext"
)

// decode returns a text file as valid UTF-8, whose lines end in \n, and its encoding if that had to be assumed.
func decode(content []byte) (text, assumed string) {
	text, assumed = plaintext.Decode(bytes.TrimSuffix(content, []byte{0x1A})) // DOS's end of file
	text = strings.ToValidUTF8(text, "\uFFFD")
	text = strings.ReplaceAll(text, "\x00", "")
	text = strings.ReplaceAll(text, "\r\n", "\n")
	return strings.ReplaceAll(text, "\r", "\n"), assumed
}

// readText keeps text and Markdown as they are.
func readText(content []byte) Document {
	text, assumed := decode(content)
	return Document{Pages: []Page{{Text: text, Tables: markdownTables(text)}}, AssumedEncoding: assumed}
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
