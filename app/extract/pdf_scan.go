package extract

import (
	"slices"
	"strings"
	"unicode"

	"github.com/klippa-app/go-pdfium/enums"
	"github.com/klippa-app/go-pdfium/requests"
)

const (
	// maxStampBytes is the longest text that is taken for a stamp.
	maxStampBytes = 150
	// maxScanObjects is more than a scan's page has: its picture, perhaps in layers or strips, and a stamp.
	maxScanObjects = 64
	// stampMargin is the part of a page, on each side, where scanners and archives put their stamps.
	stampMargin = 0.08
)

// pageLayout says how a page's pictures and words lie.
type pageLayout struct {
	// isPicture says that pictures take over half of the page.
	isPicture bool
	// wordsInMargin says that it has no words elsewhere.
	wordsInMargin bool
}

type stamp struct {
	text     string
	inMargin bool
}

// stamps has the pages that are a picture with a few words on it, by those words.
type stamps map[stamp][]int

func (s stamps) add(layout pageLayout, text string, page int) {
	if !layout.isPicture {
		return
	}
	// A stamp in the margin may have the page's number or a date. Elsewhere a number is the page's own, as on a receipt.
	if layout.wordsInMargin {
		text = strings.Join(strings.FieldsFunc(text, func(r rune) bool { return !unicode.IsLetter(r) }), " ")
	}
	key := stamp{text, layout.wordsInMargin}
	s[key] = append(s[key], page)
}

// pages returns, in no order, those of a file's pages that have no words of their own. A line that is not
// repeated is more likely a caption, unless it is in the margin and all that the file says.
func (s stamps) pages(all []Page) (scanned []int) {
	withText := 0
	for _, page := range all {
		if page.Text != "" {
			withText++
		}
	}
	for stamp, pages := range s {
		if len(pages) > 1 || stamp.inMargin && withText == 1 {
			scanned = append(scanned, pages...)
		}
	}
	return scanned
}

func (f *pdfFile) isBlank(page requests.Page) bool {
	objects, err := f.FPDFPage_CountObjects(&requests.FPDFPage_CountObjects{Page: page})
	return err == nil && objects.Count == 0
}

func (f *pdfFile) layoutOf(page requests.Page) pageLayout {
	size, err := f.GetPageSize(&requests.GetPageSize{Page: page})
	if err != nil {
		return pageLayout{}
	}
	pictures, words := f.objectsOf(page)
	if len(pictures) == 0 {
		return pageLayout{}
	}
	width, height := size.Width, size.Height
	// Objects are placed on the page before it is turned.
	turned, err := f.FPDFPage_GetRotation(&requests.FPDFPage_GetRotation{Page: page})
	if err == nil && turned.PageRotation%2 == 1 {
		width, height = height, width
	}
	area, all := 0.0, pictures[0]
	for _, picture := range pictures {
		area += picture.width() * picture.height()
		all = all.union(picture)
	}
	x, y := width*stampMargin, height*stampMargin
	middle := box{left: x, right: width - x, top: y - height, bottom: -y}
	isInMiddle := func(b box) bool { return b.overlapX(middle) > 0 && b.overlapY(middle) > 0 }
	return pageLayout{
		isPicture:     min(area, all.width()*all.height()) > width*height/2,
		wordsInMargin: !slices.ContainsFunc(words, isInMiddle),
	}
}

// objectsOf returns the places of a page's first pictures, and of what may hold words.
func (f *pdfFile) objectsOf(page requests.Page) (pictures, words []box) {
	for index := range maxScanObjects {
		object, err := f.FPDFPage_GetObject(&requests.FPDFPage_GetObject{Page: page, Index: index})
		if err != nil { // there are no more
			break
		}
		kind, err := f.FPDFPageObj_GetType(&requests.FPDFPageObj_GetType{PageObject: object.PageObject})
		if err != nil {
			continue
		}
		at, err := f.FPDFPageObj_GetBounds(&requests.FPDFPageObj_GetBounds{PageObject: object.PageObject})
		if err != nil {
			continue
		}
		place := box{left: float64(at.Left), right: float64(at.Right), top: -float64(at.Top), bottom: -float64(at.Bottom)}
		switch kind.Type {
		case enums.FPDF_PAGEOBJ_IMAGE:
			pictures = append(pictures, place)
		case enums.FPDF_PAGEOBJ_TEXT, enums.FPDF_PAGEOBJ_FORM:
			words = append(words, place)
		}
	}
	return pictures, words
}
