package markup

import (
	"bytes"
	"regexp"
	"strings"

	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/util"
)

var (
	lineEnds = strings.NewReplacer("\r\n", "\n", "\r", "\n")
	// tagStart matches what could open HTML, or a link in angle brackets.
	tagStart = regexp.MustCompile(`^<(/?[A-Za-z][A-Za-z0-9-]*(\s|/?>|$)|[!?]|[A-Za-z][A-Za-z0-9+.-]+:)`)
	safeTag  = regexp.MustCompile(`(?i)^<(br ?/?>|https?://|mailto:)`)
)

// Harmless returns source as Markdown that can go into a larger document: any viewer will
// run and load nothing for it, and it swallows nothing that follows. Only the marks that
// would do so are escaped. Blocks for which that fails, or costs too much, become code.
func Harmless(source string) string {
	var parts []string
	for section := range newDocument(withoutHTML, len(source)).sections(lineEnds.Replace(source)) {
		part, ok := escapeSection(section)
		if !ok {
			part = Fenced(strings.TrimRight(string(section.Source), "\n"))
		}
		parts = append(parts, part)
	}
	return strings.Join(parts, "\n\n")
}

func escapeSection(section Section) (escaped string, ok bool) {
	if section.Tree == nil {
		return "", false
	}
	escaped = strings.TrimRight(escapeActiveMarks(section), "\n")
	if isHarmless(escaped) {
		return escaped, true
	}
	// A reply that was stopped often ends inside a code block.
	code, endsInCode := section.Tree.LastChild().(*ast.FencedCodeBlock)
	if !endsInCode {
		return "", false
	}
	escaped += "\n" + string(openingFence(section.Source[code.Pos():]))
	return escaped, isHarmless(escaped)
}

// escapeActiveMarks escapes what begins a tag, an image or a link to a script, except in code.
func escapeActiveMarks(section Section) string {
	source := section.Source
	isCode, isBadLink := locateCodeAndBadLinks(section)
	lessThan := escapedLessThan(string(source))
	var out strings.Builder
	isEscaped := false
	for i, c := range source {
		switch {
		case isCode[i] || isEscaped:
			out.WriteByte(c)
		case c == '<' && tagStart.Match(source[i:]) && !safeTag.Match(source[i:]):
			out.WriteString(lessThan)
		// Even an image without an address could get one from another part of the document.
		case c == '[' && isBadLink[i], hasPrefix(source[i:], "!["):
			out.Write([]byte{'\\', c})
		default:
			out.WriteByte(c)
		}
		isEscaped = c == '\\' && !isEscaped && !isCode[i]
	}
	return out.String()
}

// locateCodeAndBadLinks marks, by offset, the bytes of code and the brackets that open a harmful link.
func locateCodeAndBadLinks(section Section) (isCode, isBadLink []bool) {
	source := section.Source
	isCode, isBadLink = make([]bool, len(source)), make([]bool, len(source))
	markCode := func(start, stop int) {
		for i := start; i < stop; i++ {
			isCode[i] = true
		}
	}
	walk(section.Tree, func(node ast.Node) {
		switch node := node.(type) {
		case *ast.CodeBlock, *ast.FencedCodeBlock:
			for i := range node.Lines().Len() {
				markCode(node.Lines().At(i).Start, node.Lines().At(i).Stop)
			}
		case *ast.Text:
			if node.Parent().Kind() == ast.KindCodeSpan {
				markCode(node.Segment.Start, node.Segment.Stop)
			}
		case *ast.Link, *ast.Image, *ast.LinkReferenceDefinition:
			start := max(node.Pos(), 0)
			if bracket := bytes.IndexByte(source[start:], '['); bracket >= 0 {
				isBadLink[start+bracket] = !isHarmlessURL(destination(node, source))
			}
		}
	})
	return isCode, isBadLink
}

// isHarmless reports whether source, as it is, has the properties that Harmless gives it.
func isHarmless(source string) bool {
	// A carriage return by itself ends a line for other parsers, but not for this one.
	if strings.Count(source, "\r") > strings.Count(source, "\r\n") {
		return false
	}
	// Viewers differ in their extensions, and one that lacks tables sees HTML in what a table drops.
	return isHarmlessTo(gitHub, source) && isHarmlessTo(commonMark, source)
}

func isHarmlessTo(viewer parser.Parser, source string) bool {
	followed := []byte(source + "\n\n---")
	tree := newDocument(viewer, len(followed)).parse(followed)
	if tree == nil {
		return false
	}
	harmless := tree.LastChild().Kind() == ast.KindThematicBreak
	walk(tree, func(node ast.Node) {
		switch node := node.(type) {
		case *ast.HTMLBlock, *ast.Image:
			harmless = false
		case *ast.RawHTML:
			harmless = harmless && lineBreak.Match(node.Segments.Value(followed))
		// A definition counts by itself, since another part of the document could use it.
		case *ast.Link, *ast.AutoLink, *ast.LinkReferenceDefinition:
			harmless = harmless && isHarmlessURL(destination(node, followed))
		}
	})
	return harmless
}

// isHarmlessURL allows a relative address too, which is also what a footnote looks like.
func isHarmlessURL(url []byte) bool { return safeURL.Match(url) || !bytes.ContainsRune(url, ':') }

func walk(tree ast.Node, visit func(ast.Node)) {
	visit(tree)
	for child := tree.FirstChild(); child != nil; child = child.NextSibling() {
		walk(child, visit)
	}
}

func destination(node ast.Node, source []byte) []byte {
	var url []byte
	switch node := node.(type) {
	case *ast.Link:
		url = node.Destination
	case *ast.Image:
		url = node.Destination
	case *ast.LinkReferenceDefinition:
		url = node.Destination
	case *ast.AutoLink:
		url = node.URL(source)
		if node.AutoLinkType == ast.AutoLinkEmail {
			url = append([]byte("mailto:"), url...)
		}
	}
	return util.URLEscape(url, true)
}
