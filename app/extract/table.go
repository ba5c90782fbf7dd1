package extract

import (
	"slices"
	"strings"
	"unicode"
)

const (
	// headingSearch is how many rows are looked at to tell titles from the heading.
	headingSearch = 30
	// maxHeading is the size in bytes above which a heading is not worth repeating.
	maxHeading = 4096
	maxSpan    = 1000
)

// tableWriter writes the rows of a table or a sheet as they come, and records which are its heading.
type tableWriter struct {
	out *writer
	// first holds the rows until the heading has been chosen.
	first    [][]string
	inBody   bool
	current  Table
	previous []string
	afterGap bool
}

func (t *tableWriter) row(cells []string) {
	cells = tidyRow(cells)
	if len(cells) == 0 {
		t.afterGap = true
		return
	}
	// Sheets often hold several tables, with empty rows between them.
	if t.afterGap && startsTable(t.previous, cells) {
		t.close()
	}
	t.previous, t.afterGap = cells, false
	if t.inBody {
		t.out.write("\n", formatRow(cells))
		return
	}
	t.first = append(t.first, cells)
	if len(t.first) == headingSearch {
		t.writeFirst()
	}
}

func (t *tableWriter) close() {
	if len(t.first) > 0 {
		t.writeFirst()
	}
	t.current.End = t.out.text.Len()
	if t.inBody && t.current.Start < t.current.End && len(t.current.Heading) <= maxHeading {
		t.out.tables = append(t.out.tables, t.current)
	}
	t.inBody = false
}

func (t *tableWriter) writeFirst() {
	from, to := findHeading(t.first)
	separator := "\n\n"
	var heading []string
	for i, cells := range t.first {
		line := formatRow(cells)
		t.out.write(separator, line)
		separator = "\n"
		if i >= from && i <= to {
			heading = append(heading, line)
			t.current = Table{Heading: strings.Join(heading, "\n"), Start: t.out.text.Len() + len(separator)}
		}
	}
	t.first, t.inBody = nil, true
}

// findHeading returns the first and the last row that name the columns. Titles and notes above them fill
// fewer cells than most rows do, and a row that names groups of columns comes just before the names.
func findHeading(rows [][]string) (from, to int) {
	counts := make([]int, len(rows))
	for i, cells := range rows {
		counts[i] = filled(cells)
		if len(cells) > 2 && cells[0] == "" && cells[1] != "" {
			counts[i]++ // the corner above the rows' labels is often empty
		}
	}
	usual := slices.Sorted(slices.Values(counts))[len(counts)*3/4]
	to = slices.IndexFunc(counts, func(count int) bool { return count*3 > usual*2 })
	if to > 0 && counts[to-1] > 1 {
		return to - 1, to
	}
	return to, to
}

// startsTable reports whether a row after a gap has only words, some of them where numbers stood before.
func startsTable(previous, cells []string) bool {
	if filled(cells) < 2 || slices.ContainsFunc(cells, isNumber) {
		return false
	}
	for i, text := range cells[:min(len(cells), len(previous))] {
		if text != "" && isNumber(previous[i]) {
			return true
		}
	}
	return filled(previous) == 1 && len(cells) > len(previous) // the previous row was a title
}

// isNumber is also true of dates and amounts of money.
func isNumber(text string) bool {
	return strings.ContainsFunc(text, unicode.IsDigit) && !strings.ContainsFunc(text, unicode.IsLetter)
}

func filled(cells []string) int {
	count := 0
	for _, text := range cells {
		if text != "" {
			count++
		}
	}
	return count
}

// tidyRow returns a copy in which each cell is one line, without the empty cells at the end.
func tidyRow(cells []string) []string {
	tidy := make([]string, len(cells))
	end := 0
	for i, text := range cells {
		tidy[i] = oneLine(clean(text))
		if tidy[i] != "" {
			end = i + 1
		}
	}
	return tidy[:end]
}

func formatRow(cells []string) string {
	var line strings.Builder
	for _, text := range cells {
		line.WriteString("| ")
		line.WriteString(strings.ReplaceAll(text, "|", `\|`))
		line.WriteByte(' ')
	}
	line.WriteByte('|')
	return line.String()
}

// cell is a table's cell that may be merged with those to its right and below it.
type cell struct {
	text          string
	columns, rows int
}

// table writes rows that leave out the cells which a merged cell covers.
func (w *writer) table(rows [][]cell) {
	table := tableWriter{out: w}
	var above []cell // by column; rows is how many more it covers
	for _, cells := range rows {
		var line []string
		for len(cells) > 0 || len(line) < len(above) {
			column := len(line)
			if column == len(above) {
				above = append(above, cell{})
			}
			text := ""
			switch {
			case above[column].rows > 0:
				above[column].rows--
				text = above[column].text
			case len(cells) > 0:
				text = cells[0].text
				width := clamp(cells[0].columns, 1, max(1, maxSpan-column))
				above = append(above, make([]cell, max(0, column+width-len(above)))...)
				above[column] = cell{text: repeatable(text), rows: cells[0].rows - 1}
				for i := 1; i < width; i++ {
					above[column+i] = cell{rows: max(cells[0].rows, 1)} // it covers this row too
				}
				cells = cells[1:]
			}
			line = append(line, text)
		}
		table.row(line)
	}
	table.close()
}

// repeatable returns what the further rows of a merged cell show. A label belongs to each of them,
// but a number would be counted twice in a sum.
func repeatable(text string) string {
	if isNumber(text) || len(text) > 200 {
		return ""
	}
	return text
}
