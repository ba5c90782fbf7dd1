package extract

import (
	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

func (r *htmlReader) list(list *html.Node) {
	r.flush()
	r.listDepth++
	number := numberAttribute(list, "start", 1)
	for item := range list.ChildNodes() {
		if item.DataAtom != atom.Li || r.isLeftOut(item) {
			r.node(item)
			continue
		}
		r.flush()
		r.marker = "-"
		if list.DataAtom == atom.Ol {
			number = numberAttribute(item, "value", number)
			r.marker = ordinal(number, attribute(list, "type")) + "."
			number++
		}
		r.block(item)
		r.marker = ""
	}
	r.flush()
	r.listDepth--
}

func (r *htmlReader) table(table *html.Node) {
	if isLayout(table) {
		r.block(table)
		return
	}
	r.flush()
	var rows [][]cell
	for section := range table.ChildNodes() {
		if section.DataAtom == atom.Caption {
			r.block(section)
		}
		for row := range section.ChildNodes() { // the parser puts every row in a section
			if row.DataAtom == atom.Tr && !r.isLeftOut(section) && !r.isLeftOut(row) {
				rows = append(rows, r.cells(row))
			}
		}
	}
	r.out.table(rows)
}

func (r *htmlReader) cells(row *html.Node) []cell {
	var cells []cell
	for n := range row.ChildNodes() {
		if n.DataAtom != atom.Td && n.DataAtom != atom.Th || r.isLeftOut(n) {
			continue
		}
		inner := htmlReader{out: new(writer), skipMenus: r.skipMenus}
		inner.block(n)
		cells = append(cells, cell{
			text:    inner.out.text.String(),
			columns: numberAttribute(n, "colspan", 1),
			rows:    numberAttribute(n, "rowspan", 1),
		})
	}
	return cells
}

// isLayout reports whether a table only places the parts of a page, as in mail and on old sites.
func isLayout(table *html.Node) bool {
	if attribute(table, "role") == "presentation" {
		return true
	}
	rows := 0
	for n := range table.Descendants() {
		switch n.DataAtom {
		case atom.Th:
			return false
		case atom.Table, atom.H1, atom.H2:
			return true
		case atom.Tr:
			rows++
		}
	}
	return rows < 2
}
