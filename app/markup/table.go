package markup

import (
	"bytes"
	"regexp"

	"github.com/yuin/goldmark/ast"
	gfm "github.com/yuin/goldmark/extension/ast"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/text"
)

// How a table's row is cut into cells. ui/src/markdown/table.ts has the same rules.

var tableRule = regexp.MustCompile(`^\s*\|?\s*:?-+:?\s*(\|\s*:?-+:?\s*)*\|?\s*$`)

// tables turns the end of a paragraph into a table. Goldmark's own drops the cells that the header lacks.
type tables struct{}

func (tables) Transform(paragraph *ast.Paragraph, reader text.Reader, _ parser.Context) {
	source, lines := reader.Source(), paragraph.Lines()
	for i := 1; i < lines.Len(); i++ {
		alignments := readTableRule(source, lines.At(i))
		if alignments == nil {
			continue
		}
		header := cellsOf(source, lines.At(i-1), len(alignments))
		if len(header) != len(alignments) {
			continue
		}
		parent := paragraph.Parent()
		parent.InsertAfter(parent, paragraph, newTable(source, header, alignments, lines.Sliced(i+1, lines.Len())))
		lines.SetSliced(0, i-1)
		if lines.Len() == 0 {
			parent.RemoveChild(parent, paragraph)
			return
		}
		last := lines.At(i - 2)
		lines.Set(i-2, last.TrimRightSpace(source))
		return
	}
}

// readTableRule returns nil unless the line is the rule under a table's header.
func readTableRule(source []byte, line text.Segment) (alignments []gfm.Alignment) {
	rule := line.Value(source)
	if !bytes.ContainsAny(rule, "|:") || !tableRule.Match(rule) {
		return nil
	}
	for _, cell := range cellsOf(source, line, 0) {
		switch left, right := source[cell.Start] == ':', source[cell.Stop-1] == ':'; {
		case left && right:
			alignments = append(alignments, gfm.AlignCenter)
		case left:
			alignments = append(alignments, gfm.AlignLeft)
		case right:
			alignments = append(alignments, gfm.AlignRight)
		default:
			alignments = append(alignments, gfm.AlignNone)
		}
	}
	return alignments
}

// newTable makes the header as wide as the widest row.
func newTable(source []byte, header []text.Segment, alignments []gfm.Alignment, lines []text.Segment) *gfm.Table {
	table := gfm.NewTable()
	table.Alignments = alignments
	widest := len(alignments)
	for _, line := range lines {
		cells := cellsOf(source, line, len(alignments))
		widest = max(widest, len(cells))
		table.AppendChild(table, newRow(cells, len(alignments), alignments))
	}
	table.InsertBefore(table, table.FirstChild(), gfm.NewTableHeader(newRow(header, widest, alignments)))
	return table
}

func newRow(cells []text.Segment, fewest int, alignments []gfm.Alignment) *gfm.TableRow {
	row := gfm.NewTableRow(alignments)
	for i := range max(len(cells), fewest) {
		cell := gfm.NewTableCell()
		if i < len(cells) {
			cell.Lines().Append(cells[i])
		}
		if i < len(alignments) {
			cell.Alignment = alignments[i]
		}
		row.AppendChild(row, cell)
	}
	return row
}

// cellsOf cuts a row. Models often leave the bars in code and formulas unescaped. But two cells can also
// hold a backtick or a dollar each, so the first reading that fills the columns exactly is taken.
func cellsOf(source []byte, line text.Segment, columns int) (cells []text.Segment) {
	line = trimmed(source, line)
	for _, spanLength := range []func(row []byte, start int) int{noSpan, codeLength, codeOrFormulaLength} {
		cells = cutRow(source, line, spanLength)
		if len(cells) == columns {
			break
		}
	}
	return cells
}

// cutRow cuts at the bars that are neither escaped nor inside a span.
func cutRow(source []byte, line text.Segment, spanLength func(row []byte, start int) int) (cells []text.Segment) {
	row, start := source[line.Start:line.Stop], 0
	for i := 0; i < len(row); i++ {
		switch length := spanLength(row, i); {
		case length > 0:
			i += length - 1
		case row[i] == '\\':
			i++
		case row[i] == '|':
			if i > 0 {
				cells = append(cells, trimmed(source, text.NewSegment(line.Start+start, line.Start+i)))
			}
			start = i + 1
		}
	}
	if start < len(row) {
		cells = append(cells, trimmed(source, text.NewSegment(line.Start+start, line.Stop)))
	}
	return cells
}

func trimmed(source []byte, segment text.Segment) text.Segment {
	segment = segment.TrimLeftSpace(source)
	return segment.TrimRightSpace(source)
}

func noSpan([]byte, int) int { return 0 }

func codeOrFormulaLength(row []byte, start int) int {
	if row[start] == '$' || row[start] == '\\' {
		return formulaLength(row, start)
	}
	return codeLength(row, start)
}

// codeLength measures the code span that begins at row[start], or else the backticks there.
func codeLength(row []byte, start int) int {
	// Longer fences are not looked for, since each length that never closes costs a pass over the row.
	const longestFence = 3
	fence := countBackticks(row[start:])
	if fence == 0 || fence > longestFence {
		return fence
	}
	for i := start + fence; i < len(row); i++ {
		run := countBackticks(row[i:])
		if run == fence {
			return i + run - start
		}
		i += run
	}
	return fence
}

func countBackticks(text []byte) int { return len(text) - len(bytes.TrimLeft(text, "`")) }

// unescapeBars takes the backslash from each \| in a cell's code, where the parser takes none for an escape.
func unescapeBars(source []byte, cell *gfm.TableCell) {
	walk(cell, func(node ast.Node) {
		code, ok := node.(*ast.Text)
		if !ok || !code.IsRaw() {
			return
		}
		at := bytes.Index(code.Value(source), []byte(`\|`))
		if at < 0 {
			return
		}
		rest := ast.NewRawTextSegment(code.Segment.WithStart(code.Segment.Start + at + 1))
		code.Segment.Stop = code.Segment.Start + at
		code.Parent().InsertAfter(code.Parent(), code, rest) // where the walk goes next
	})
}
