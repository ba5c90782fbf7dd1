// Package extract_test measures how fast files become text.
package extract_test

import (
	"bytes"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/xuri/excelize/v2"

	"github.com/chatkeep/chatkeep/app/extract"
	"github.com/chatkeep/chatkeep/app/extract/extracttest"
	"github.com/chatkeep/chatkeep/bench/measure"
)

var realPDFs = flag.String("pdfs", "", "a folder of real PDF files to measure too")

func TestMain(m *testing.M) {
	extract.ServeIfChild()
	m.Run()
}

func BenchmarkExtract(b *testing.B) {
	reader := extract.NewReader(b.TempDir())
	defer reader.Close()
	read := func(name string, content []byte) (pages int, seconds float64) {
		start := time.Now()
		document := measure.Must(reader.Read(b.Context(), name, bytes.NewReader(content)))
		return len(document.Pages), time.Since(start).Seconds()
	}

	_, first := read("first.pdf", pdf(1))
	fmt.Printf("The first PDF of a data folder, which compiles the engine: %.1f s\n", first)

	measure.Table("File", "Count", "Seconds", "Ten times as many", "Growth")
	for _, c := range []struct {
		name  string
		count int
		make  func(int) []byte
	}{{"pages.pdf", 200, pdf}, {"rows.csv", 50_000, csv}, {"rows.xlsx", 5000, xlsx}, {"paragraphs.html", 20_000, html}} {
		_, small := read(c.name, c.make(c.count))
		_, large := read(c.name, c.make(10*c.count))
		measure.Row("%s | %d | %.2f | %.2f | %.1f", c.name, c.count, small, large, large/small)
	}

	measure.Table("PDF", "Pages", "Pages a second", "At least 100")
	speed := func(name string, content []byte) {
		pages, seconds := read(name, content)
		rate := float64(pages) / seconds
		measure.Row("%s | %d | %.0f | %s", name, pages, rate, measure.Verdict(rate >= 100))
	}
	speed("made.pdf", pdf(500))
	if *realPDFs != "" {
		for _, path := range measure.Must(filepath.Glob(filepath.Join(*realPDFs, "*.pdf"))) {
			speed(filepath.Base(path), measure.Must(os.ReadFile(path)))
		}
	}
}

const sentence = "The committee read the figures of the last quarter, and found them sound."

// pdf has 50 lines and 3,650 characters on each page.
func pdf(pages int) []byte {
	page := extracttest.Text(50, 740, slices.Repeat([]string{sentence}, 50)...)
	return extracttest.PDF(slices.Repeat([]string{page}, pages)...)
}

func csv(rows int) []byte { return bytes.Repeat([]byte("North;2024-02-01;12,5;"+sentence+"\n"), rows) }

func html(paragraphs int) []byte { return bytes.Repeat([]byte("<p>"+sentence+"</p>"), paragraphs) }

func xlsx(rows int) []byte {
	book := excelize.NewFile()
	sheet := measure.Must(book.NewStreamWriter("Sheet1"))
	for row := 1; row <= rows; row++ {
		measure.Must(0, sheet.SetRow(fmt.Sprint("A", row), []any{"North", row, 12.5, sentence}))
	}
	measure.Must(0, sheet.Flush())
	return measure.Must(book.WriteToBuffer()).Bytes()
}
