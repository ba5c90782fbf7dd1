package markup

import (
	"bytes"
	"cmp"
	"unicode"
	"unicode/utf8"

	"github.com/yuin/goldmark/ast"
	gfm "github.com/yuin/goldmark/extension/ast"
)

// setDirections gives each block of a tree its own direction. It returns that of the
// node's first letter outside code, or "" if there is none.
func setDirections(source []byte, node ast.Node) (direction string) {
	switch node := node.(type) {
	case *ast.Text:
		return directionOf(node.Value(source))
	case *ast.AutoLink:
		return directionOf(node.Label(source))
	case *ast.CodeSpan:
		node.SetAttributeString("dir", "ltr")
		return ""
	}
	for child := node.FirstChild(); child != nil; child = child.NextSibling() {
		direction = cmp.Or(direction, setDirections(source, child))
	}
	switch node.(type) {
	case *ast.Paragraph, *ast.Heading, *gfm.TableCell:
		node.SetAttributeString("dir", "auto")
	case *ast.List, *ast.ListItem, *ast.Blockquote, *gfm.Table:
		// dir="auto" passes over children that have a direction of their own.
		if direction != "" {
			node.SetAttributeString("dir", direction)
		}
	}
	return direction
}

func directionOf(text []byte) string {
	at := bytes.IndexFunc(text, unicode.IsLetter)
	if at < 0 {
		return ""
	}
	letter, _ := utf8.DecodeRune(text[at:])
	if isRightToLeft(letter) {
		return "rtl"
	}
	return "ltr"
}
