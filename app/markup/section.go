package markup

import (
	"bytes"
	"iter"

	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/text"
	"github.com/yuin/goldmark/util"
)

const (
	// sectionSize is how much is parsed at once, unless a single block is longer.
	sectionSize = 64 << 10
	// retrySize is the same for a section that was too costly as a whole, so that little of it is left plain.
	retrySize = 256
	// maxDefinitions is how many link definitions reach beyond their own section.
	maxDefinitions = 10_000
)

// Section is some consecutive blocks of a text.
type Section struct {
	Source []byte
	// Tree is nil if the section is too costly to format, and is to be shown as it is.
	Tree ast.Node
}

// sections parses the document's text a part at a time.
func (d *document) sections(source string) iter.Seq[Section] {
	return func(yield func(Section) bool) {
		whole := []byte(source)
		if len(whole) > sectionSize {
			d.mayHavePlain = true
			d.collectDefinitions(whole)
		}
		for part := range split(whole, sectionSize) {
			for section := range d.parseOrRetry(part) {
				if !yield(section) {
					return
				}
			}
		}
	}
}

// A document is what the sections of one text share.
type document struct {
	dialect     parser.Parser
	left        budget
	definitions map[string]parser.Reference
	// usedLabels are those of the definitions that a link has taken its address from.
	usedLabels map[string]bool
	// mayHavePlain says that some links may be left as they were written, without their addresses.
	mayHavePlain bool
}

func newDocument(dialect parser.Parser, size int) *document {
	return &document{
		dialect: dialect, left: documentBudget(size),
		definitions: map[string]parser.Reference{}, usedLabels: map[string]bool{},
	}
}

// collectDefinitions lets a link find its address in a later section.
func (d *document) collectDefinitions(source []byte) {
	for part := range split(source, retrySize) {
		if len(part) < len(source) && bytes.Contains(part, []byte("]:")) {
			d.parse(part)
		}
	}
}

func (d *document) parseOrRetry(source []byte) iter.Seq[Section] {
	return func(yield func(Section) bool) {
		whole := d.section(source)
		if whole.Tree != nil {
			yield(whole)
			return
		}
		d.collectDefinitions(source)
		for part := range split(source, retrySize) {
			section := whole
			if len(part) < len(source) {
				section = d.section(part)
			}
			if !yield(section) {
				return
			}
		}
	}
}

func (d *document) section(source []byte) Section {
	tree := d.parse(source)
	if tree == nil {
		d.mayHavePlain = true
	}
	return Section{source, tree}
}

// parse returns nil for a source that is too costly.
func (d *document) parse(source []byte) (tree ast.Node) {
	granted := sectionBudget(len(source)).atMost(d.left)
	m := &meter{Context: parser.NewContext(), left: granted, document: d}
	defer func() {
		// Besides the meter's own panic, a fault of the parser's also leaves the text plain.
		_ = recover()
		d.left = d.left.minus(granted.minus(m.left))
		d.remember(m.References())
	}()
	m.spend(escapedPipesCost(source))
	return d.dialect.Parse(text.NewReader(source), parser.WithContext(m))
}

// remember copies definitions, since each would keep its whole tree in memory.
func (d *document) remember(definitions []parser.Reference) {
	for _, r := range definitions {
		label := util.ToLinkReference(r.Label())
		if d.definitions[label] == nil && len(d.definitions) < maxDefinitions {
			d.definitions[label] = parser.NewReference(r.Label(), r.Destination(), r.Title())
		}
	}
}
