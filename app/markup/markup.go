// Package markup renders Markdown that cannot be trusted: what a model or a user wrote.
package markup

import (
	"bufio"
	"fmt"
	"html"
	"io"
	"regexp"
	"strings"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/renderer"
	goldhtml "github.com/yuin/goldmark/renderer/html"
	"github.com/yuin/goldmark/util"
)

var (
	safeURL     = regexp.MustCompile(`(?i)^(https?://|mailto:)`)
	inlineImage = regexp.MustCompile(`(?i)^data:image/(png|jpeg|gif|webp);base64,`)
	lineBreak   = regexp.MustCompile(`(?i)^<br ?/?>$`) // models' only way to break a table cell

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

// WriteHTML renders a reply as HTML that runs and loads nothing. Raw HTML is shown as text, a remote image
// becomes a link, and a link leads only to the web or to mail. Citations lead to sourceAddresses, as in Sections.
func WriteHTML(w io.Writer, source string, sourceAddresses ...string) error {
	buffer := bufio.NewWriter(w) // it keeps its first error for Flush
	hasRightToLeft := strings.ContainsFunc(source, isRightToLeft)
	for section := range Sections(source, sourceAddresses...) {
		if section.Tree == nil {
			_, _ = buffer.WriteString("<pre>")
			goldhtml.DefaultWriter.RawWrite(buffer, section.Source)
			_, _ = buffer.WriteString("</pre>\n")
			continue
		}
		walk(section.Tree, showFenceInfo)
		if hasRightToLeft {
			setDirections(section.Source, section.Tree)
		}
		if err := htmlRenderer.Render(buffer, section.Source, section.Tree); err != nil {
			return fmt.Errorf("render Markdown: %w", err)
		}
	}
	return buffer.Flush()
}

// showFenceInfo puts the words that follow an opening fence above the code.
func showFenceInfo(node ast.Node) {
	code, ok := node.(*ast.FencedCodeBlock)
	if !ok || code.Info == nil {
		return
	}
	info := ast.NewParagraph()
	info.SetAttributeString("class", "info")
	info.AppendChild(info, ast.NewTextSegment(code.Info.Segment))
	code.Parent().InsertBefore(code.Parent(), code, info)
}

// safeRenderer replaces goldmark's rendering of the nodes that could run or load something.
type safeRenderer struct{}

func (safeRenderer) RegisterFuncs(r renderer.NodeRendererFuncRegisterer) {
	r.Register(ast.KindRawHTML, renderBreak)
	r.Register(ast.KindLink, renderLink)
	r.Register(ast.KindAutoLink, renderAutoLink)
	r.Register(ast.KindImage, renderLink)
}

// The functions below write to a buffer that keeps its first error.

func renderBreak(w util.BufWriter, _ []byte, _ ast.Node, entering bool) (ast.WalkStatus, error) {
	if entering {
		_, _ = w.WriteString("<br>")
	}
	return ast.WalkContinue, nil
}

func renderAutoLink(w util.BufWriter, source []byte, node ast.Node, entering bool) (ast.WalkStatus, error) {
	if !entering {
		return ast.WalkContinue, nil
	}
	url := destination(node, source)
	shown := html.EscapeString(string(node.(*ast.AutoLink).Label(source)))
	if safeURL.Match(url) && !isInLink(node) {
		shown = openingTag(url, "") + shown + "</a>"
	}
	_, _ = w.WriteString(shown)
	return ast.WalkContinue, nil
}

// renderLink spells out the address and the title of a link that cannot be followed.
func renderLink(w util.BufWriter, source []byte, node ast.Node, entering bool) (ast.WalkStatus, error) {
	url := destination(node, source)
	address, title := Target(node)
	var before, after string
	switch {
	case (safeURL.Match(url) || IsCitation(node)) && !isInLink(node):
		before, after = openingTag(url, title), "</a>"
		if !node.HasChildren() {
			before += html.EscapeString(address)
		}
	case node.Kind() == ast.KindImage && inlineImage.Match(url):
		before, after = `<img alt="" src="`+html.EscapeString(string(url))+`">`, html.EscapeString(InBrackets(title))
	case node.HasChildren():
		after = html.EscapeString(InBrackets(address, title))
	default:
		after = html.EscapeString(strings.TrimSpace(address + " " + title))
	}
	if entering {
		_, _ = w.WriteString(before)
	} else {
		_, _ = w.WriteString(after)
	}
	return ast.WalkContinue, nil
}

func openingTag(url []byte, title string) string {
	tag := `<a href="` + html.EscapeString(string(url)) + `" rel="noreferrer nofollow"`
	if title != "" {
		tag += ` title="` + html.EscapeString(title) + `"`
	}
	return tag + ">"
}

func isInLink(node ast.Node) bool {
	for parent := node.Parent(); parent != nil && parent.Type() == ast.TypeInline; parent = parent.Parent() {
		if parent.Kind() == ast.KindLink || parent.Kind() == ast.KindImage {
			return true
		}
	}
	return false
}
