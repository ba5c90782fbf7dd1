package richtext

import (
	"bufio"
	"fmt"
	"html"
	"net/url"
	"strings"
	"unicode/utf8"

	"github.com/yuin/goldmark/ast"
	gfm "github.com/yuin/goldmark/extension/ast"
	goldhtml "github.com/yuin/goldmark/renderer/html"

	"github.com/chatkeep/chatkeep/app/markup"
)

const (
	maxURLBytes = 2000
	maxIndent   = 6
	// maxLabelNodes bounds how often an address is repeated, since each span of a label carries it.
	maxLabelNodes = 16
	// maxPadding is how many times larger columns may make a table.
	maxPadding = 16
)

// Parse reads Markdown. What messengers lack is spelled out: headings become bold,
// lists get bullets, and tables are set in columns. HTML stays as it was written.
func Parse(markdown string) Text {
	var w writer
	for section := range markup.Sections(strings.ToValidUTF8(markdown, "\ufffd")) {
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
		w.write(Format{Style: Pre, Language: fmt.Sprintf("%.32s", node.Language(w.source))}, w.lines(node))
	case *ast.CodeBlock:
		w.write(Format{Style: Pre}, w.lines(node))
	case *ast.HTMLBlock:
		w.write(f, w.lines(node))
		if node.HasClosure() {
			w.write(f, "\n"+strings.TrimSpace(string(node.ClosureLine.Value(w.source))))
		}
	case *ast.ThematicBreak:
		w.write(f, "———")
	case *gfm.Table:
		w.write(Format{Style: Pre}, w.table(node))
	default:
		w.inlines(node, f)
	}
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

func (w *writer) table(table *gfm.Table) string {
	var rows [][]string
	for row := table.FirstChild(); row != nil; row = row.NextSibling() {
		var cells []string
		for cell := row.FirstChild(); cell != nil; cell = cell.NextSibling() {
			content := writer{source: w.source}
			content.inlines(cell, Format{Style: Pre})
			cells = append(cells, strings.Join(strings.Fields(content.pending.String()), " "))
		}
		rows = append(rows, cells)
	}
	return inColumns(rows)
}

// inColumns aligns rows of equal length, unless a few long cells would make that mostly padding.
func inColumns(rows [][]string) string {
	const gap = 2
	widths := make([]int, len(rows[0])-1) // the last column needs no padding
	var size, paddedSize int
	for _, cells := range rows {
		for i := range widths {
			width := utf8.RuneCountInString(cells[i]) + gap
			widths[i] = max(widths[i], width)
			size += width
		}
	}
	for _, width := range widths {
		paddedSize += width * len(rows)
	}

	var out strings.Builder
	for _, cells := range rows {
		for i, width := range widths {
			separator := " | "
			if paddedSize <= maxPadding*size {
				separator = strings.Repeat(" ", width-utf8.RuneCountInString(cells[i]))
			}
			out.WriteString(cells[i] + separator)
		}
		out.WriteString(cells[len(widths)] + "\n")
	}
	return strings.TrimRight(out.String(), "\n")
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
			w.write(f, unescape(node.Value(w.source)))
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
	case *ast.Link:
		w.link(node, f, unescape(node.Destination))
	case *ast.Image:
		w.link(node, f, unescape(node.Destination))
	case *ast.AutoLink:
		w.write(f.linked(string(node.URL(w.source))), string(node.Label(w.source)))
	case *ast.RawHTML:
		w.write(f, string(node.Segments.Value(w.source)))
	case *gfm.TaskCheckBox:
		box := "☐ "
		if node.IsChecked {
			box = "☑ "
		}
		w.write(f, box)
	}
}

// link spells out an address that it cannot link to.
func (w *writer) link(node ast.Node, f Format, address string) {
	linked := f.linked(address)
	if !node.HasChildren() {
		w.write(linked, address)
		return
	}
	if linked.URL == address && countNodes(node) <= maxLabelNodes {
		w.inlines(node, linked)
		return
	}
	w.inlines(node, f)
	w.write(f, " ("+address+")")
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

// unescape resolves backslashes and character references. Goldmark does so only on
// the way to HTML.
func unescape(source []byte) string {
	var out strings.Builder
	buffered := bufio.NewWriterSize(&out, len(source)+1)
	goldhtml.DefaultWriter.Write(buffered, source)
	_ = buffered.Flush() // a Builder does not fail
	return html.UnescapeString(out.String())
}
