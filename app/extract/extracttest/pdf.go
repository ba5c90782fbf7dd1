// Package extracttest makes small PDF files for tests and benchmarks.
package extracttest

import (
	"bytes"
	"cmp"
	"fmt"
	"strings"
)

// Picture is the content of a page that shows a grey picture and no text, as a scan does.
const Picture = "q 300 0 0 300 0 0 cm BI /W 1 /H 1 /BPC 8 /CS /G /F /AHx ID 80> EI Q\n"

// Text draws lines in 10-point Helvetica, 12 points apart, downwards from a place. The page is 612 by 792 points.
func Text(x, y int, lines ...string) string {
	var content strings.Builder
	for i, line := range lines {
		fmt.Fprintf(&content, "BT /F1 10 Tf %d %d Td (%s) Tj ET\n", x, y-12*i, line)
	}
	return content.String()
}

// File describes a PDF. Its entries are PDF source text.
type File struct {
	// Pages has what each page draws.
	Pages []string
	// Font is a name for the font, in place of Helvetica.
	Font string
	// ToUnicode maps the font's codes to other characters than Helvetica's, as in "<41> <05D0>".
	ToUnicode []string
	// Field is the entries of a form's field on the first page.
	Field string
	// Trailer is more entries for the trailer.
	Trailer string
	// Padding is a number of bytes that only make the file larger.
	Padding int
}

// PDF returns a file with these pages.
func PDF(pages ...string) []byte { return File{Pages: pages}.Bytes() }

// Bytes writes the file.
func (f File) Bytes() []byte {
	const firstPage = 6
	var kids strings.Builder
	for i := range f.Pages {
		fmt.Fprintf(&kids, "%d 0 R ", firstPage+2*i)
	}
	form, annotations := "", ""
	if f.Field != "" {
		form, annotations = "/AcroForm<</Fields[5 0 R]>>", "/Annots[5 0 R]"
	}
	font := cmp.Or(f.Font, "Helvetica")
	objects := []string{
		"<</Type/Catalog/Pages 2 0 R" + form + ">>",
		fmt.Sprintf("<</Type/Pages/Kids[%s]/Count %d/MediaBox[0 0 612 792]>>", &kids, len(f.Pages)),
		"<</Type/Font/Subtype/Type1/BaseFont/" + font + "/Encoding/WinAnsiEncoding/ToUnicode 4 0 R>>",
		stream(fmt.Sprintf("%d beginbfchar\n%s\nendbfchar", len(f.ToUnicode), strings.Join(f.ToUnicode, "\n"))),
		"<</Type/Annot/Subtype/Widget/Rect[0 0 99 20]" + f.Field + ">>",
	}
	for _, content := range f.Pages {
		const page = "<</Type/Page/Parent 2 0 R/Resources<</Font<</F1 3 0 R>>>>/Contents %d 0 R%s>>"
		objects = append(objects, fmt.Sprintf(page, len(objects)+2, annotations), stream(content))
		annotations = ""
	}

	file := bytes.NewBufferString("%PDF-1.4\n" + strings.Repeat(" ", f.Padding))
	var index strings.Builder
	for i, object := range objects {
		fmt.Fprintf(&index, "%010d 00000 n \n", file.Len())
		fmt.Fprintf(file, "%d 0 obj\n%s\nendobj\n", i+1, object)
	}
	start := file.Len()
	fmt.Fprintf(file, "xref\n0 %d\n0000000000 65535 f \n%s", len(objects)+1, &index)
	fmt.Fprintf(file, "trailer\n<</Size %d/Root 1 0 R%s>>\nstartxref\n%d\n%%%%EOF\n", len(objects)+1, f.Trailer, start)
	return file.Bytes()
}

func stream(content string) string {
	return fmt.Sprintf("<</Length %d>>\nstream\n%s\nendstream", len(content), content)
}
