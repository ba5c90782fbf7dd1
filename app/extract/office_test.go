package extract

import (
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/xuri/excelize/v2"
)

func run(text string) string { return "<w:r><w:t>" + text + "</w:t></w:r>" }

func paragraph(properties, runs string) string {
	return "<w:p><w:pPr>" + properties + "</w:pPr>" + runs + "</w:p>"
}

func docx(body string) []byte {
	return parts{
		"_rels/.rels":       links("officeDocument", "word/document.xml"),
		"word/document.xml": "<w:document><w:body>" + body + "</w:body></w:document>",
		"word/_rels/document.xml.rels": links(
			"styles", "styles.xml", "numbering", "/word/numbering.xml", "footnotes", "notes.xml", "footer", "foot.xml"),
		"word/styles.xml": `<w:styles><w:style w:styleId="Titre2"><w:name w:val="heading 2"/></w:style>
			<w:style w:styleId="Void"><w:rPr><w:strike/></w:rPr></w:style>
			<w:style w:styleId="Old"><w:basedOn w:val="Void"/></w:style></w:styles>`,
		"word/numbering.xml": `<w:numbering><w:abstractNum w:abstractNumId="0">
			<w:lvl w:ilvl="0"><w:start w:val="3"/><w:lvlText w:val="%1."/></w:lvl>
			<w:lvl w:ilvl="1"><w:numFmt w:val="lowerRoman"/><w:lvlText w:val="%1(%2)"/></w:lvl>
			</w:abstractNum><w:num w:numId="1"><w:abstractNumId w:val="0"/></w:num></w:numbering>`,
		"word/notes.xml": `<w:footnotes><w:footnote w:id="2">` +
			paragraph("", run("A note")+`<w:r><w:footnoteReference w:id="2"/></w:r>`) + `</w:footnote></w:footnotes>`,
		"word/foot.xml": "<w:ftr>" + paragraph("", run("Footer")) + "</w:ftr>",
	}.zipped()
}

func docxBody() string {
	item := func(level string) string {
		return `<w:numPr><w:ilvl w:val="` + level + `"/><w:numId w:val="1"/></w:numPr>`
	}
	field := func(kind string) string { return `<w:r><w:fldChar w:fldCharType="` + kind + `"/></w:r>` }
	tc := func(properties, text string) string {
		return "<w:tc><w:tcPr>" + properties + "</w:tcPr>" + paragraph("", run(text)) + "</w:tc>"
	}
	textBox := "<w:txbxContent>" + paragraph("", run("Boxed")) + "</w:txbxContent>"
	return paragraph(`<w:pStyle w:val="Titre2"/>`, run("Plan")) +
		paragraph("", run("Kept ")+"<w:ins>"+run("new")+"</w:ins><w:del>"+run("old")+"</w:del>"+
			"<w:moveFrom>"+run("moved")+"</w:moveFrom><w:r><w:rPr><w:vanish/></w:rPr><w:t>hidden</w:t></w:r>"+
			`<w:r><w:footnoteReference w:id="2"/></w:r>`) +
		paragraph("", field("begin")+run("CODE")+field("separate")+run("Result")+field("end")+
			"<w:r><mc:AlternateContent><mc:Choice>"+textBox+"</mc:Choice><mc:Fallback>"+textBox+
			"</mc:Fallback></mc:AlternateContent></w:r>") +
		paragraph(item("0"), run("Three")) + paragraph(item("1"), run("Inner")) + paragraph(item("0"), run("Four")) +
		"<w:tbl><w:tr>" + tc(`<w:gridSpan w:val="2"/>`, "Place") + tc("", "Sum") + "</w:tr>" +
		"<w:tr>" + tc(`<w:vMerge w:val="restart"/>`, "North") + tc("", "a|b") + tc("", "1") + "</w:tr>" +
		"<w:tr>" + tc("<w:vMerge/>", "") + tc("", "c") + tc("", "2") + "</w:tr>" +
		"<w:tr><w:trPr><w:del/></w:trPr>" + tc("", "Gone") + "</w:tr></w:tbl>"
}

func TestDOCX(t *testing.T) {
	wantText(t, mustRead(t, "a.docx", docx(docxBody())), `## Plan

Kept new[^1]

[^1]: A note

Result

Boxed

3. Three
  3(i) Inner
4. Four

| Place |  | Sum |
| North | a\|b | 1 |
| North | c | 2 |

Footer`)
}

func pptx(slides int, shapes string) []byte {
	list := strings.Repeat(`<p:sldId id="256" r:id="slide"/>`, slides)
	return parts{
		"_rels/.rels":                     links("officeDocument", "ppt/presentation.xml"),
		"ppt/presentation.xml":            "<p:presentation><p:sldIdLst>" + list + "</p:sldIdLst></p:presentation>",
		"ppt/_rels/presentation.xml.rels": links("slide", "slides/s.xml"),
		"ppt/slides/s.xml":                "<p:sld><p:cSld><p:spTree>" + shapes + "</p:spTree></p:cSld></p:sld>",
		"ppt/slides/_rels/s.xml.rels":     links("notesSlide", "../notes/n.xml", "chart", "../c.xml"),
		"ppt/notes/n.xml":                 "<p:notes>" + shape("body", "", "Smile") + shape("sldNum", "", "1") + "</p:notes>",
		"ppt/c.xml": `<c:chart><c:ser><c:tx><c:v>Sales</c:v></c:tx><c:cat><c:pt idx="0"><c:v>May</c:v></c:pt></c:cat>
			<c:val><c:pt idx="0"><c:v>4.4000000000000004</c:v></c:pt></c:val></c:ser></c:chart>`,
	}.zipped()
}

func shape(role, y, text string) string {
	properties := `<p:nvSpPr><p:nvPr><p:ph type="` + role + `"/></p:nvPr></p:nvSpPr>`
	if role == "" {
		properties = `<p:spPr><a:xfrm><a:off x="0" y="` + y + `"/><a:ext cx="9" cy="9"/></a:xfrm></p:spPr>`
	}
	return "<p:sp>" + properties + "<p:txBody><a:p><a:r><a:t>" + text + "</a:t></a:r></a:p></p:txBody></p:sp>"
}

func pptxShapes() string {
	return shape("", "50", "Below") + shape("", "10", "Above") + shape("body", "", "Point") + shape("title", "", "Title") +
		`<p:graphicFrame><a:graphic><a:graphicData><c:chart r:id="chart"/></a:graphicData></a:graphic></p:graphicFrame>`
}

func TestPPTX(t *testing.T) {
	wantText(t, mustRead(t, "a.pptx", pptx(1, pptxShapes())),
		"# Title\n\n- Point\n\n|  | May |\n| Sales | 4.4 |\n\nAbove\n\nBelow\n\nSpeaker notes: Smile")
	_, err := tryRead("a.pptx", pptx(MaxPages+1, ""))
	wantRefusal(t, err, OverLimit, "5,000")
}

func xlsx(t testing.TB, options ...excelize.Options) []byte {
	must := func(err error) {
		if err != nil {
			t.Fatal(err)
		}
	}
	book := excelize.NewFile()
	for at, row := range map[string][]any{
		"A1":  {"Sales of the year"},
		"A3":  {"Region", "Day", "Amount"},
		"A4":  {"North", time.Date(2024, 2, 1, 0, 0, 0, 0, time.UTC), 3},
		"A5":  {nil, nil, 4.5},
		"A7":  {"Total"},
		"A9":  {"Name", "Team", "Role"},
		"A10": {"Ann", "Blue", "Cook"},
	} {
		must(book.SetSheetRow("Sheet1", at, &row))
	}
	date, err := book.NewStyle(&excelize.Style{NumFmt: 14})
	must(err)
	must(book.SetCellStyle("Sheet1", "B4", "B4", date))
	must(book.MergeCell("Sheet1", "A4", "A5"))
	must(book.SetCellFormula("Sheet1", "C7", "SUM(C4:C5)"))
	_, err = book.NewSheet("Old")
	must(err)
	must(book.SetCellStr("Old", "XFD2", "far away"))
	must(book.SetSheetVisible("Old", false))
	var file strings.Builder
	must(book.Write(&file, options...))
	return []byte(file.String())
}

func TestXLSX(t *testing.T) {
	document := mustRead(t, "a.xlsx", xlsx(t))
	wantText(t, document, `# Sheet1

| Sales of the year |

| Region | Day | Amount |
| North | 2024-02-01 | 3 |
| North |  | 4.5 |
| Total |  | 7.5 |

| Name | Team | Role |
| Ann | Blue | Cook |

# Old (hidden sheet)

| far away |`)
	wantTables(t, document.Pages[0],
		"| Region | Day | Amount |", "| North | 2024-02-01 | 3 |\n| North |  | 4.5 |\n| Total |  | 7.5 |",
		"| Name | Team | Role |", "| Ann | Blue | Cook |")
}

func TestXLSXNumbersAreRightWhateverTheirFormat(t *testing.T) {
	custom := func(code string) excelize.Style { return excelize.Style{CustomNumFmt: &code} }
	for _, c := range []struct {
		value float64
		style excelize.Style
		want  string
	}{
		{2500, custom(`[>=1000000]0.0,,"M";[>=1000]0.0,"K";0`), "2500"},
		{-500, custom(`#,##0.00_);[Red]#,##0.00`), "-500.00"},
		{-500, custom(`#,##0.00;[Red]-#,##0.00`), "-500.00"},
		{12.5, custom(`General\ "kg"`), "12.5 kg"},
		{12, custom(`General" kg"`), "12 kg"},
		{-5, custom(`+0.0;[Red]0.0`), "-5.0"},
		{1234.5, custom(`#\ ##0.00\ "zł"`), "1,234.50 zł"},
		{-500, custom(`#,##0;(#,##0)`), "(500)"},
		{0.25, custom(`0%;[Red]0%`), "25%"},
		{4006381333931, excelize.Style{Font: &excelize.Font{Bold: true}}, "4006381333931"},
		{123456789.125, custom("General"), "123456789.125"},
		{45000, excelize.Style{NumFmt: 31}, "2023-03-15"},
		{0.5, excelize.Style{NumFmt: 33}, "12:00:00"},
		{45000.5, excelize.Style{NumFmt: 56}, "2023-03-15 12:00"},
	} {
		book := excelize.NewFile()
		style, styleErr := book.NewStyle(&c.style)
		var file strings.Builder
		err := errors.Join(styleErr, book.SetCellValue("Sheet1", "A1", c.value),
			book.SetCellStyle("Sheet1", "A1", "A1", style), book.Write(&file))
		if err != nil {
			t.Fatal(err)
		}
		wantText(t, mustRead(t, "a.xlsx", []byte(file.String())), "# Sheet1\n\n| "+c.want+" |")
	}
}

func TestChartsKeepTheirDatesAndPlaces(t *testing.T) {
	data := func(name, format, value string) string {
		return "<" + name + "><formatCode>" + format + "</formatCode><pt><v>" + value + "</v></pt></" + name + ">"
	}
	for series, want := range map[string]string{
		data("cat", `yyyy\-mm`, "45292.0") + data("val", `0 "days";[Red]0`, "3"): "|  | 2024-01-01 |\n|  | 3 |",
		data("xVal", "Standard", "1.5") + data("yVal", "General", "7"):           "|  | 1.5 |\n|  | 7 |",
	} {
		chart, err := parseXML(strings.NewReader("<chart><ser>"+series+"</ser></chart>"), "-", nil)
		if err != nil {
			t.Fatal(err)
		}
		if got := written(func(out *writer) { out.table(chartRows(chart)) }); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
