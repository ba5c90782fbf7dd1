package extract

import (
	"bytes"
	"encoding/csv"
	"errors"
	"io"
	"regexp"
	"strings"
	"unicode/utf8"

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

func readCSV(content []byte) (Document, error) {
	text, separator := findSeparator(decode(content))
	records := newCSVReader(text, separator)
	var out writer
	table := tableWriter{out: &out}
	var end int64
	for {
		record, err := records.Read()
		if errors.Is(err, io.EOF) {
			table.close()
			return out.document(), nil
		}
		if err != nil {
			return Document{}, err
		}
		if text[end] == '\n' {
			table.row(nil) // the csv package passes over empty lines
		}
		table.row(record)
		end = records.InputOffset()
		if out.text.Len() > MaxTextSize {
			return Document{}, errTextSize
		}
	}
}

func newCSVReader(text string, separator rune) *csv.Reader {
	records := csv.NewReader(strings.NewReader(text))
	records.Comma = separator
	records.FieldsPerRecord = -1
	records.LazyQuotes = true
	records.TrimLeadingSpace = separator != '\t' && separator != ' '
	records.ReuseRecord = true
	return records
}

// findSeparator follows Excel's "sep=" line and takes it off. Without one, it chooses the separator
// that gives the most rows the same number of cells. The comma comes last, since numbers hold it too.
func findSeparator(text string) (rest string, separator rune) {
	stated := regexp.MustCompile(`^(?i)"?sep=([^"\n\x{FFFD}])"?[,;\t ]*\n`).FindStringSubmatch(text)
	if stated != nil {
		separator, _ = utf8.DecodeRuneInString(stated[1])
		return text[len(stated[0]):], separator
	}
	sample := text[:min(len(text), 256<<10)]
	separator = ','
	best := 0
	for _, candidate := range "\t;|," {
		if count := evenRows(sample, candidate); count > best {
			separator, best = candidate, count
		}
	}
	return text, separator
}

// evenRows scores a separator: a point for each row that it splits, and one more for each of the usual width.
func evenRows(sample string, separator rune) int {
	records := newCSVReader(sample, separator)
	rowsByWidth := map[int]int{}
	split, even := 0, 0
	for {
		record, err := records.Read()
		if err != nil {
			return split + even
		}
		if len(record) > 1 {
			split++
			rowsByWidth[len(record)]++
			even = max(even, rowsByWidth[len(record)])
		}
	}
}
