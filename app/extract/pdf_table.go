package extract

import (
	"slices"
)

// A PDF has no tables, only text whose gaps line up.

const (
	maxColumns = 100
	// maxCellLines is how many lines with no gap may follow each other inside a table.
	maxCellLines = 30
)

// countAligned counts the leading lines that keep to the same columns. It is at least 1.
func countAligned(lines []pdfLine) int {
	fullest := lines[0]
	if len(fullest.spans) < 2 || len(fullest.spans) == 2 && isListMarker(fullest.spans[0].text) {
		return 1
	}
	bounds, lastWithGap := fullest.box, 0
	for i := 1; i < len(lines); i++ {
		line := lines[i]
		distance := -bounds.overlapY(line.box) / fullest.height()
		previous := lines[i-1].spans
		inSameCell := line.overlapX(previous[len(previous)-1].box) > 0
		switch {
		case distance > 4:
			return i
		case shareGaps(fullest, line):
			lastWithGap = i
		case inSameCell && distance > 1.5 || i-lastWithGap > maxCellLines || !fitsOneColumn(line, fullest):
			return i
		}
		if len(line.spans) > len(fullest.spans) {
			fullest = line
		}
		bounds = bounds.union(line.box)
	}
	return len(lines)
}

func shareGaps(a, b pdfLine) bool {
	if len(a.spans) > len(b.spans) {
		a, b = b, a
	}
	if len(a.spans) < 2 || len(b.spans) > maxColumns {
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

func fitsOneColumn(line, fullest pdfLine) bool {
	touched := 0
	for _, column := range fullest.spans {
		if column.overlapX(line.box) > 0 {
			touched++
		}
	}
	return len(line.spans) == 1 && touched == 1 && len(fullest.spans) <= maxColumns
}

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

// pdfRow has the lines of each cell.
type pdfRow [][]pdfLine

// toRows joins the lines of cells that wrap. Programs draw one cell after the other, so a row ends where
// the text goes back to an earlier column. It also returns how many lines the rows take: those that
// follow the last row with two cells are no part of the table.
func toRows(grid [][]pdfSpan) (rows []pdfRow, count int) {
	var previous pdfSpan
	lastColumn, cells, whole := len(grid[0]), 0, 0
	for i, line := range grid {
		for column, span := range line {
			if span.text == "" {
				continue
			}
			if column < lastColumn || column == lastColumn && isNumber(previous.text) && isNumber(span.text) {
				rows = append(rows, make(pdfRow, len(line)))
				cells = 0
			}
			row := rows[len(rows)-1]
			if len(row[column]) == 0 {
				cells++
			}
			row[column] = append(row[column], span.line())
			previous, lastColumn = span, column
		}
		if cells > 1 {
			whole, count = len(rows), i+1
		}
	}
	return rows[:whole], count
}

func writeRows(out *writer, rows []pdfRow, hyphens hyphenation) {
	table := tableWriter{out: out}
	for _, row := range rows {
		cells := make([]string, len(row))
		for i, lines := range row {
			cells[i] = joinLines(lines, hyphens)
		}
		table.row(cells)
	}
	table.close()
}
