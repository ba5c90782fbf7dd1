package export

import (
	"bufio"
	"encoding/csv"
	"strconv"
	"strings"
	"time"
	"unicode"
	"unicode/utf16"
)

// cellLength is how many UTF-16 units Excel takes in a cell, less room for the apostrophes of guardFormulas.
const cellLength = 32_000

func (c *Chat) writeCSV(w *bufio.Writer) error {
	w.WriteString("\ufeff") // without it, Excel reads the system's legacy encoding
	table := csv.NewWriter(w)
	table.UseCRLF = true
	table.Write([]string{
		"id", "sentAt", "role", "content", "part", "model", "status", "files", "feedback", "sources", "ending",
	})

	err := c.eachMessage(c.branch, w, func(m *Message) error {
		var files, feedback []string
		for _, file := range m.Files {
			files = append(files, file.Name)
		}
		for _, f := range m.Feedback {
			feedback = append(feedback, f.String())
		}
		contents := cells(m.text())
		names := cells(strings.Join(append(files, m.namedFiles...), "\n"))
		ratings := cells(strings.Join(feedback, "\n"))
		sources, ending := cells(sourceLines(m.Sources)), cells(m.ending())
		for part := range max(len(contents), len(names), len(ratings), len(sources), len(ending)) {
			table.Write([]string{
				m.ID, m.SentAt.Format(time.DateTime), m.Role, nth(contents, part), strconv.Itoa(part + 1),
				guardFormulas(m.Model), m.Status, nth(names, part), nth(ratings, part),
				nth(sources, part), nth(ending, part),
			})
		}
		return nil
	})
	table.Flush()
	return err
}

// cells cuts text into pieces that each fit a cell, and run no formula. There is always one.
func cells(text string) (pieces []string) {
	// The apostrophes take room, so they go in before the cuts. Each piece is then guarded again,
	// since a cut can put a formula sign first in a cell.
	text = guardFormulas(text)
	start, length := 0, 0
	for i, r := range text {
		if length >= cellLength {
			pieces = append(pieces, guardFormulas(text[start:i]))
			start, length = i, 0
		}
		length += utf16.RuneLen(r)
		if r == '\n' { // written as CRLF
			length++
		}
	}
	return append(pieces, guardFormulas(text[start:]))
}

func nth(pieces []string, n int) string {
	if n < len(pieces) {
		return pieces[n]
	}
	return ""
}

const (
	// Some spreadsheets take the full-width signs for the plain ones.
	formulaSigns = "=+-@＝＋－＠"
	// cellBreaks begin a new cell where Excel splits at semicolons or tabs. It then
	// misses the quotes around our cells, so that their line breaks begin new rows.
	cellBreaks = ";\t\r\n\v\f\u0085\u2028\u2029"
)

// guardFormulas puts an apostrophe before each formula sign that could come first in a cell.
func guardFormulas(text string) string {
	var guarded strings.Builder
	visible := strings.TrimLeftFunc(text, isInvisible)
	if strings.IndexAny(visible, formulaSigns) == 0 || strings.IndexAny(text, "\t\r") == 0 {
		guarded.WriteByte('\'')
	}
	afterBreak := false
	for _, r := range text {
		if afterBreak && strings.ContainsRune(formulaSigns, r) {
			guarded.WriteByte('\'')
		}
		guarded.WriteRune(r)
		// Quotes at the start of a cell are dropped.
		afterBreak = strings.ContainsRune(cellBreaks, r) || afterBreak && (isInvisible(r) || r == '"')
	}
	return guarded.String()
}

// isInvisible reports whether some spreadsheets skip the character at the start of a cell.
func isInvisible(r rune) bool { return unicode.IsSpace(r) || !unicode.IsGraphic(r) }
