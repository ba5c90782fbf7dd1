package extract

import (
	"bytes"
	"fmt"
	"image/color"
	"image/jpeg"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/chatkeep/chatkeep/app/extract/extracttest"
)

var (
	draw = extracttest.Text

	leftColumn = []string{
		"The harbour was closed for most of the", "winter because the ice had grown too",
		"thick for the small boats to break, and", "the fishermen waited in their homes.",
	}
	rightColumn = []string{
		"Meanwhile the council met each week", "to talk about the price of salt and of",
		"rope, which had risen sharply since the", "storms of the autumn had come again.",
	}
)

func TestPDFLayout(t *testing.T) {
	left, right := strings.Join(leftColumn, " "), strings.Join(rightColumn, " ")
	var across strings.Builder
	for i := range leftColumn {
		across.WriteString(draw(50, 700-12*i, leftColumn[i]) + draw(320, 700-12*i, rightColumn[i]))
	}
	for name, c := range map[string]struct{ page, want string }{
		"columns":                       {draw(50, 700, leftColumn...) + draw(320, 700, rightColumn...), left + "\n\n" + right},
		"columns drawn across the page": {across.String(), left + "\n\n" + right},
		"drawn backwards": {
			draw(320, 700, rightColumn...) + draw(50, 700, leftColumn...) + draw(50, 760, "Title"),
			"Title\n\n" + left + "\n\n" + right,
		},
		"on its side": {"0 1 -1 0 792 0 cm\n" + draw(50, 700, leftColumn...), left},
		"hyphens": {
			draw(50, 700, "A long-term plan needs a commit-", "tee, and this one is really a long-", "term plan."),
			"A long-term plan needs a committee, and this one is really a long-term plan.",
		},
		"a table with an empty cell and one that wraps": {
			draw(50, 700, "Item") + draw(150, 700, "Note") + draw(300, 700, "Price") +
				draw(50, 686, "Salt") + draw(150, 686, "From the", "coast") + draw(300, 686, "12") +
				draw(50, 660, "Rope") + draw(300, 660, "30") + draw(50, 646, "End"),
			"| Item | Note | Price |\n| Salt | From the coast | 12 |\n| Rope |  | 30 |\n\nEnd",
		},
	} {
		t.Run(name, func(t *testing.T) { wantText(t, mustRead(t, "a.pdf", extracttest.PDF(c.page)), c.want) })
	}
}

func TestPDFCharacters(t *testing.T) {
	codes := []string{
		"<41> <05E9>", "<42> <05DC>", "<43> <05D5>", "<44> <05DD>", // A to D spell shalom
		"<45> <06440627>", "<47> <0633>", "<48> <0645>", // E is lam and alef in one glyph
		"<46> <FB01>", "<4A> <D83DDE00>", "<4B> <2F47>", "<4D> <672C>",
	}
	for drawn, want := range map[string]string{
		"DCBA go 12 DCBA":     "שלום go 12 שלום",
		"1,234 DCBA":          "שלום 1,234",
		"say DCBA to them":    "say שלום to them",
		"HEG":                 "سلام",
		"Fne J":               "fine 😀",
		"KM":                  "日本",
		"one . . . . . . . 7": "one … 7",
	} {
		file := extracttest.File{Pages: []string{draw(50, 700, drawn)}, ToUnicode: codes}
		wantText(t, mustRead(t, "a.pdf", file.Bytes()), want)
	}
	full := strings.Repeat("M", 20)
	file := extracttest.File{Pages: []string{draw(50, 700, full, full)}, ToUnicode: codes}
	wantText(t, mustRead(t, "a.pdf", file.Bytes()), strings.Repeat("本", 40))
}

func TestPDFFormValues(t *testing.T) {
	file := extracttest.File{Pages: []string{draw(50, 700, "Form")}, Field: "/FT/Tx/T(name)/V(Alice)"}
	wantText(t, mustRead(t, "a.pdf", file.Bytes()), "Form\n\n- name: Alice")
}

func TestPartlyScannedPDFNamesItsPages(t *testing.T) {
	document := mustRead(t, "a.pdf", extracttest.PDF(extracttest.Picture, draw(50, 700, "Two"), "", extracttest.Picture))
	if !slices.Equal(document.Scanned, []int{1, 4}) || document.Pages[1].Number != 2 || !document.Paged {
		t.Errorf("got %+v", document)
	}
}

func TestStampDoesNotMakeAScanText(t *testing.T) {
	const sheet = "q 2 0 0 2.5 0 0 cm " + extracttest.Picture + "Q\n"
	first, second := draw(50, 20, "Scanned with an app, 1/2"), draw(50, 20, "Scanned with an app, 2/2")
	_, err := tryRead("a.pdf", extracttest.PDF(sheet+first, sheet+second))
	wantScan(t, err, 2)
	_, err = tryRead("a.pdf", extracttest.PDF(sheet+first))
	wantScan(t, err, 1)
	var strips string
	for i := range 3 {
		strips += fmt.Sprintf("q 2 0 0 0.8 0 %d cm %sQ\n", i*240, extracttest.Picture)
	}
	_, err = tryRead("a.pdf", extracttest.PDF(strips+first, strips+second))
	wantScan(t, err, 2)

	flyer := "q 2 0 0 1.8 0 250 cm " + extracttest.Picture + "Q\n" + draw(80, 150, "Concert on Friday")
	wantText(t, mustRead(t, "a.pdf", extracttest.PDF(flyer)), "Concert on Friday")
	receipts := extracttest.PDF(sheet+draw(80, 600, "Received: 1,200"), sheet+draw(80, 600, "Received: 990"))
	if scanned := mustRead(t, "a.pdf", receipts).Scanned; len(scanned) > 0 {
		t.Errorf("receipts on a letterhead were taken for the scans %v", scanned)
	}

	slide, logo := sheet+draw(50, 700, "A title over a photo"), extracttest.Picture+first
	document := mustRead(t, "a.pdf", extracttest.PDF(slide, sheet+first, logo, logo, sheet+second, extracttest.Picture))
	if !slices.Equal(document.Scanned, []int{2, 5, 6}) || document.Pages[1].Text == "" {
		t.Errorf("got %+v", document)
	}
}

func TestScanIsRefusedAndCanBeShown(t *testing.T) {
	reader := newTestReader(t)
	scan := bytes.NewReader(extracttest.PDF(extracttest.Picture, extracttest.Picture))
	_, err := reader.Read(t.Context(), "scan.pdf", scan)
	wantScan(t, err, 2)
	images, err := reader.Render(t.Context(), scan, []int{2})
	if err != nil {
		t.Fatal(err)
	}
	page, err := jpeg.Decode(bytes.NewReader(images[0]))
	if err != nil {
		t.Fatal(err)
	}
	grey := func(x, y int) uint8 { return color.GrayModel.Convert(page.At(x, y)).(color.Gray).Y }
	if page.Bounds().Dy() != imageSize || grey(100, 100) < 250 || grey(100, 1400)/16 != 8 {
		t.Errorf("the image is %v, with paper %d and picture %d", page.Bounds(), grey(100, 100), grey(100, 1400))
	}
	_, err = reader.Render(t.Context(), scan, []int{3})
	wantRefusal(t, err, OverLimit, "no page 3")
}

func TestPDFRefusals(t *testing.T) {
	key := strings.Repeat("ab", 32)
	locked := extracttest.File{
		Pages:   []string{draw(50, 700, "Secret")},
		Trailer: "/ID[<01><01>]/Encrypt<</Filter/Standard/V 1/R 2/P -4/O<" + key + ">/U<" + key + ">>>",
	}
	_, err := tryRead("a.pdf", locked.Bytes())
	wantRefusal(t, err, Password, "password")

	whole := extracttest.PDF(draw(50, 700, leftColumn...), draw(50, 700, rightColumn...))
	for _, size := range []int{20, len(whole) / 2, len(whole) * 2 / 3} {
		_, err = tryRead("a.pdf", whole[:size])
		wantRefusal(t, err, Damaged, "damaged")
	}

	pages := append(make([]string, MaxPages-1), draw(50, 700, "Last"))
	if last := mustRead(t, "a.pdf", extracttest.PDF(pages...)).Pages[MaxPages-1]; last.Text != "Last" {
		t.Errorf("the last page is %+v", last)
	}
	_, err = tryRead("a.pdf", extracttest.PDF(append(pages, "")...))
	wantRefusal(t, err, OverLimit, "5,000 pages")
}

func TestDamagedCacheIsThrownAway(t *testing.T) {
	file := extracttest.PDF(draw(50, 700, "Hello"))
	mustRead(t, "a.pdf", file)
	data := t.TempDir()
	if err := os.CopyFS(data, os.DirFS(testData)); err != nil {
		t.Fatal(err)
	}
	cached, _ := filepath.Glob(filepath.Join(data, CacheFolder, "code", "*", "*"))
	if len(cached) != 1 {
		t.Fatalf("the cache has %v", cached)
	}
	if err := os.Truncate(cached[0], 1<<20); err != nil {
		t.Fatal(err)
	}
	if _, err := startCached(filepath.Join(data, CacheFolder)); err == nil {
		t.Error("the damaged code was loaded")
	}
	if _, err := os.Stat(cached[0]); err == nil {
		t.Error("the damaged code is still there")
	}
}
