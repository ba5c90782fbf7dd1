package richtext

import (
	"fmt"
	"net/url"
	"strings"

	"github.com/yuin/goldmark/ast"
	gfm "github.com/yuin/goldmark/extension/ast"

	"github.com/chatkeep/chatkeep/app/markup"
)

const (
	maxURLBytes = 2000
	maxIndent   = 6
	// maxLabelNodes bounds how often an address is repeated, since each span of a label carries it.
	maxLabelNodes    = 16
	maxLanguageBytes = 32
)

// Parse reads Markdown. What messengers lack is spelled out: headings become bold,
// lists get bullets, and tables are set in columns. HTML stays as it was written.
func Parse(markdown string) Text { return parse(markdown, nil) }

func parse(markdown string, sourceAddresses []string) Text {
	var w writer
	for section := range markup.Sections(strings.ToValidUTF8(markdown, "\ufffd"), sourceAddresses...) {
		if w.source != nil {
			w.write(Format{}, "\n\n")
		}
		w.source = section.Source
		if section.Tree == nil {
			w.write(Format{}, strings.TrimRight(string(section.Source), "\r\n"))
		} else {
			w.blocks(section.Tree, Format{}, "\n\n")
		}
	}
	w.flush()
	return w.spans
}

type writer struct {
	source []byte
	spans  Text
	// The span being written.
	format  Format
	pending strings.Builder
	// depth is how many lists are open.
	depth int
}

func (w *writer) write(format Format, text string) {
	if text == "" {
		return
	}
	if format != w.format {
		w.flush()
		w.format = format
	}
	w.pending.WriteString(text)
}

func (w *writer) flush() {
	text := w.pending.String()
	if w.format.Style&(Code|Pre) == 0 {
		text = breakMentions(text)
	}
	if text != "" {
		w.spans = append(w.spans, Span{w.format, text})
	}
	w.pending.Reset()
}

// breakMentions puts an invisible word joiner after each @ that could begin a mention,
// which Telegram finds in any text but code. Email addresses are left whole.
func breakMentions(text string) string {
	var safe strings.Builder
	inWord := false
	for _, r := range text {
		safe.WriteRune(r)
		if r == '@' && !inWord {
			safe.WriteRune('\u2060')
		}
		inWord = 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z' || '0' <= r && r <= '9'
	}
	return safe.String()
}

func (f Format) with(style Style) Format {
	f.Style |= style
	return f
}

func (w *writer) blocks(parent ast.Node, f Format, gap string) {
	before := ""
	for node := parent.FirstChild(); node != nil; node = node.NextSibling() {
		if node.Kind() == ast.KindLinkReferenceDefinition {
			continue
		}
		w.write(f, before)
		before = gap
		w.block(node, f)
	}
}

func (w *writer) block(node ast.Node, f Format) {
	switch node := node.(type) {
	case *ast.Heading:
		w.inlines(node, f.with(Bold))
	case *ast.Blockquote:
		w.blocks(node, f.with(Quote), "\n\n")
	case *ast.List:
		w.list(node, f)
	case *ast.FencedCodeBlock:
		w.fencedCode(node, f)
	case *ast.CodeBlock:
		w.write(Format{Style: Pre}, w.lines(node))
	case *ast.ThematicBreak:
		w.write(f, "———")
	case *gfm.Table:
		w.write(Format{Style: Pre}, w.table(node))
	default:
		w.inlines(node, f)
	}
}

// fencedCode writes what follows the fence above the code, unless that is just the name of its language.
func (w *writer) fencedCode(node *ast.FencedCodeBlock, f Format) {
	var info string
	if node.Info != nil {
		info = markup.Unescape(node.Info.Value(w.source))
	}
	code, language := w.lines(node), string(node.Language(w.source))
	if len(language) > maxLanguageBytes {
		language = ""
	}
	if info != "" && (info != language || strings.TrimSpace(code) == "") {
		w.write(f, info+"\n")
	}
	w.write(Format{Style: Pre, Language: language}, code)
}

func (w *writer) lines(node ast.Node) string {
	return strings.TrimRight(string(node.Lines().Value(w.source)), "\r\n")
}

func (w *writer) list(list *ast.List, f Format) {
	indent := strings.Repeat("    ", min(w.depth, maxIndent))
	w.depth++
	for item, n := list.FirstChild(), list.Start; item != nil; item, n = item.NextSibling(), n+1 {
		if item != list.FirstChild() {
			w.write(f, "\n")
		}
		marker := "• "
		if list.IsOrdered() {
			marker = fmt.Sprint(n, ". ")
		}
		w.write(f, indent+marker)
		w.blocks(item, f, "\n")
	}
	w.depth--
}

func (w *writer) inlines(parent ast.Node, f Format) {
	for node := parent.FirstChild(); node != nil; node = node.NextSibling() {
		w.inline(node, f)
	}
}

func (w *writer) inline(node ast.Node, f Format) {
	styled := func(style Style) {
		if f.Style == Pre { // in a table
			style = 0
		}
		w.inlines(node, f.with(style))
	}
	switch node := node.(type) {
	case *ast.Text:
		if node.IsRaw() {
			w.write(f, string(node.Value(w.source)))
		} else {
			w.write(f, markup.Unescape(node.Value(w.source)))
		}
		if node.SoftLineBreak() || node.HardLineBreak() {
			w.write(f, "\n")
		}
	case *ast.Emphasis:
		styled([]Style{Italic, Bold}[node.Level-1])
	case *gfm.Strikethrough:
		styled(Strike)
	case *ast.CodeSpan:
		if f.URL == "" && f.Style&(Quote|Pre) == 0 { // Telegram nests code in nothing
			f = Format{Style: Code}
		}
		w.inlines(node, f)
	case *ast.Link, *ast.Image:
		w.link(node, f)
	case *ast.AutoLink:
		w.write(f.linked(string(node.URL(w.source))), string(node.Label(w.source)))
	case *ast.RawHTML: // <br>
		w.write(f, "\n")
	case *gfm.TaskCheckBox:
		box := "☐ "
		if node.IsChecked {
			box = "☑ "
		}
		w.write(f, box)
	}
}

// link spells out a title, and an address that it cannot link to.
func (w *writer) link(node ast.Node, f Format) {
	address, title := markup.Target(node)
	linked := f.linked(address)
	if node.Kind() == ast.KindImage && strings.HasPrefix(address, "data:image/") {
		address = "a picture that cannot be shown here"
	}
	switch {
	case markup.IsCitation(node): // the list of sources has the address
		w.inlines(node, linked)
	case !node.HasChildren():
		w.write(linked, address)
		w.write(f, markup.InBrackets(title))
	case f.URL == "" && linked.URL == address && countNodes(node) <= maxLabelNodes:
		w.inlines(node, linked)
		w.write(f, markup.InBrackets(title))
	default:
		w.inlines(node, f)
		w.write(f, markup.InBrackets(address, title))
	}
}

// countNodes stops counting soon after maxLabelNodes.
func countNodes(parent ast.Node) (count int) {
	_ = ast.Walk(parent, func(_ ast.Node, entering bool) (ast.WalkStatus, error) { // this walk cannot fail
		if entering {
			count++
		}
		if count > maxLabelNodes {
			return ast.WalkStop, nil
		}
		return ast.WalkContinue, nil
	})
	return count
}

// linked returns the format with a link, if the address is on the web:
// tg://user and slack:// links can mention people.
func (f Format) linked(address string) Format {
	u, err := url.Parse(address)
	isWeb := err == nil && (u.Scheme == "http" || u.Scheme == "https") && u.Host != ""
	if isWeb && len(address) <= maxURLBytes && f.Style != Pre {
		f.URL = address
	}
	return f
}
