package extract

import (
	"maps"
	"slices"
	"strings"

	"github.com/xuri/excelize/v2"
)

// position counts from 1.
type position struct{ column, row int }

// sheetLayout is what excelize tells only after it has loaded a whole sheet, at many times its size.
type sheetLayout struct {
	// columns has those with any value, so that one far to the right does not pad every row.
	columns      []int
	uncalculated map[position]bool
	mergedDownTo map[position]int
}

// readLayout also finds a sheet that is malformed, where excelize would stop without an error.
func (b workbook) readLayout(sheet officePart) (*sheetLayout, error) {
	layout := &sheetLayout{uncalculated: map[position]bool{}, mergedDownTo: map[position]int{}}
	used := map[int]bool{}
	var at position
	root, err := sheet.file.streamXML(sheet.name, "sheetData", func(row *node) {
		at = position{row: row.number("r", at.row+1)}
		for _, c := range row.all("c") {
			at.column++
			if named, ok := parsePosition(c.attr("r")); ok {
				at.column = named.column
			}
			if len(c.children()) > 0 {
				used[at.column] = true
			}
			if b.lacksValue(c) {
				layout.uncalculated[at] = true
			}
		}
	})
	if err != nil {
		return nil, err
	}
	layout.columns = slices.Sorted(maps.Keys(used))
	for _, merge := range root.all("mergeCell") {
		from, to, _ := strings.Cut(merge.attr("ref"), ":")
		first, _ := parsePosition(from)
		last, _ := parsePosition(to)
		layout.mergedDownTo[first] = last.row
	}
	return layout, nil
}

// lacksValue reports whether a cell has a formula that no spreadsheet program has worked out.
func (b workbook) lacksValue(c *node) bool {
	if c.child("f") == nil {
		return false
	}
	value := c.child("v")
	isEmptyText := value != nil && c.attr("t") == "str"
	return value.content() == "" && !isEmptyText || value.content() == "0" && b.recalculate
}

func parsePosition(name string) (position, bool) {
	column, row, err := excelize.CellNameToCoordinates(name)
	return position{column, row}, err == nil
}
