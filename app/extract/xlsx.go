package extract

import (
	"bytes"
	"cmp"
	"strings"

	"github.com/xuri/excelize/v2"
)

// workbook reads cells through excelize, which knows Excel's number formats and functions.
type workbook struct {
	cells *excelize.File
	// recalculate is set by programs that store a 0 for each formula, and leave the sums to Excel.
	recalculate bool
}

func readXLSX(file *archive, content []byte) (Document, error) {
	var failure error
	part := file.officePart(file.mainPart(), &failure)
	root, err := file.xml(part.name)
	if err != nil {
		return Document{}, err
	}
	sheets := root.child("sheets").all("sheet")
	if len(sheets) > MaxPages {
		return Document{}, errPages
	}
	cells, err := excelize.OpenReader(bytes.NewReader(content), excelize.Options{
		UnzipSizeLimit:    maxUnpackedSize,
		UnzipXMLSizeLimit: maxUnpackedSize, // or it would leave users' text in temporary files
		ShortDatePattern:  "yyyy-mm-dd",    // Excel shows these dates in the order of each reader's country
	})
	if err != nil {
		return Document{}, err
	}
	defer cells.Close()
	mendFormats(cells)
	book := workbook{cells, strings.ContainsAny(root.child("calcPr").attr("fullCalcOnLoad"), "1t")}

	document := Document{Paged: true}
	for _, sheet := range sheets {
		page, err := book.readSheet(sheet, file.officePart(part.target(sheet), &failure))
		if err != nil {
			return Document{}, err
		}
		document.Pages = append(document.Pages, page)
	}
	return document, failure
}

func (b workbook) readSheet(sheet *node, part officePart) (Page, error) {
	name := sheet.attr("name")
	layout, err := b.readLayout(part)
	if err != nil {
		return Page{}, err
	}
	title := name
	if strings.HasSuffix(sheet.attr("state"), "idden") { // hidden or veryHidden
		title += " (hidden sheet)"
	}
	var out writer
	out.heading(1, title)
	titleSize := out.text.Len()
	if len(layout.columns) > 0 {
		if err := b.writeRows(&out, name, layout); err != nil {
			return Page{}, err
		}
	}
	for _, comment := range part.xml(part.linked("comments")).all("comment") {
		out.paragraph("Comment on " + comment.attr("ref") + ": " + drawingText(comment))
	}
	writeDrawingText(&out, part.xml(part.linked("drawing")))
	if out.text.Len() == titleSize {
		return Page{}, nil
	}
	return out.page(), nil
}

func (b workbook) writeRows(out *writer, sheet string, layout *sheetLayout) error {
	rows, err := b.cells.Rows(sheet)
	if err != nil {
		return err
	}
	defer rows.Close()
	table := tableWriter{out: out}
	merged := map[int]cell{} // by column: the label, and the last row that it covers
	for row := 1; rows.Next(); row++ {
		values, err := rows.Columns()
		if err != nil {
			return err
		}
		if len(values) == 0 {
			table.row(nil)
			continue
		}
		line := make([]string, len(layout.columns))
		for i, column := range layout.columns {
			at := position{column, row}
			switch {
			case row <= merged[column].rows:
				line[i] = merged[column].text
			case layout.uncalculated[at]:
				line[i] = b.calculate(sheet, at)
			case column <= len(values):
				line[i] = values[column-1]
			}
			if last := layout.mergedDownTo[at]; last > row {
				merged[column] = cell{text: repeatable(line[i]), rows: last}
			}
		}
		table.row(line)
		if out.text.Len() > MaxTextSize {
			return errTextSize
		}
	}
	table.close()
	return rows.Error()
}

// calculate returns the value of a formula that the file has none for, or else the formula itself.
func (b workbook) calculate(sheet string, at position) string {
	name, _ := excelize.CoordinatesToCellName(at.column, at.row) // it was read from such a name
	value, err := b.cells.CalcCellValue(sheet, name)
	if err == nil {
		return value
	}
	formula, _ := b.cells.GetCellFormula(sheet, name)
	return "=" + cmp.Or(formula, "?")
}
