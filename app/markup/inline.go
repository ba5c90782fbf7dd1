package markup

import (
	"bytes"
	"regexp"
	"unicode"
	"unicode/utf8"

	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/text"
)

// unspacedEmphasis wraps a parser of emphasis. CommonMark wants a space outside ** when there is punctuation
// inside, as in "**Note:** text". Scripts without spaces cannot give one, so beside them it is not asked for.
type unspacedEmphasis struct{ parser.InlineParser }

func (p unspacedEmphasis) Parse(block ast.Node, reader text.Reader, context parser.Context) ast.Node {
	before := reader.PrecendingCharacter()
	line, _ := reader.PeekLine()
	node := p.InlineParser.Parse(block, reader, context)
	run, ok := node.(*parser.Delimiter)
	if !ok || run.Char == '_' {
		return node
	}
	after, size := utf8.DecodeRune(line[run.Length:])
	if isUnspaced(before) || isUnspaced(after) {
		run.CanOpen = size > 0 && !unicode.IsSpace(after)
		run.CanClose = !unicode.IsSpace(before)
	}
	return run
}

// twoTildes wraps the parser of struck-out text, since one tilde far more often means "about".
type twoTildes struct{ parser.InlineParser }

func (p twoTildes) Parse(block ast.Node, reader text.Reader, context parser.Context) ast.Node {
	line, _ := reader.PeekLine()
	if !bytes.HasPrefix(line, []byte("~~")) {
		return nil
	}
	return p.InlineParser.Parse(block, reader, context)
}

// breakTag parses the one tag that is not shown as text: a table's cell has no other way to break a line.
type breakTag struct{}

var leadingBreak = regexp.MustCompile(`(?i)^<br ?/?>`)

func (breakTag) Trigger() []byte { return []byte{'<'} }

func (breakTag) Parse(_ ast.Node, reader text.Reader, _ parser.Context) ast.Node {
	line, segment := reader.PeekLine()
	length := len(leadingBreak.Find(line))
	if length == 0 {
		return nil
	}
	tag := ast.NewRawHTML()
	tag.Segments.Append(segment.WithStop(segment.Start + length))
	reader.Advance(length)
	return tag
}
