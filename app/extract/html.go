package extract

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"github.com/chatkeep/chatkeep/app/plaintext"
)

// WebPage returns the title and the readable text of a fetched page, without its menus.
// It runs in the caller's process, so the caller bounds the size of the body. Its error is an *Error.
func WebPage(body []byte, contentType string) (title, text string, err error) {
	source, _ := plaintext.DecodeHTML(body, contentType)
	root, err := parseHTML(source)
	if err != nil {
		return "", "", err
	}
	var out writer
	page := htmlReader{out: &out, skipMenus: true}
	page.block(root)
	return htmlTitle(root), out.text.String(), nil
}

func readHTML(content []byte) (Document, error) {
	text, assumed := plaintext.DecodeHTML(content, "")
	root, err := parseHTML(text)
	if err != nil {
		return Document{}, err
	}
	var out writer
	out.paragraph(htmlTitle(root))
	page := htmlReader{out: &out}
	page.block(root)
	document := out.document()
	document.AssumedEncoding = assumed
	return document, nil
}

func parseHTML(text string) (*html.Node, error) {
	root, err := html.ParseWithOptions(strings.NewReader(text), html.ParseOptionEnableScripting(false))
	if err != nil { // any text is HTML, so this is the parser's limit
		return nil, refuse(OverLimit, "The HTML is nested too deeply: the limit is %d elements.", maxNesting)
	}
	return root, nil
}

func htmlTitle(root *html.Node) string {
	for n := range root.Descendants() {
		if n.DataAtom == atom.Title && n.Namespace == "" && n.FirstChild != nil {
			return oneLine(clean(n.FirstChild.Data))
		}
	}
	return ""
}

// htmlReader writes elements as a browser with no style sheet would lay them out.
type htmlReader struct {
	out       *writer
	skipMenus bool

	line      strings.Builder
	listDepth int
	marker    string // of the list item whose first text is yet to come
	heading   int
	keepSpace bool
	style     textStyle
}

func (r *htmlReader) flush() {
	text := r.line.String()
	r.line.Reset()
	switch {
	case strings.TrimSpace(text) == "":
		return
	case r.heading > 0:
		r.out.heading(r.heading, text)
	case r.marker != "":
		r.out.item(r.listDepth-1, r.marker, text)
	default:
		r.out.paragraph(text)
	}
	r.marker = ""
}

func (r *htmlReader) inline(text string) {
	if r.keepSpace {
		r.line.WriteString(text)
		return
	}
	for _, c := range []byte(text) {
		sofar := r.line.String()
		switch {
		case strings.IndexByte(" \t\r\n\f", c) < 0:
			r.line.WriteByte(c)
		case !strings.HasSuffix(sofar, " ") && !strings.HasSuffix(sofar, "\n"):
			r.line.WriteByte(' ')
		}
	}
}

func (r *htmlReader) children(n *html.Node) {
	for child := range n.ChildNodes() {
		r.node(child)
	}
}

func (r *htmlReader) block(n *html.Node) {
	r.flush()
	r.children(n)
	r.flush()
}

func (r *htmlReader) node(n *html.Node) {
	if n.Type == html.TextNode {
		r.inline(r.style.apply(r.line.String(), n.Data))
	}
	if n.Type != html.ElementNode || r.isLeftOut(n) {
		return
	}
	defer func(outer textStyle) { r.style = outer }(r.style)
	r.style = htmlTextStyle(r.style, n)
	switch n.DataAtom {
	case atom.Br:
		r.line.WriteByte('\n')
	case atom.Img, atom.Input, atom.Select:
		r.inline(" " + shownValue(n) + " ")
	case atom.H1, atom.H2, atom.H3, atom.H4, atom.H5, atom.H6:
		r.flush()
		r.heading = int(n.Data[1] - '0')
		r.block(n)
		r.heading = 0
	case atom.Pre, atom.Textarea:
		outer := r.keepSpace
		r.keepSpace = true
		r.block(n)
		r.keepSpace = outer
	case atom.Ul, atom.Ol, atom.Menu:
		r.list(n)
	case atom.Table:
		r.table(n)
	case atom.P, atom.Div, atom.Section, atom.Article, atom.Main, atom.Header, atom.Footer, atom.Aside, atom.Nav,
		atom.Blockquote, atom.Figure, atom.Figcaption, atom.Dl, atom.Dt, atom.Dd, atom.Li, atom.Hr, atom.Address,
		atom.Details, atom.Summary, atom.Form, atom.Fieldset, atom.Legend, atom.Center, atom.Caption, atom.Td, atom.Th:
		r.block(n)
	default:
		r.children(n)
	}
}

// htmlTextStyle adds an element's style to that of the surrounding text.
func htmlTextStyle(outer textStyle, n *html.Node) textStyle {
	css := inlineStyle(n)
	isStruck := n.DataAtom == atom.S || n.DataAtom == atom.Strike || n.DataAtom == atom.Del
	return textStyle{
		raised: outer.raised || n.DataAtom == atom.Sup || strings.Contains(css, "vertical-align:super"),
		struck: outer.struck || isStruck || strings.Contains(css, "line-through"),
	}
}

func inlineStyle(n *html.Node) string {
	return strings.ToLower(strings.ReplaceAll(attribute(n, "style"), " ", ""))
}

func (r *htmlReader) isLeftOut(n *html.Node) bool {
	switch n.DataAtom {
	case atom.Head, atom.Title, atom.Script, atom.Style, atom.Template, atom.Iframe, atom.Noframes, atom.Noembed,
		atom.Rt, atom.Rp, atom.Datalist, atom.Annotation:
		return true
	}
	style := inlineStyle(n)
	hidden := hasAttribute(n, "hidden") && attribute(n, "hidden") != "until-found"
	if hidden || strings.Contains(style, "display:none") || strings.Contains(style, "visibility:hidden") {
		return true
	}
	return r.skipMenus && isMenu(n)
}

func isMenu(n *html.Node) bool {
	switch n.DataAtom {
	case atom.Nav, atom.Dialog, atom.Svg, atom.Select, atom.Input:
		return true
	case atom.Footer:
		return n.Parent.DataAtom == atom.Body
	}
	roles := []string{"navigation", "contentinfo", "search", "menu", "menubar", "dialog"}
	return slices.Contains(roles, attribute(n, "role"))
}

// shownValue returns the words of a picture, or what a form's control shows.
func shownValue(n *html.Node) string {
	switch kind := strings.ToLower(attribute(n, "type")); {
	case n.DataAtom == atom.Select:
		return chosenOption(n)
	case kind == "hidden", kind == "password":
		return ""
	case kind == "checkbox", kind == "radio":
		return checkbox(hasAttribute(n, "checked"))
	}
	return cmp.Or(attribute(n, "alt"), attribute(n, "value"))
}

func chosenOption(list *html.Node) string {
	chosen := ""
	for n := range list.Descendants() {
		if n.DataAtom == atom.Option && n.FirstChild != nil && (chosen == "" || hasAttribute(n, "selected")) {
			chosen = n.FirstChild.Data
		}
	}
	return chosen
}

func checkbox(checked bool) string {
	if checked {
		return "☒"
	}
	return "☐"
}

func attribute(n *html.Node, name string) string {
	for _, a := range n.Attr {
		if a.Key == name {
			return a.Val
		}
	}
	return ""
}

func hasAttribute(n *html.Node, name string) bool {
	return slices.ContainsFunc(n.Attr, func(a html.Attribute) bool { return a.Key == name })
}

func numberAttribute(n *html.Node, name string, fallback int) int {
	value, err := strconv.Atoi(attribute(n, name))
	if err != nil {
		return fallback
	}
	return value
}
