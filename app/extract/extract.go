// Package extract turns files into text, page by page. The work is done in child processes of this
// program, so that a bad file costs that file alone.
package extract

import (
	"path"
	"strings"
	"time"
)

// The limits of one file.
const (
	// MaxFileSize is the size of the largest file, in bytes.
	MaxFileSize = 100 << 20
	// MaxPages is the most pages, slides or sheets.
	MaxPages = 5000
	// MaxTextSize is the most text, in bytes. It leaves room for the bars between a large CSV file's cells.
	MaxTextSize = 150 << 20
	// MaxImages is the most pages that one call of Render takes.
	MaxImages = 50

	maxUnpackedSize = 500 << 20
	maxMemory       = 1536 << 20
	maxTime         = 5 * time.Minute
)

// Document is the text of a file.
type Document struct {
	// Pages has every page, slide or sheet in order, also the empty ones.
	Pages []Page
	// Paged is false for a format with no fixed pages, such as DOCX or CSV. All its text is one Page.
	Paged bool
	// Scanned has the numbers of a PDF's pages that show a picture or drawing but have no text, or only a stamp.
	Scanned []int
	// AssumedEncoding is the encoding that was guessed for a file that is not Unicode and declares no other.
	AssumedEncoding string
}

// Page is a page, a slide or a sheet.
type Page struct {
	// Number counts from 1.
	Number int
	// Text is valid UTF-8. A blank line parts paragraphs, a heading starts with #, and each row of
	// a table is a line such as "| a | b |".
	Text string
	// Tables are in the order of the text, and do not overlap.
	Tables []Table
}

// Table says which heading belongs to some rows, so that a passage that starts among them can repeat it.
type Table struct {
	// Heading is the lines that name the columns, with no line break at the end.
	Heading string
	// Start and End are byte offsets into the page's Text. They enclose the rows below the heading.
	Start, End int
}

// Text returns the text of all pages.
func (d Document) Text() string {
	var texts []string
	for _, page := range d.Pages {
		if page.Text != "" {
			texts = append(texts, page.Text)
		}
	}
	return strings.Join(texts, "\n\n")
}

// format is a kind of file, under the name that users know it by.
type format string

const (
	formatPDF  format = "PDF"
	formatDOCX format = "Word"
	formatXLSX format = "Excel"
	formatPPTX format = "PowerPoint"
	formatODT  format = "OpenDocument text"
	formatEPUB format = "EPUB"
	formatRTF  format = "RTF"
	formatHTML format = "HTML"
	formatCSV  format = "CSV"
	formatText format = "text"
)

var formats = map[string]format{
	".pdf":  formatPDF,
	".docx": formatDOCX, ".docm": formatDOCX,
	".xlsx": formatXLSX, ".xlsm": formatXLSX,
	".pptx": formatPPTX, ".pptm": formatPPTX, ".ppsx": formatPPTX,
	".odt":  formatODT,
	".epub": formatEPUB,
	".rtf":  formatRTF,
	".html": formatHTML, ".htm": formatHTML, ".xhtml": formatHTML,
	".csv": formatCSV, ".tsv": formatCSV,
	".md": formatText, ".markdown": formatText, ".txt": formatText, ".text": formatText,
}

// successors has the extension to save each of Office's binary formats under.
var successors = map[string]string{".doc": ".docx", ".xls": ".xlsx", ".ppt": ".pptx"}

func extension(name string) string { return strings.ToLower(path.Ext(name)) }

// Supports reports whether the name is that of a format which can be read.
func Supports(name string) bool { return formats[extension(name)] != "" }

// Check returns the *Error for a file that can be refused by its name and size alone, or nil.
// Reader.Read also takes other names, such as main.go, and then goes by the content.
func Check(name string, size int64) error {
	ending := extension(name)
	switch {
	case successors[ending] != "":
		return errOldFormat(ending)
	case !Supports(name):
		return errUnsupported
	case size > MaxFileSize:
		return errFileSize
	}
	return nil
}
