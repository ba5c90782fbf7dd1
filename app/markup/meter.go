package markup

import (
	"bytes"

	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/text"
)

// Goldmark's work is quadratic for many kinds of input, and it cannot be told to stop.
// So each of its parsers is wrapped in one that charges a meter for what it does.

// These are the estimated bytes that each item takes from a budget's memory.
const (
	nodeCost = 256
	lineCost = 64
	// addressCost is for each byte that a reference link repeats. It is high in order to bound the output.
	addressCost = 64
)

// maxDepth is how many blocks may be nested. A level of a list takes two.
const maxDepth = 48

// tooCostly is the panic that ends a parse.
type tooCostly struct{}

// A meter is the context of one parse.
type meter struct {
	parser.Context
	left budget
	// document has the definitions of the text's other sections.
	document *document
	// marks counts the inline nodes of the block that is being parsed.
	marks int
}

func meterOf(context parser.Context) *meter { return context.(*meter) }

// spend panics before the work is done if there is not enough left for it.
func (m *meter) spend(cost budget) {
	left := m.left.minus(cost)
	if left.isExceeded() {
		panic(tooCostly{})
	}
	m.left = left
}

// Reference charges for the address and the title, which each use repeats.
func (m *meter) Reference(label string) (parser.Reference, bool) {
	definition, found := m.document.definitions[label]
	if !found {
		definition, found = m.Context.Reference(label)
	}
	// A footnote of one word looks like a link's definition.
	if !found || isFootnote(definition.Label()) {
		return nil, false
	}
	m.spend(budget{memory: addressCost * (len(definition.Destination()) + len(definition.Title()))})
	m.document.usedLabels[label] = true
	return definition, true
}

func isFootnote(label []byte) bool { return bytes.HasPrefix(label, []byte("^")) }

type meteredBlock struct{ parser.BlockParser }

func (p meteredBlock) Open(parent ast.Node, reader text.Reader, context parser.Context) (ast.Node, parser.State) {
	node, state := p.BlockParser.Open(parent, reader, context)
	if node == nil {
		return nil, state
	}
	depth := 0
	for ancestor := parent; ancestor != nil; ancestor = ancestor.Parent() {
		depth++
	}
	if depth > maxDepth {
		panic(tooCostly{})
	}
	line, _ := reader.PeekLine()
	meterOf(context).spend(budget{steps: depth + len(line), memory: nodeCost})
	return node, state
}

// Continue is called for every open block on every line, and the parser keeps a note of each call.
func (p meteredBlock) Continue(node ast.Node, reader text.Reader, context parser.Context) parser.State {
	line, _ := reader.PeekLine()
	meterOf(context).spend(budget{steps: len(line), memory: lineCost})
	return p.BlockParser.Continue(node, reader, context)
}

// paragraphMeter charges in advance for what a paragraph may turn into: definitions, a table, lines of text.
type paragraphMeter struct{}

func (paragraphMeter) Transform(paragraph *ast.Paragraph, reader text.Reader, context parser.Context) {
	lines := paragraph.Lines()
	var definitions, columns, cells int
	for i := range lines.Len() {
		segment := lines.At(i)
		line := segment.Value(reader.Source())
		if bytes.Contains(line, []byte("]:")) {
			definitions++
		}
		if i > 0 && len(bytes.Trim(line, "|-: \t\r\n\v\f")) == 0 {
			columns = max(columns, bytes.Count(bytes.Trim(line, "| \t\r\n"), []byte("|"))+1)
		}
		cells += columns // short rows are padded
		if columns > 0 { // and so is the header, over a long one
			cells += 2 * max(0, bytes.Count(line, []byte("|"))-1-columns)
		}
	}
	meterOf(context).spend(budget{
		steps:  4 * definitions * lines.Len(), // each definition searches the lines, and moves them
		memory: nodeCost * (lines.Len() + definitions + 2*cells),
	})
}

// escapedPipesCost is for tables, which compare each escaped pipe with each code span.
func escapedPipesCost(source []byte) budget {
	pipes := bytes.Count(source, []byte(`\|`))
	return budget{steps: pipes * bytes.Count(source, []byte("`")), memory: pipes * nodeCost}
}

type meteredInline struct{ parser.InlineParser }

func (p meteredInline) Parse(block ast.Node, reader text.Reader, context parser.Context) ast.Node {
	m := meterOf(context)
	line, start := reader.PeekLine()
	node := p.InlineParser.Parse(block, reader, context)
	_, end := reader.Position()

	if line[0] == ']' { // it looks back through the block, whether or not it makes a link
		m.spend(budget{steps: m.marks + block.Lines().Len()})
	}
	// A link that ends at its bracket is a reference, tried after the search for an address failed.
	if node == nil || node.Kind() == ast.KindText || line[0] == ']' && end.Start == start.Start+1 {
		m.spend(p.failureCost(block, line, start.Start))
	}
	if node == nil {
		return nil
	}
	m.marks++
	m.spend(budget{memory: 2 * nodeCost}) // with the text before it
	if run, ok := node.(*parser.Delimiter); ok {
		// It is compared with the marks before it, and each pair of its characters can nest once more.
		m.marks += run.Length / 4
		m.spend(budget{steps: m.marks * (1 + run.Length/4), memory: run.Length * nodeCost / 2})
	}
	return node
}

// failureCost is how far the parser may have searched in vain, only to start again at the next mark.
func (p meteredInline) failureCost(block ast.Node, line []byte, position int) budget {
	lines := block.Lines()
	restOfBlock := lines.At(lines.Len()-1).Stop - position
	switch {
	case p.InlineParser == linkify || p.InlineParser == mailAddresses:
		return addressSearchCost(line[1:])
	case line[0] == '`':
		return budget{steps: restOfBlock, memory: lines.Len() * nodeCost}
	case hasPrefix(line, "]("):
		return budget{steps: restOfBlock}
	case hasPrefix(line, "<", "~", "$", `\(`, `\[`):
		return budget{steps: len(line)}
	default:
		return budget{}
	}
}

// addressSearchCost is for a word that turned out to be no web or mail address.
func addressSearchCost(line []byte) budget {
	const patternSteps = 4000
	word, _, _ := bytes.Cut(line, []byte(" "))
	if hasPrefix(word, "http:", "https:", "ftp:", "www.") {
		return budget{steps: patternSteps + 16*len(word)}
	}
	return budget{steps: len(word)}
}

func (p meteredInline) CloseBlock(block ast.Node, reader text.Reader, context parser.Context) {
	meterOf(context).marks = 0
	if closer, ok := p.InlineParser.(parser.CloseBlocker); ok {
		closer.CloseBlock(block, reader, context)
	}
}

func hasPrefix(line []byte, prefixes ...string) bool {
	for _, prefix := range prefixes {
		if len(line) >= len(prefix) && string(line[:len(prefix)]) == prefix {
			return true
		}
	}
	return false
}
