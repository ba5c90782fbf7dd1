package markup

import (
	"bytes"

	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/text"
	"github.com/yuin/goldmark/util"
)

// linkDefinitions is goldmark's reader of definitions, less footnotes: one of a single word looks like a definition.
type linkDefinitions struct{}

func (linkDefinitions) Transform(paragraph *ast.Paragraph, reader text.Reader, context parser.Context) {
	firstLine := trimmed(reader.Source(), paragraph.Lines().At(0))
	if !hasPrefix(firstLine.Value(reader.Source()), "[^") {
		parser.LinkReferenceParagraphTransformer.Transform(paragraph, reader, context)
	}
}

// showDefinition replaces a link's definition by its text, unless a link shows the address.
func (d *document) showDefinition(source []byte, definition *ast.LinkReferenceDefinition) {
	label := util.ToLinkReference(definition.Label)
	isShown := d.usedLabels[label] && !d.mayHavePlain
	delete(d.usedLabels, label) // no link takes a second definition's address
	if isShown {
		return
	}
	paragraph := ast.NewParagraph()
	for i := range definition.Lines().Len() {
		line := definition.Lines().At(i)
		at := bytes.Index(source[line.Start:line.Stop], definition.Destination)
		if at >= 0 && !d.mayHavePlain && safeURL.Match(definition.Destination) {
			address := text.NewSegment(line.Start+at, line.Start+at+len(definition.Destination))
			paragraph.AppendChild(paragraph, ast.NewRawTextSegment(line.WithStop(address.Start)))
			paragraph.AppendChild(paragraph, ast.NewAutoLink(ast.AutoLinkURL, ast.NewTextSegment(address)))
			line = text.NewSegment(address.Stop, line.Stop)
		}
		paragraph.AppendChild(paragraph, ast.NewRawTextSegment(line))
	}
	definition.Parent().InsertAfter(definition.Parent(), definition, paragraph)
}
