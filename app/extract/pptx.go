package extract

import (
	"cmp"
	"slices"
	"strings"
)

func readPPTX(file *archive) (Document, error) {
	var failure error
	deck := file.officePart(file.mainPart(), &failure)
	presentation, err := file.xml(deck.name)
	if err != nil {
		return Document{}, err
	}
	slides := presentation.child("sldIdLst").all("sldId")
	if len(slides) > MaxPages {
		return Document{}, errPages
	}
	document := Document{Paged: true}
	for _, reference := range slides {
		page, err := readSlide(file.officePart(deck.target(reference), &failure))
		if err != nil {
			return Document{}, err
		}
		document.Pages = append(document.Pages, page)
	}
	return document, failure
}

func readSlide(part officePart) (Page, error) {
	slide, err := part.file.xml(part.name)
	if err != nil {
		return Page{}, err
	}
	var out writer
	if slide.attr("show") == "0" {
		out.paragraph("(hidden slide)")
	}
	writeShapes(&out, part, slide.child("cSld", "spTree"))

	var speaker writer
	for _, shape := range part.xml(part.linked("notesSlide")).all("sp") {
		if kind := placeholder(shape); kind == "body" || kind == "" {
			writeDrawingText(&speaker, shape)
		}
	}
	if speaker.text.Len() > 0 {
		out.paragraph("Speaker notes: " + speaker.text.String())
	}
	for _, comment := range part.xml(part.linked("comments")).all("cm") {
		out.paragraph(commentText("", comment.child("text").content()+drawingText(comment)))
	}
	return out.page(), nil
}

func writeShapes(out *writer, part officePart, group *node) {
	for _, shape := range inReadingOrder(group.children()) {
		switch shape.name {
		case "sp":
			writeShape(out, shape)
		case "grpSp":
			writeShapes(out, part, shape)
		case "AlternateContent":
			writeShapes(out, part, alternative(shape))
		case "graphicFrame":
			graphic := shape.child("graphic", "graphicData")
			out.table(slideTable(graphic.child("tbl")))
			part.writeGraphic(out, graphic)
		}
	}
}

// inReadingOrder puts the title first, then the shapes that the layout places, and then the others by their
// place. The file has them in the order in which they were drawn.
func inReadingOrder(shapes []*node) []*node {
	var titles, unplaced, placed []*node
	var boxes []box
	for _, shape := range shapes {
		frame := cmp.Or(shape.child("spPr", "xfrm"), shape.child("grpSpPr", "xfrm"), shape.child("xfrm"))
		switch {
		case isTitle(shape):
			titles = append(titles, shape)
		case frame == nil:
			unplaced = append(unplaced, shape)
		default:
			x, y := float64(frame.child("off").number("x", 0)), float64(frame.child("off").number("y", 0))
			width, height := float64(frame.child("ext").number("cx", 0)), float64(frame.child("ext").number("cy", 0))
			placed = append(placed, shape)
			boxes = append(boxes, box{left: x, right: x + width, top: y, bottom: y + height})
		}
	}
	return slices.Concat(titles, unplaced, readingOrder(placed, boxes, false))
}

// placeholder returns a shape's role in the layout, or "" for a free shape.
func placeholder(shape *node) string {
	role := shape.child("nvSpPr", "nvPr", "ph")
	if role == nil {
		return ""
	}
	return cmp.Or(role.attr("type"), "body")
}

func isTitle(shape *node) bool {
	return placeholder(shape) == "title" || placeholder(shape) == "ctrTitle"
}

func writeShape(out *writer, shape *node) {
	role := placeholder(shape)
	if role == "sldNum" {
		return
	}
	var counter listCounter
	for _, paragraph := range shape.all("p") {
		text := drawingText(paragraph)
		properties := paragraph.child("pPr")
		depth := listLevel(properties.number("lvl", 0))
		numbering := properties.child("buAutoNum")
		switch {
		case strings.TrimSpace(text) == "":
		case isTitle(shape):
			out.heading(1, text)
		case numbering != nil:
			number := numbering.number("startAt", 1) + counter.next(depth) - 1
			out.item(depth, ordinal(number, slideNumberStyle(numbering.attr("type")))+".", text)
		case properties.child("buChar") != nil, role == "body" && properties.child("buNone") == nil:
			out.item(depth, "-", text)
		default:
			out.paragraph(text)
		}
	}
}

// slideNumberStyle reads a name such as alphaLcPeriod.
func slideNumberStyle(name string) string {
	styles := map[string]string{"alphaLc": "a", "alphaUc": "A", "romanLc": "i", "romanUc": "I"}
	return styles[name[:min(len(name), len("alphaLc"))]]
}

func slideTable(table *node) [][]cell {
	var rows [][]cell
	for _, row := range table.all("tr") {
		var cells []cell
		for _, n := range row.all("tc") {
			if merge := n.attr("hMerge") + n.attr("vMerge"); strings.ContainsAny(merge, "1t") { // "1" or "true"
				continue
			}
			text := written(func(out *writer) { writeDrawingText(out, n) })
			cells = append(cells, cell{text: text, columns: n.number("gridSpan", 1), rows: n.number("rowSpan", 1)})
		}
		rows = append(rows, cells)
	}
	return rows
}
