package markup

import (
	"bytes"

	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/text"
	"github.com/yuin/goldmark/util"
)

// Neither a page without scripts nor a messenger can typeset TeX, so a formula becomes code.
// Read as Markdown, it would lose its backslashes, stars and underscores.

// inlineFormula parses a formula that ends in the paragraph where it begins.
type inlineFormula struct{}

func (inlineFormula) Trigger() []byte { return []byte{'$', '\\'} }

func (inlineFormula) Parse(block ast.Node, reader text.Reader, _ parser.Context) ast.Node {
	_, line := reader.PeekLine()
	lastLine := block.Lines().At(block.Lines().Len() - 1)
	length := formulaLength(reader.Source()[:lastLine.Stop], line.Start)
	if length == 0 {
		return nil
	}
	end := line.Start + length
	code := ast.NewCodeSpan()
	for line.Stop < end {
		code.AppendChild(code, ast.NewRawTextSegment(line))
		reader.AdvanceLine()
		_, line = reader.PeekLine()
	}
	code.AppendChild(code, ast.NewRawTextSegment(line.WithStop(end)))
	reader.Advance(end - line.Start)
	return code
}

// blockFormula parses a display formula that has its lines to itself.
type blockFormula struct{}

// formulaEndKey holds the offset at which the open block formula ends.
var formulaEndKey = parser.NewContextKey()

func (blockFormula) Trigger() []byte { return []byte{'$', '\\'} }

func (blockFormula) Open(_ ast.Node, reader text.Reader, context parser.Context) (ast.Node, parser.State) {
	source := reader.Source()
	_, line := reader.PeekLine()
	line = line.TrimLeftSpace(source)
	marks := bytes.TrimSpace(line.Value(source))
	continuesParagraph := ast.IsParagraph(context.LastOpenedBlock().Node) && len(marks) > 2
	if !hasPrefix(marks, `$$`, `\[`) || continuesParagraph {
		return nil, parser.NoChildren
	}
	end := line.Start + formulaLength(source, line.Start)
	restOfLine, _, _ := bytes.Cut(source[end:], []byte("\n"))
	if !util.IsBlank(restOfLine) {
		return nil, parser.NoChildren
	}
	code := ast.NewCodeBlock()
	code.Lines().Append(line)
	context.Set(formulaEndKey, end)
	reader.AdvanceToEOL()
	return code, parser.NoChildren
}

func (blockFormula) Continue(code ast.Node, reader text.Reader, context parser.Context) parser.State {
	_, line := reader.PeekLine()
	if line.Start >= context.Get(formulaEndKey).(int) {
		return parser.Close
	}
	code.Lines().Append(line)
	reader.AdvanceToEOL()
	return parser.Continue | parser.NoChildren
}

func (blockFormula) Close(ast.Node, text.Reader, parser.Context) {}
func (blockFormula) CanInterruptParagraph() bool                 { return true }
func (blockFormula) CanAcceptIndentedLine() bool                 { return false }
