package markup

import (
	"bufio"
	"html"
	"strings"

	"github.com/yuin/goldmark/ast"
	goldhtml "github.com/yuin/goldmark/renderer/html"
)

// Unescape resolves backslashes and character references. Goldmark does so only on the way to HTML.
func Unescape(source []byte) string {
	var out strings.Builder
	buffered := bufio.NewWriterSize(&out, len(source)+1)
	goldhtml.DefaultWriter.Write(buffered, source)
	_ = buffered.Flush() // a Builder does not fail
	return html.UnescapeString(out.String())
}

// Target returns the address and the title of a link or an image, as plain text.
func Target(node ast.Node) (address, title string) {
	switch node := node.(type) {
	case *ast.Link:
		return Unescape(node.Destination), Unescape(node.Title)
	case *ast.Image:
		return Unescape(node.Destination), Unescape(node.Title)
	default:
		return "", ""
	}
}

// InBrackets is how the parts of a link's target are spelled out after its label. It is empty if they all are.
func InBrackets(parts ...string) string {
	target := strings.TrimSpace(strings.Join(parts, " "))
	if target == "" {
		return ""
	}
	return " (" + target + ")"
}
