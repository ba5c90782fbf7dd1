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
		grid := toGrid(lines[:countAligned(lines)])
		if len(grid) > 1 && isColumnsOfProse(grid) {
			prose = append(prose, byColumn(grid)...)
			lines = lines[len(grid):]
			continue
		}
		rows, count := toRows(grid)
		if len(rows) < 2 {
			prose = append(prose, lines[0])
			lines = lines[1:]
			continue
		}
		writeProse(out, prose, hyphens)
		writeRows(out, rows, hyphens)
		prose, lines = nil, lines[count:]
	}
	writeProse(out, prose, hyphens)
}

// isColumnsOfProse tells columns that were drawn line by line across the page from a table:
// each has several words to a line, and sentences that run on into the next.
func isColumnsOfProse(grid [][]pdfSpan) bool {
	across := 0
	for _, row := range grid {
		if row[0].text != "" && row[1].text != "" {
			across++
		}
	}
	if across < 3 || across*2 < len(grid) {
		return false
	}
	for column := range grid[0] {
		lines, long, runOn := 0, 0, 0
		for i, row := range grid {
			text := row[column].text
			if text != "" {
				lines++
			}
			if strings.Count(text, " ") >= 3 || isUnspaced(firstRune(text)) && utf8.RuneCountInString(text) >= 15 {
				long++
			}
			if i > 0 && runsOn(grid[i-1][column].text, text) {
				runOn++
			}
		}
		if long*3 < lines*2 || runOn*3 < lines {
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
				lines = append(lines, span.line())
			}
		}
	}
	return lines
}
