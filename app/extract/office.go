package extract

import (
	"path"
	"strings"
)

// This file has what Word, Excel and PowerPoint files share.

// officePart is a part of an Office file, and its links to others.
type officePart struct {
	file    *archive
	name    string
	targets map[string]string   // by the link's id
	kinds   map[string][]string // by the last word of the link's type
	// failure is the first error in a linked part. The part's reader returns it when it has finished.
	failure *error
}

func (a *archive) officePart(name string, failure *error) officePart {
	part := officePart{a, name, map[string]string{}, map[string][]string{}, failure}
	links := path.Join(path.Dir(name), "_rels", strings.TrimPrefix(path.Base(name), ".")+".rels")
	for _, link := range part.xml(links).all("Relationship") {
		if link.attr("TargetMode") == "External" {
			continue
		}
		target := resolve(name, link.attr("Target"))
		kind := path.Base(link.attr("Type"))
		part.targets[link.attr("Id")] = target
		part.kinds[kind] = append(part.kinds[kind], target)
	}
	return part
}

// mainPart names the document, the workbook or the presentation. It is empty in other ZIP files.
func (a *archive) mainPart() string { return a.officePart("", new(error)).linked("officeDocument") }

// linked names the first linked part of a kind.
func (p officePart) linked(kind string) string {
	if len(p.kinds[kind]) == 0 {
		return ""
	}
	return p.kinds[kind][0]
}

// target names the part that an element points to with r:id. Some have a plain id too.
func (p officePart) target(n *node) string {
	for _, attribute := range n.attributes {
		if attribute.Name.Local == "id" && attribute.Name.Space != "" {
			return p.targets[attribute.Value]
		}
	}
	return ""
}

// xml reads a part that a file can do without, and returns nil if there is none.
func (p officePart) xml(name string) *node {
	if !p.file.has(name) {
		return nil
	}
	root, err := p.file.xml(name)
	if *p.failure == nil {
		*p.failure = err
	}
	return root
}

// alternative returns one of the two forms in which Office stores newer features, such as text boxes.
func alternative(n *node) *node {
	if choice := n.child("Choice"); choice != nil {
		return choice
	}
	return n.child("Fallback")
}

// drawingText returns the text of a paragraph in a shape, a chart or a slide.
func drawingText(paragraph *node) string {
	var text strings.Builder
	for _, n := range paragraph.children() {
		switch n.name {
		case "t":
			text.WriteString(n.content())
		case "r":
			text.WriteString(drawingRun(text.String(), n))
		case "oMath":
			text.WriteString(equationText(n))
		case "br":
			text.WriteByte('\n')
		case "AlternateContent":
			text.WriteString(drawingText(alternative(n)))
		default:
			text.WriteString(drawingText(n))
		}
	}
	return text.String()
}

func drawingRun(before string, run *node) string {
	properties := run.child("rPr")
	text := strings.Map(func(r rune) rune {
		if isInSymbolArea(r) { // a run has a second font for these
			return firstRune(asDrawnIn(properties.child("sym").attr("typeface"), string(r)))
		}
		return r
	}, drawingText(run))
	strike := properties.attr("strike")
	style := textStyle{raised: properties.number("baseline", 0) > 0, struck: strike != "" && strike != "noStrike"}
	return style.apply(before, text)
}

func writeDrawingText(out *writer, n *node) {
	for _, paragraph := range n.all("p") {
		out.paragraph(drawingText(paragraph))
	}
}

// writeGraphic writes the chart or the SmartArt diagram that a graphicData element points to.
func (p officePart) writeGraphic(out *writer, graphic *node) {
	if diagram := graphic.child("relIds"); diagram != nil {
		writeDrawingText(out, p.xml(p.targets[diagram.attr("dm")]))
	}
	if reference := graphic.child("chart"); reference != nil {
		chart := p.xml(p.target(reference))
		writeDrawingText(out, chart)
		out.table(chartRows(chart))
	}
}
