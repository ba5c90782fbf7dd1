package extract

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// writePDFPage writes characters as paragraphs and tables, in reading order.
func writePDFPage(out *writer, chars []*pdfChar, hyphens hyphenation) {
	directions := glyphRows(chars)
	// Text that runs another way than most is a stamp, a label or a margin's note, and comes last.
	slices.SortStableFunc(directions[:], func(a, b [][]glyph) int { return countGlyphs(b) - countGlyphs(a) })
	for _, rows := range directions {
		rightToLeft := isMostlyRightToLeft(rows...)
		lines := make([]pdfLine, len(rows))
		boxes := make([]box, len(rows))
		for i, row := range rows {
			lines[i] = newPDFLine(row, rightToLeft || isMostlyRightToLeft(row))
			boxes[i] = lines[i].box
			hyphens.learn(lines[i])
		}
		lines = readingOrder(lines, boxes, rightToLeft || isVertical(rows, boxes))
		writeLines(out, lines, hyphens)
	}
}

func countGlyphs(rows [][]glyph) int {
	count := 0
	for _, row := range rows {
		count += len(row)
	}
	return count
}

// isVertical reports whether most text runs downwards, as Japanese may. Its lines go from right to left.
func isVertical(rows [][]glyph, boxes []box) bool {
	vertical := 0
	for i, b := range boxes {
		if b.height() > 3*b.width() {
			vertical += len(rows[i])
		}
	}
	return vertical*2 > countGlyphs(rows)
}

func writeLines(out *writer, lines []pdfLine, hyphens hyphenation) {
	var prose []pdfLine
	for len(lines) > 0 {
		count := countAligned(lines)
		grid := toGrid(lines[:count])
		switch {
		case count == 1:
			prose = append(prose, lines[0])
		case isColumnsOfProse(grid):
			prose = append(prose, byColumn(grid)...)
		default:
			writeProse(out, prose, hyphens)
			prose = nil
			writeGrid(out, grid)
		}
		lines = lines[count:]
	}
	writeProse(out, prose, hyphens)
}

// countAligned counts the leading lines whose gaps lie below each other. It is at least 1.
func countAligned(lines []pdfLine) int {
	first := lines[0]
	if len(first.spans) < 2 || len(first.spans) == 2 && isListMarker(first.spans[0].text) {
		return 1
	}
	count := 1
	for count < len(lines) && shareGaps(lines[count-1], lines[count]) {
		count++
	}
	return count
}

func shareGaps(a, b pdfLine) bool {
	if len(a.spans) > len(b.spans) {
		a, b = b, a
	}
	if len(a.spans) < 2 || len(b.spans) > maxColumns || -a.overlapY(b.box) > 4*a.height() {
		return false
	}
	others := gaps(b)
	for _, gap := range gaps(a) {
		if !slices.ContainsFunc(others, func(other box) bool { return gap.overlapX(other) > a.height()/3 }) {
			return false
		}
	}
	return true
}

const maxColumns = 100

func gaps(line pdfLine) []box {
	between := make([]box, len(line.spans)-1)
	for i := range between {
		a, b := line.spans[i], line.spans[i+1]
		between[i] = box{left: min(a.right, b.right), right: max(a.left, b.left)}
	}
	return between
}

// toGrid puts each span under the nearest one of the fullest line, so that empty cells shift no value.
func toGrid(lines []pdfLine) [][]pdfSpan {
	columns := slices.MaxFunc(lines, func(a, b pdfLine) int { return len(a.spans) - len(b.spans) }).spans
	grid := make([][]pdfSpan, len(lines))
	for i, line := range lines {
		grid[i] = make([]pdfSpan, len(columns))
		column := 0
		for j, span := range line.spans {
			last := len(columns) - (len(line.spans) - j) // leaves room for the spans that follow
			for column < last && span.overlapX(columns[column+1].box) > span.overlapX(columns[column].box) {
				column++
			}
			grid[i][column] = span
			column++
		}
	}
	return grid
}

// isColumnsOfProse tells columns that were drawn line by line across the page from a table:
// each has several words to a line, and sentences that run on into the next.
func isColumnsOfProse(grid [][]pdfSpan) bool {
	for column := range grid[0] {
		long, runOn := 0, 0
		for i, row := range grid {
			text := row[column].text
			if strings.Count(text, " ") >= 3 || isUnspaced(firstRune(text)) && utf8.RuneCountInString(text) >= 15 {
				long++
			}
			if i > 0 && runsOn(grid[i-1][column].text, text) {
				runOn++
			}
		}
		if long*3 < len(grid)*2 || runOn*3 < len(grid) {
			return false
		}
	}
	return true
}

// runsOn reports whether a sentence seems to go on from one line to the next.
func runsOn(line, next string) bool {
	first := firstRune(next)
	return unicode.IsLetter(first) && !unicode.IsUpper(first) && !strings.ContainsRune(".!?:。؟", lastRune(line))
}

func byColumn(grid [][]pdfSpan) []pdfLine {
	var lines []pdfLine
	for column := range grid[0] {
		for _, row := range grid {
			if span := row[column]; span.text != "" {
				lines = append(lines, pdfLine{box: span.box, spans: []pdfSpan{span}})
			}
		}
	}
	return lines
}

func writeGrid(out *writer, grid [][]pdfSpan) {
	table := tableWriter{out: out}
	for _, row := range grid {
		cells := make([]string, len(row))
		for i, span := range row {
			cells[i] = strings.ReplaceAll(span.text, endHyphen, "-")
		}
		table.row(cells)
	}
	table.close()
}
