package markup

import (
	"bytes"

	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/text"
	"github.com/yuin/goldmark/util"
)

// A page without scripts cannot typeset TeX, so it shows a formula as code. Read as
// Markdown, the formula would lose its backslashes, stars and underscores.
var formulaSyntax = syntax{
	blocks:  []util.PrioritizedValue{util.Prioritized(blockFormula{}, 0)},
	inlines: []util.PrioritizedValue{util.Prioritized(inlineFormula{}, 0)},
}

// closers maps the marks that open a formula, but for the single dollar, to those that end it.
var closers = map[string]string{`$$`: `$$`, `\[`: `\]`, `\(`: `\)`}

// inlineFormula parses a formula that ends on the line where it begins.
type inlineFormula struct{}

func (inlineFormula) Trigger() []byte { return []byte{'$', '\\'} }

func (inlineFormula) Parse(_ ast.Node, reader text.Reader, _ parser.Context) ast.Node {
	line, segment := reader.PeekLine()
	length := formulaLength(line)
	if length == 0 || bytes.ContainsRune(line[:length], '`') {
		return nil
	}
	code := ast.NewCodeSpan()
	code.AppendChild(code, ast.NewRawTextSegment(segment.WithStop(segment.Start+length)))
	reader.Advance(length)
	return code
}

// formulaLength is zero unless the line begins with a formula.
func formulaLength(line []byte) int {
	if closer, opens := closers[string(line[:min(2, len(line))])]; opens {
		// \[1\] is an escaped citation.
		tex, _, closed := bytes.Cut(line[2:], []byte(closer))
		if closed && len(bytes.Trim(tex, "0123456789, ")) > 0 {
			return len(tex) + 4
		}
	} else if line[0] == '$' {
		// Prices have a space inside either dollar, or a digit after the second.
		tex, rest, closed := bytes.Cut(line[1:], []byte("$"))
		if closed && len(bytes.TrimSpace(tex)) == len(tex) && (len(rest) == 0 || !util.IsAlphaNumeric(rest[0])) {
			return len(tex) + 2
		}
	}
	return 0
}

// blockFormula parses a formula whose opening mark has a line to itself. A blank
// line ends it too, so that a stray mark cannot swallow the rest.
type blockFormula struct{}

// closerKey holds the mark that ends the open block formula.
var closerKey = parser.NewContextKey()

func (blockFormula) Trigger() []byte { return []byte{'$', '\\'} }

func (blockFormula) Open(_ ast.Node, reader text.Reader, context parser.Context) (ast.Node, parser.State) {
	line, segment := reader.PeekLine()
	closer := closers[string(bytes.TrimSpace(line))]
	if closer == "" {
		return nil, parser.NoChildren
	}
	code := ast.NewCodeBlock()
	code.Lines().Append(segment)
	context.Set(closerKey, []byte(closer))
	reader.AdvanceToEOL()
	return code, parser.NoChildren
}

func (blockFormula) Continue(code ast.Node, reader text.Reader, context parser.Context) parser.State {
	line, segment := reader.PeekLine()
	if util.IsBlank(line) {
		return parser.Close
	}
	code.Lines().Append(segment)
	reader.AdvanceToEOL()
	if bytes.Contains(line, context.Get(closerKey).([]byte)) {
		return parser.Close
	}
	return parser.Continue | parser.NoChildren
}

func (blockFormula) Close(ast.Node, text.Reader, parser.Context) {}
func (blockFormula) CanInterruptParagraph() bool                 { return true }
func (blockFormula) CanAcceptIndentedLine() bool                 { return false }
