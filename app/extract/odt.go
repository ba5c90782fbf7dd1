package extract

import (
	"cmp"
	"slices"
	"strings"
)

type odtReader struct {
	notes      notes
	listStyles map[string]*node
	textStyles map[string]*node        // their properties
	counters   map[string]*listCounter // by style
}

func readODT(file *archive) (Document, error) {
	manifest, _ := file.xml("META-INF/manifest.xml") // only a password is looked for in it
	if manifest.first("encryption-data") != nil {
		return Document{}, errPassword
	}
	content, err := file.xml("content.xml")
	if err != nil {
		return Document{}, err
	}
	var styles *node
	if file.has("styles.xml") {
		styles, err = file.xml("styles.xml")
	}
	if err != nil {
		return Document{}, err
	}
	r := odtReader{listStyles: map[string]*node{}, textStyles: map[string]*node{}, counters: map[string]*listCounter{}}
	for _, style := range slices.Concat(styles.all("style"), content.all("style")) {
		r.textStyles[style.attr("name")] = style.child("text-properties")
	}
	for _, style := range slices.Concat(styles.all("list-style"), content.all("list-style")) {
		r.listStyles[style.attr("name")] = style
	}

	var out writer
	r.margins(&out, styles, "header")
	for _, n := range content.child("body", "text").children() {
		r.block(&out, n)
		r.notes.flush(&out)
	}
	r.margins(&out, styles, "footer")
	return out.document(), nil
}

// margins writes each different header or footer once.
func (r *odtReader) margins(out *writer, styles *node, kind string) {
	seen := map[string]bool{}
	for _, n := range slices.Concat(styles.all(kind+"-first"), styles.all(kind), styles.all(kind+"-left")) {
		text := r.text(n)
		if !seen[text] && !isNumber(text) && n.attr("display") != "false" {
			out.paragraph(text)
		}
		seen[text] = true
		r.notes.flush(out)
	}
}

func (r *odtReader) text(container *node) string {
	return written(func(out *writer) { r.blocks(out, container) })
}

func (r *odtReader) blocks(out *writer, container *node) {
	for _, n := range container.children() {
		r.block(out, n)
	}
}

func (r *odtReader) block(out *writer, n *node) {
	switch n.name {
	case "p":
		out.paragraph(r.line(n))
	case "h":
		out.heading(n.number("outline-level", 1), r.line(n))
	case "list":
		r.list(out, n, "", 0)
	case "table":
		r.table(out, n)
	case "tracked-changes": // it holds the deleted text
	default:
		if n.attr("display") != "none" {
			r.blocks(out, n)
		}
	}
}

func (r *odtReader) line(parent *node) string {
	var line strings.Builder
	r.inline(&line, parent, textStyle{})
	return line.String()
}

func (r *odtReader) inline(line *strings.Builder, parent *node, style textStyle) {
	style = odtTextStyle(style, r.textStyles[parent.attr("style-name")])
	for _, n := range parent.children() {
		switch n.name {
		case "":
			line.WriteString(style.apply(line.String(), strings.ReplaceAll(n.text, "\n", " ")))
		case "s":
			line.WriteString(strings.Repeat(" ", clamp(n.number("c", 1), 1, 100)))
		case "tab":
			line.WriteByte('\t')
		case "line-break":
			line.WriteByte('\n')
		case "note":
			line.WriteString(r.notes.footnote(r.text(n.child("note-body"))))
		case "annotation":
			r.notes.comment(n.child("creator").content(), r.text(n))
		case "frame", "custom-shape", "g", "rect", "ellipse", "circle", "line", "connector", "polygon", "path":
			r.notes.aside(r.text(n))
		case "ruby-text", "script":
		default:
			r.inline(line, n, style)
		}
	}
}

// odtTextStyle changes the style of the surrounding text by what the properties name.
func odtTextStyle(style textStyle, properties *node) textStyle {
	if position := properties.attr("text-position"); position != "" { // such as "super 58%", "33% 58%" or "0% 100%"
		style.raised = strings.HasPrefix(position, "super") || strings.IndexAny(position, "123456789") == 0
	}
	if strike := properties.attr("text-line-through-style"); strike != "" {
		style.struck = strike != "none"
	}
	return style
}

func (r *odtReader) list(out *writer, list *node, style string, depth int) {
	style = cmp.Or(list.attr("style-name"), style)
	continues := list.attr("continue-numbering") == "true" || list.attr("continue-list") != ""
	if r.counters[style] == nil || depth == 0 && !continues {
		r.counters[style] = new(listCounter)
	}
	for _, item := range list.children() {
		marked := item.name != "list-item"
		for _, n := range item.children() {
			switch {
			case n.name == "list":
				r.list(out, n, style, listLevel(depth+1))
			case n.name == "p" && !marked:
				out.item(depth, r.nextMarker(item, style, depth), r.line(n))
				marked = true
			case n.name == "h" && !marked:
				out.heading(n.number("outline-level", 1), r.nextMarker(item, style, depth)+" "+r.line(n))
				marked = true
			default:
				r.block(out, n)
			}
		}
	}
}

func (r *odtReader) nextMarker(item *node, style string, depth int) string {
	var levels [listLevels]*node
	for _, level := range r.listStyles[style].all("list-level-style-number") {
		levels[listLevel(level.number("level", 1)-1)] = level
	}
	own, counter := levels[depth], r.counters[style]
	counter.next(depth)
	if item.attr("start-value") != "" {
		counter[depth] = item.number("start-value", 1) - own.number("start-value", 1) + 1
	}
	if own.attr("num-format") == "" {
		return "-"
	}
	var numbers []string
	for i := clamp(depth+1-own.number("display-levels", 1), 0, depth); i <= depth; i++ {
		number := levels[i].number("start-value", 1) + max(counter[i], 1) - 1
		numbers = append(numbers, ordinal(number, levels[i].attr("num-format")))
	}
	return own.attr("num-prefix") + strings.Join(numbers, ".") + own.attr("num-suffix")
}

func (r *odtReader) table(out *writer, table *node) {
	var rows [][]cell
	for _, row := range table.all("table-row") {
		var cells []cell
		for _, n := range row.all("table-cell") { // which leaves out the covered ones
			next := cell{
				text:    r.text(n),
				columns: n.number("number-columns-spanned", 1),
				rows:    n.number("number-rows-spanned", 1),
			}
			times := clamp(n.number("number-columns-repeated", 1), 1, maxSpan)
			cells = append(cells, slices.Repeat([]cell{next}, times)...)
		}
		times := clamp(row.number("number-rows-repeated", 1), 1, maxSpan)
		rows = append(rows, slices.Repeat([][]cell{cells}, times)...)
	}
	out.table(rows)
}
