// Package markup renders Markdown that cannot be trusted: what a model or a user wrote.
package markup

import (
	"bufio"
	"fmt"
	"html"
	"io"
	"regexp"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/renderer"
	goldhtml "github.com/yuin/goldmark/renderer/html"
	"github.com/yuin/goldmark/util"
)

var (
	safeURL   = regexp.MustCompile(`(?i)^(https?://|mailto:)`)
	lineBreak = regexp.MustCompile(`(?i)^<br ?/?>$`) // models' only way to break a table cell

	htmlRenderer = goldmark.New(
		goldmark.WithExtensions(
			// The align attribute, unlike a style, needs no exception from a page's policy.
			extension.NewTable(extension.WithTableCellAlignMethod(extension.TableCellAlignAttribute)),
			extension.Strikethrough, extension.TaskList,
		),
		goldmark.WithRendererOptions(
			goldhtml.WithHardWraps(),
			renderer.WithNodeRenderers(util.Prioritized(safeRenderer{}, 0)),
		),
	).Renderer()
)

// WriteHTML renders source as HTML that runs and loads nothing. Raw HTML is shown
// as text, an image becomes a link, and a link leads only to the web or to mail.
func WriteHTML(w io.Writer, source string) error {
	buffer := bufio.NewWriter(w) // it keeps its first error for Flush
	for section := range sections(withFormulas, source) {
		if section.Tree == nil {
			_, _ = buffer.WriteString("<pre>")
			goldhtml.DefaultWriter.RawWrite(buffer, section.Source)
			_, _ = buffer.WriteString("</pre>\n")
			continue
		}
		if err := htmlRenderer.Render(buffer, section.Source, section.Tree); err != nil {
			return fmt.Errorf("render Markdown: %w", err)
		}
	}
	return buffer.Flush()
}

// safeRenderer replaces goldmark's rendering of the nodes that could run or load something.
type safeRenderer struct{}

func (safeRenderer) RegisterFuncs(r renderer.NodeRendererFuncRegisterer) {
	r.Register(ast.KindHTMLBlock, renderRaw)
	r.Register(ast.KindRawHTML, renderRaw)
	r.Register(ast.KindLink, renderLink)
	r.Register(ast.KindAutoLink, renderLink)
	r.Register(ast.KindImage, renderLink)
}

func renderRaw(w util.BufWriter, source []byte, node ast.Node, entering bool) (ast.WalkStatus, error) {
	if !entering {
		return ast.WalkContinue, nil
	}
	var shown string
	switch node := node.(type) {
	case *ast.HTMLBlock:
		raw := node.Lines().Value(source)
		if node.HasClosure() {
			raw = append(raw, node.ClosureLine.Value(source)...)
		}
		shown = "<pre>" + html.EscapeString(string(raw)) + "</pre>\n"
	case *ast.RawHTML:
		shown = "<br>"
		if raw := node.Segments.Value(source); !lineBreak.Match(raw) {
			shown = html.EscapeString(string(raw))
		}
	}
	_, err := w.WriteString(shown)
	return ast.WalkContinue, err
}

func renderLink(w util.BufWriter, source []byte, node ast.Node, entering bool) (ast.WalkStatus, error) {
	url := destination(node, source)
	open, label, end := "", "", ""
	if safeURL.Match(url) {
		open, end = `<a href="`+html.EscapeString(string(url))+`" rel="noreferrer nofollow">`, "</a>"
	}
	if link, ok := node.(*ast.AutoLink); ok {
		label = string(link.Label(source))
	} else if !node.HasChildren() {
		label = string(url)
	}
	shown := end
	if entering {
		shown = open + html.EscapeString(label)
	}
	_, err := w.WriteString(shown)
	return ast.WalkContinue, err
}
