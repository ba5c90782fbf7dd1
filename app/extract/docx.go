package extract

import (
	"slices"
	"strconv"
	"strings"
)

type docxReader struct {
	part   officePart
	styles *docxStyles
	notes  notes
	// unread has the footnotes, endnotes and comments, by element and id. Each is taken out
	// when it is read, so that one which refers to itself cannot loop.
	unread map[[2]string]*node
	// fields has an entry for each open field, which is true until its code ends and its result begins.
	fields []bool
	// paragraphStyle is the id of the current paragraph's style. The others are the current run's.
	paragraphStyle string
	style          textStyle
	font           string
}

func readDOCX(file *archive) (Document, error) {
	var failure error
	part := file.officePart(file.mainPart(), &failure)
	r := docxReader{
		part:   part,
		styles: readDOCXStyles(part.xml(part.linked("styles")), part.xml(part.linked("numbering"))),
		unread: map[[2]string]*node{},
	}
	for _, kind := range []string{"footnote", "endnote", "comment"} {
		for _, note := range part.xml(part.linked(kind + "s")).all(kind) {
			r.unread[[2]string{kind + "Reference", note.attr("id")}] = note
		}
	}

	var out writer
	r.margins(&out, "header")
	_, err := file.streamXML(part.name, "body", func(n *node) {
		r.block(&out, n)
		r.notes.flush(&out)
	})
	if err != nil {
		return Document{}, err
	}
	r.margins(&out, "footer")
	return out.document(), failure
}

// margins writes each different header or footer once.
func (r *docxReader) margins(out *writer, kind string) {
	seen := map[string]bool{}
	for _, name := range r.part.kinds[kind] {
		text := r.text(r.part.xml(name))
		if !seen[text] && !isNumber(text) { // a page number says nothing here
			out.paragraph(text)
		}
		seen[text] = true
		r.notes.flush(out)
	}
}

func (r *docxReader) text(container *node) string {
	return written(func(out *writer) { r.blocks(out, container) })
}

func (r *docxReader) blocks(out *writer, container *node) {
	for _, n := range container.children() {
		r.block(out, n)
	}
}

func (r *docxReader) block(out *writer, n *node) {
	switch n.name {
	case "p":
		r.paragraph(out, n)
	case "tbl":
		r.table(out, n)
	case "AlternateContent":
		r.blocks(out, alternative(n))
	case "del", "moveFrom":
	default:
		r.blocks(out, n)
	}
}

func (r *docxReader) paragraph(out *writer, p *node) {
	properties := p.child("pPr")
	outer := r.paragraphStyle // a text box has paragraphs of its own
	r.paragraphStyle = properties.child("pStyle").attr("val")
	var line strings.Builder
	r.runs(&line, p)
	text := line.String()
	r.paragraphStyle = outer
	if text == "" && properties.child("rPr", "del") != nil {
		return // a deleted item takes no number
	}
	depth, marker := r.styles.nextMarker(properties)
	level := r.styles.headingLevel(properties)
	switch {
	case level > 0 && text != "":
		out.heading(level, marker+" "+text)
	case marker != "":
		out.item(depth, marker, text)
	default:
		out.paragraph(text)
	}
}

func (r *docxReader) runs(line *strings.Builder, parent *node) {
	for _, n := range parent.children() {
		r.run(line, n)
	}
}

func (r *docxReader) run(line *strings.Builder, n *node) {
	switch n.name {
	case "pPr", "rPr", "sdtPr", "del", "moveFrom", "rt":
	case "r":
		r.styledRun(line, n)
	case "t":
		r.write(line, asDrawnIn(r.font, n.content()))
	case "sym":
		code, _ := strconv.ParseUint(n.attr("char"), 16, 16) // clean drops a zero
		r.write(line, asDrawnIn(n.attr("font"), string(rune(code))))
	case "tab", "ptab":
		line.WriteByte('\t')
	case "br", "cr":
		line.WriteByte('\n')
	case "noBreakHyphen":
		r.write(line, "-")
	case "fldChar":
		r.fieldMark(line, n)
	case "footnoteReference", "endnoteReference", "commentReference":
		r.note(line, n)
	case "txbxContent":
		r.notes.aside(r.text(n))
	case "graphicData":
		r.notes.aside(written(func(out *writer) { r.part.writeGraphic(out, n) }))
		r.runs(line, n)
	case "AlternateContent":
		r.runs(line, alternative(n))
	case "oMath":
		line.WriteString(equationText(n))
	default:
		r.runs(line, n)
	}
}

func (r *docxReader) styledRun(line *strings.Builder, run *node) {
	property := func(name string) *node { return r.styles.runProperty(run.child("rPr"), r.paragraphStyle, name) }
	if isOn(property("vanish")) && run.child("fldChar") == nil {
		return
	}
	r.font = property("rFonts").attr("ascii")
	r.style = textStyle{
		raised: property("vertAlign").attr("val") == "superscript",
		struck: isOn(property("strike")) || isOn(property("dstrike")),
	}
	r.runs(line, run)
}

// write leaves out a field's code.
func (r *docxReader) write(line *strings.Builder, text string) {
	if !slices.Contains(r.fields, true) {
		line.WriteString(r.style.apply(line.String(), text))
	}
}

// fieldMark follows the start, the middle and the end of a field. A form's boxes and lists are fields with no result.
func (r *docxReader) fieldMark(line *strings.Builder, mark *node) {
	switch kind := mark.attr("fldCharType"); {
	case kind == "begin" && len(r.fields) < maxNesting:
		r.fields = append(r.fields, true)
	case kind == "separate" && len(r.fields) > 0:
		r.fields[len(r.fields)-1] = false
	case kind == "end" && len(r.fields) > 0:
		r.fields = r.fields[:len(r.fields)-1]
	}
	if box := mark.child("ffData", "checkBox"); box != nil {
		checked := box.child("checked")
		line.WriteString(checkbox(isOn(checked) || checked == nil && isOn(box.child("default"))))
	}
	list := mark.child("ffData", "ddList")
	if entries := list.all("listEntry"); len(entries) > 0 {
		chosen := clamp(list.child("result").number("val", 0), 0, len(entries)-1)
		line.WriteString(entries[chosen].attr("val"))
	}
}

func (r *docxReader) note(line *strings.Builder, reference *node) {
	key := [2]string{reference.name, reference.attr("id")}
	note := r.unread[key]
	if note == nil {
		return
	}
	delete(r.unread, key)
	if note.name == "comment" {
		r.notes.comment(note.attr("author"), r.text(note))
		return
	}
	line.WriteString(r.notes.footnote(r.text(note)))
}

func (r *docxReader) table(out *writer, table *node) {
	var rows [][]cell
	merging := map[int]*cell{} // by column, the cell that the next row may continue
	for _, row := range table.all("tr") {
		if row.child("trPr", "del") != nil {
			continue
		}
		elements := row.all("tc")
		column := clamp(row.child("trPr", "gridBefore").number("val", 0), 0, maxSpan)
		cells := make([]cell, column, column+len(elements)) // never moved, since merging points into it
		for _, element := range elements {
			width := element.child("tcPr", "gridSpan").number("val", 1)
			merge := element.child("tcPr", "vMerge")
			text := r.text(element)
			if merge != nil && merge.attr("val") != "restart" && merging[column] != nil && text == "" {
				merging[column].rows++
			} else {
				cells = append(cells, cell{text: text, columns: width, rows: 1})
				merging[column] = &cells[len(cells)-1]
			}
			column += width
		}
		rows = append(rows, cells)
	}
	out.table(rows)
}

// isOn reads one of Word's switches, which is on by being there, unless it says otherwise.
func isOn(n *node) bool {
	return n != nil && !slices.Contains([]string{"0", "false", "off"}, n.attr("val"))
}
