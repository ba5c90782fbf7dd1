package extract

import (
	"archive/zip"
	"bytes"
	"slices"
	"strings"
	"testing"

	"github.com/xuri/excelize/v2"
	"golang.org/x/text/encoding/unicode"

	"github.com/chatkeep/chatkeep/app/extract/extracttest"
)

func wantTables(t *testing.T, page Page, headingsAndRows ...string) {
	t.Helper()
	var got []string
	for _, table := range page.Tables {
		got = append(got, table.Heading, page.Text[table.Start:table.End])
	}
	if !slices.Equal(got, headingsAndRows) {
		t.Errorf("got the tables %q, want %q", got, headingsAndRows)
	}
}

func TestCSVAsPeopleSaveIt(t *testing.T) {
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(
		"Name\tPrice\r\nCafé\t1,5\r\nTea\t2\r\n")
	for name, content := range map[string]string{
		"commas":       "Name,Price\nCafé,\"1,5\"\nTea,2",
		"semicolons":   "Name;Price\nCafé;1,5\nTea;2\n",
		"bars":         "Name|Price\nCafé|1,5\nTea|2\n",
		"stated":       "\uFEFFsep=:\r\nName:Price\r\nCafé:1,5\r\nTea:2\r\n",
		"old Mac":      "Name;Price\rCafé;1,5\rTea;2\r",
		"Windows-1252": "Name;Price\nCaf\xE9;1,5\nTea;2\n",
		"UTF-16":       utf16,
		"empty rows":   "\n;\nName;Price;;\n\nCafé; \"1,5\"\n;;\nTea;2;\n\n",
		"title rows":   "Prices, in euros\nMay\n\nName;Price\nCafé;1,5\nTea;2\n",
	} {
		t.Run(name, func(t *testing.T) {
			page := mustRead(t, "a.csv", []byte(content)).Pages[0]
			page.Tables = page.Tables[len(page.Tables)-1:]
			wantTables(t, page, "| Name | Price |", "| Café | 1,5 |\n| Tea | 2 |")
		})
	}
	wantText(t, mustRead(t, "a.csv", []byte("Betrag\n1,50\n-1.002,75\n3\n")), "| Betrag |\n| 1,50 |\n| -1.002,75 |\n| 3 |")
	wantText(t, mustRead(t, "a.csv", []byte("Prix\n€ 1,50\n1 234,75 €\n")), "| Prix |\n| € 1,50 |\n| 1 234,75 € |")
	wantText(t, mustRead(t, "a.csv", []byte("x,y\n1,50\n")), "| x | y |\n| 1 | 50 |")
	ragged := "Title\na,b,c\n1\n1,2,3,4\n5\" nail,\"two\nlines\",3\n"
	wantText(t, mustRead(t, "a.csv", []byte(ragged)),
		"| Title |\n| a | b | c |\n| 1 |\n| 1 | 2 | 3 | 4 |\n| 5\" nail | two lines | 3 |")
}

func TestCSVKeepsItsRowsWhateverTheQuotes(t *testing.T) {
	for content, want := range map[string]string{
		"Song\tSales\n\"Heroes\" live\t5\nLow\t6\n\"Fame\"\t7": `Song | Sales / "Heroes" live | 5 / Low | 6 / Fame | 7`,
		"Song,Sales\n\"Heroes,5\nLow,6\n":                      `Song | Sales / "Heroes | 5 / Low | 6`,
		"\"a \"\"b\"\"\" , \"c\" \n\"\",\"\"\"\"\n":            `a "b" | c /  | "`,
		"1,\"a;b;c\"\n2,\"d;e;f\"\n":                           `1 | a;b;c / 2 | d;e;f`,
		"5\" nail;2\n6\" nail;3\n":                             `5" nail | 2 / 6" nail | 3`,
	} {
		wantText(t, mustRead(t, "a.csv", []byte(content)), "| "+strings.ReplaceAll(want, " / ", " |\n| ")+" |")
	}
}

func TestNameWithNoKnownEndingGoesByTheContent(t *testing.T) {
	wantText(t, mustRead(t, "2301.12345v2", extracttest.PDF(draw(50, 700, "A paper"))), "A paper")
	wantText(t, mustRead(t, "attachment", docx("<w:p><w:r><w:t>A letter</w:t></w:r></w:p>")), "A letter\n\nFooter")
	_, err := tryRead("attachment", parts{"a.txt": "Packed"}.zipped())
	wantRefusal(t, err, Unsupported, "not supported")
}

func TestMarkdownStaysAsItIs(t *testing.T) {
	const text = "# A  title\n\n| a | b |\n|---|:-:|\n| 1 | 2 |\n\n    code\n"
	document := mustRead(t, "a.md", []byte(strings.ReplaceAll(text, "\n", "\r\n")))
	wantText(t, document, text)
	wantTables(t, document.Pages[0], "| a | b |\n|---|:-:|", "| 1 | 2 |\n")
	wantText(t, mustRead(t, "main.go", []byte("package main")), "package main")
}

const htmlPage = `<title>Ducks</title><style>p{color:red}</style><nav>Home</nav><h2>Ponds &amp;
	lakes</h2><p>One <b>bo</b>ld<br>line, 10<sup>3</sup><script>x()</script><span hidden>no</span></p>
	<ol start=4 type=a><li><p>Fourth<ul><li>Inner</ul><li>Fifth</ol><pre>a  b</pre>
	<table><tr><th>Kind<th colspan=2>Size<tr><td rowspan=2>Teal<td>1<td>2<tr><td>3<td>4</table>
	<input type=checkbox checked> Agreed <input value=Ann>`

func TestHTML(t *testing.T) {
	const body = "## Ponds & lakes\n\nOne bold\nline, 10^3\n\nd. Fourth\n  - Inner\ne. Fifth\n\na  b\n\n" +
		"| Kind | Size |\n| Teal | 1 | 2 |\n| Teal | 3 | 4 |\n\n"
	wantText(t, mustRead(t, "a.html", []byte(htmlPage)), "Ducks\n\nHome\n\n"+body+"☒ Agreed Ann")
	title, text, err := WebPage([]byte(htmlPage), "text/html")
	if title != "Ducks" || text != body+"Agreed" || err != nil {
		t.Errorf("the web page is %q, %q, %v", title, text, err)
	}

	wantText(t, mustRead(t, "a.html", []byte("<meta charset=windows-1251>\xC4\xE0")), "Да")
	if _, text, _ := WebPage([]byte("\x93\xFA\x96\x7B"), "text/html; charset=Shift_JIS"); text != "日本" {
		t.Errorf("got %q", text)
	}
}

func epub(encrypted string) []byte {
	return parts{
		"META-INF/container.xml":  `<container><rootfile full-path="book/a.opf"/></container>`,
		"META-INF/encryption.xml": `<encryption><CipherReference URI="` + encrypted + `"/></encryption>`,
		"book/a.opf": `<package><item id="a" href="a.xhtml" media-type="application/xhtml+xml"/>
			<item id="z" href="z%201.xhtml" media-type="application/xhtml+xml"/>
			<spine><itemref idref="z"/><itemref idref="a"/></spine></package>`,
		"book/a.xhtml":   `<html><head><title/></head><body><p>Second<br/>part</p></body></html>`,
		"book/z 1.xhtml": `<html><body><script src="a.js"/><p>First</p></body></html>`,
	}.zipped()
}

func TestEPUB(t *testing.T) {
	wantText(t, mustRead(t, "a.epub", epub("book/font.otf")), "First\n\nSecond\npart")
}

func odt(manifest, body string) []byte {
	return parts{
		"mimetype":              "application/vnd.oasis.opendocument.text",
		"META-INF/manifest.xml": "<manifest>" + manifest + "</manifest>",
		"content.xml": `<document><list-style name="L"><list-level-style-number level="1" num-format="A" num-suffix=")"/>
			</list-style><body><text>` + body + "</text></body></document>",
	}.zipped()
}

const odtBody = `<tracked-changes><p>Gone</p></tracked-changes><h outline-level="2">Plan</h>
	<p>One<s c="2"/>two<note><note-citation>7</note-citation><note-body><p>A note</p></note-body></note><frame>
	<text-box><p>Boxed</p></text-box></frame></p>
	<list style-name="L"><list-item><p>First</p><list><list-item><p>Inner</p></list-item></list></list-item>
	<list-item><p>Second</p></list-item></list>
	<table><table-row><table-cell number-columns-spanned="2"><p>a</p></table-cell><covered-table-cell/>
	<table-cell number-columns-repeated="2"><p>b</p></table-cell></table-row></table>`

func TestODT(t *testing.T) {
	wantText(t, mustRead(t, "a.odt", odt("", odtBody)),
		"## Plan\n\nOne  two[^1]\n\n[^1]: A note\n\nBoxed\n\nA) First\n  - Inner\nB) Second\n\n| a |  | b | b |")
}

const rtfFile = `{\rtf1\ansi\ansicpg1252\deff0{\fonttbl{\f0 Arial;}{\f1\fcharset128 Mincho;}}{\*\unknown no}
Caf\'e9 {\f1 \'93\'fa\'96\'7b} \u-10179?\u-8704?{\deleted old}{\v hidden} \{x\}{\footnote A note}\par
{\field{\*\fldinst HYPERLINK}{\fldrslt Link}}{\pict\bin3 }}}}\par
{\listtext 1.\tab}Item\par
\trowd\intbl a\cell b\par c\cell\row\pard End}`

func TestRTF(t *testing.T) {
	wantText(t, mustRead(t, "a.rtf", []byte(rtfFile)),
		"Café 日本 😀 {x}[^1]\n\n[^1]: A note\n\nLink\n\n1. Item\n\n| a | b c |\n\nEnd")
}

func TestRefusalsNameTheCause(t *testing.T) {
	word := docx(docxBody())
	locked := xlsx(t, excelize.Options{Password: "secret"})
	streamName := func(name string) []byte {
		encoded, _ := unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM).NewEncoder().Bytes([]byte(name))
		return append(append(encoded, make([]byte, 64-len(encoded))...), byte(len(encoded)+2))
	}
	oldWord := bytes.Replace(locked, streamName("EncryptedPackage"), streamName("WordDocument"), 1)
	var bomb bytes.Buffer
	archive := zip.NewWriter(&bomb)
	_, _ = archive.CreateRaw(&zip.FileHeader{Name: "word/document.xml", UncompressedSize64: maxUnpackedSize + 1})
	_ = archive.Close()

	for _, c := range []struct {
		name    string
		content []byte
		cause   Cause
		words   string
	}{
		{"empty.pdf", nil, NoText, "empty"},
		{"blank.txt", []byte(" \n"), NoText, "no text"},
		{"locked.xlsx", locked, Password, "password"},
		{"locked.odt", odt("<encryption-data/>", ""), Password, "password"},
		{"locked.epub", epub("book/a.xhtml"), Password, "DRM"},
		{"old.doc", oldWord, OldFormat, "Save the file as .docx"},
		{"renamed.docx", oldWord, OldFormat, "old .doc format"},
		{"cut.docx", word[:len(word)/2], Damaged, "Word file is damaged"},
		{"flipped.docx", bytes.Replace(word, []byte("Plan"), []byte("Plot"), 1), Damaged, "damaged"},
		{"malformed.docx", docx("<w:p>"), Damaged, "damaged"},
		{"deep.docx", docx(strings.Repeat("<a>", 1e5) + strings.Repeat("</a>", 1e5)), Damaged, "damaged"},
		{"cut.rtf", []byte(rtfFile[:150]), Damaged, "RTF file is damaged"},
		{"word.xlsx", word, WrongName, "Word format"},
		{"pdf.txt", extracttest.PDF(""), WrongName, "PDF format"},
		{"page.pdf", []byte("<html>Not found</html>"), WrongName, "HTML"},
		{"noise.csv", []byte("\x00\x01\x02\x03\x04\x05"), WrongName, "not text"},
		{"noise.bin", []byte("\x00\x01\x02\x03\x04\x05"), Unsupported, "not supported"},
		{"bomb.docx", bomb.Bytes(), OverLimit, "unpacked"},
		{"deep.html", bytes.Repeat([]byte("<div>"), 1e4), OverLimit, "nested"},
	} {
		t.Run(c.name, func(t *testing.T) {
			_, err := tryRead(c.name, c.content)
			wantRefusal(t, err, c.cause, c.words)
		})
	}
}

func TestCheck(t *testing.T) {
	wantRefusal(t, Check("a.XLS", 1), OldFormat, ".xlsx")
	wantRefusal(t, Check("a.exe", 1), Unsupported, "PDF, DOCX")
	wantRefusal(t, Check("a.pdf", MaxFileSize+1), OverLimit, "100 MB")
	if err := Check("a.PDF", MaxFileSize); err != nil {
		t.Error(err)
	}
}

func TestTextSizeLimit(t *testing.T) {
	_, err := tryRead("a.txt", bytes.Repeat([]byte("a"), MaxTextSize+1))
	wantRefusal(t, err, OverLimit, "too much text")
}
