package extract

import (
	"strings"
	"unicode"

	"github.com/klippa-app/go-pdfium/enums"
	"github.com/klippa-app/go-pdfium/requests"
)

const (
	// maxStampBytes is the longest text that is taken for a stamp.
	maxStampBytes = 150
	// maxScanObjects is more than a scan's page has: its picture, perhaps in layers, and a stamp.
	maxScanObjects = 32
)

// stamps has the pages that are a picture with a few words on it, by those words.
// Scanners and archives put the same line on each page, with its number or a date.
type stamps map[string][]int

func (s stamps) add(text string, page int) {
	words := strings.Join(strings.FieldsFunc(text, func(r rune) bool { return !unicode.IsLetter(r) }), " ")
	s[words] = append(s[words], page)
}

// pages returns those that have no words of their own, in no order.
func (s stamps) pages() (scanned []int) {
	for _, pages := range s {
		if len(pages) > 1 {
			scanned = append(scanned, pages...)
		}
	}
	return scanned
}

func (f *pdfFile) isBlank(page requests.Page) bool {
	objects, err := f.FPDFPage_CountObjects(&requests.FPDFPage_CountObjects{Page: page})
	return err == nil && objects.Count == 0
}

// isCoveredByPicture reports whether one picture takes over half of the page.
func (f *pdfFile) isCoveredByPicture(page requests.Page) bool {
	size, err := f.GetPageSize(&requests.GetPageSize{Page: page})
	if err != nil {
		return false
	}
	for index := range maxScanObjects {
		object, err := f.FPDFPage_GetObject(&requests.FPDFPage_GetObject{Page: page, Index: index})
		if err != nil { // there are no more
			return false
		}
		kind, err := f.FPDFPageObj_GetType(&requests.FPDFPageObj_GetType{PageObject: object.PageObject})
		if err != nil || kind.Type != enums.FPDF_PAGEOBJ_IMAGE {
			continue
		}
		box, err := f.FPDFPageObj_GetBounds(&requests.FPDFPageObj_GetBounds{PageObject: object.PageObject})
		if err == nil && float64((box.Right-box.Left)*(box.Top-box.Bottom)) > size.Width*size.Height/2 {
			return true
		}
	}
	return false
}
