package extract

import (
	"errors"
	"math"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"
)

// fuzzFormat checks that any content gives a typed error or a well-formed document.
func fuzzFormat(f *testing.F, name string, pack func(string) []byte, seeds ...string) {
	for _, seed := range seeds {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, content string) {
		document, err := tryRead(name, pack(content))
		if _, typed := errors.AsType[*Error](err); err != nil && !typed {
			t.Fatal(err)
		}
		for _, page := range document.Pages {
			checkPage(t, page)
		}
	})
}

func checkPage(t *testing.T, page Page) {
	if !utf8.ValidString(page.Text) || strings.Contains(page.Text, "\x00") {
		t.Fatalf("not text: %q", page.Text)
	}
	end := 0
	for _, table := range page.Tables {
		if table.Start < end || table.End < table.Start || table.End > len(page.Text) {
			t.Fatalf("the table %+v is out of place in %q", table, page.Text)
		}
		if !strings.Contains(page.Text[end:table.Start], table.Heading) {
			t.Fatalf("the heading of %+v is not above it in %q", table, page.Text)
		}
		end = table.End
	}
}

func plain(content string) []byte { return []byte(content) }

func FuzzCSV(f *testing.F) {
	fuzzFormat(f, "a.csv", plain, "sep=;\nTitle\n\na;b\n1;\"2\n3\"\n\nc;d\n")
}
func FuzzMarkdown(f *testing.F) { fuzzFormat(f, "a.md", plain, "a|b\n-|-\n1|2\n\ntext") }
func FuzzHTML(f *testing.F)     { fuzzFormat(f, "a.html", plain, htmlPage) }
func FuzzRTF(f *testing.F)      { fuzzFormat(f, "a.rtf", plain, rtfFile) }
func FuzzDOCX(f *testing.F)     { fuzzFormat(f, "a.docx", docx, docxBody()) }
func FuzzEPUB(f *testing.F)     { fuzzFormat(f, "a.epub", plain, string(epub(""))) }

func FuzzPPTX(f *testing.F) {
	fuzzFormat(f, "a.pptx", func(shapes string) []byte { return pptx(1, shapes) }, pptxShapes())
}

func FuzzODT(f *testing.F) {
	fuzzFormat(f, "a.odt", func(body string) []byte { return odt("", body) }, odtBody)
}

func FuzzXLSX(f *testing.F) {
	book, err := openArchive(formatXLSX, xlsx(f))
	if err != nil {
		f.Fatal(err)
	}
	unpacked := parts{}
	for name, part := range book.parts {
		content, _ := book.bytes(name)
		unpacked[part.Name] = string(content)
	}
	const sheet = "xl/worksheets/sheet1.xml"
	fuzzFormat(f, "a.xlsx", func(content string) []byte {
		unpacked[sheet] = content
		return unpacked.zipped()
	}, unpacked[sheet])
}

// FuzzPDFLayout places characters anywhere, five bytes for each, and checks that no letter is lost or doubled.
func FuzzPDFLayout(f *testing.F) {
	f.Add([]byte("\x00\x01\x01\x03\x00\x01\x05\x01\x03\x00\x00\x40\x01\x03\x00\x02\x00\x00\x00\x00" +
		"\x00\x01\x09\x03\x00\x01\x05\x09\x03\x00\x03\x40\x09\x03\x00"))
	alphabet := []string{"x", " ", "\n", "ש", "1", "\u064B", endHyphen, ".", "本", "¨", "(", ""}
	f.Fuzz(func(t *testing.T, data []byte) {
		var chars []*pdfChar
		letters := 0
		for c := range slices.Chunk(data[:len(data)/5*5], 5) {
			char := &pdfChar{Text: alphabet[int(c[0])%len(alphabet)], Angle: float64(c[4]/32) * math.Pi / 4}
			at := &char.PointPosition
			at.Left, at.Top = float64(c[1]), -float64(c[2])
			at.Right, at.Bottom = at.Left+float64(c[3]%8), at.Top-float64(c[3]%12)
			chars = append(chars, char)
			letters += strings.Count(char.Text, "ש")
		}
		var out writer
		writePDFPage(&out, chars, hyphenation{})
		checkPage(t, out.page())
		if got := strings.Count(out.text.String(), "ש"); got != letters {
			t.Fatalf("%d letters became %d", letters, got)
		}
	})
}
