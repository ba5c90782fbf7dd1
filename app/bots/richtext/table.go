package richtext

import (
	"strings"
	"unicode/utf8"

	gfm "github.com/yuin/goldmark/extension/ast"
)

// maxPadding is how many times larger columns may make a table.
const maxPadding = 16

func (w *writer) table(table *gfm.Table) string {
	var rows [][]string
	for row := table.FirstChild(); row != nil; row = row.NextSibling() {
		var cells []string
		for cell := row.FirstChild(); cell != nil; cell = cell.NextSibling() {
			content := writer{source: w.source}
			content.inlines(cell, Format{Style: Pre})
			cells = append(cells, strings.Join(strings.Fields(content.pending.String()), " "))
		}
		rows = append(rows, cells)
	}
	return inColumns(rows)
}

// inColumns aligns rows, of which the first is the longest, unless a few long cells would make that mostly padding.
func inColumns(rows [][]string) string {
	const gap = 2
	widths := make([]int, len(rows[0])-1) // the last column needs no padding
	var size, paddedSize int
	for _, cells := range rows {
		for i, cell := range cells[:min(len(cells), len(widths))] {
			width := utf8.RuneCountInString(cell) + gap
			widths[i] = max(widths[i], width)
			size += width
		}
	}
	for _, width := range widths {
		paddedSize += width * len(rows)
	}

	var out strings.Builder
	for _, cells := range rows {
		last := len(cells) - 1
		for i, width := range widths[:last] {
			separator := " | "
			if paddedSize <= maxPadding*size {
				separator = strings.Repeat(" ", width-utf8.RuneCountInString(cells[i]))
			}
			out.WriteString(cells[i] + separator)
		}
		out.WriteString(cells[last] + "\n")
	}
	return strings.TrimRight(out.String(), "\n")
}
