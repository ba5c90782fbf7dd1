package extract

import (
	"strings"
	"unicode/utf16"

	"github.com/klippa-app/go-pdfium/requests"
)

// mendCharacters asks PDFium again about two kinds of character. It gives those such as emoji in two halves,
// each of which the library spoils. And a private one means something only in its font.
func (f *pdfFile) mendCharacters(page requests.Page, chars []*pdfChar) error {
	var halves, symbols []int
	for i, char := range chars {
		switch {
		case char.Text == "\uFFFD":
			halves = append(halves, i)
		case isInSymbolArea(firstRune(char.Text)):
			symbols = append(symbols, i)
		}
	}
	if len(halves) < 2 && len(symbols) == 0 {
		return nil
	}
	text, err := f.FPDFText_LoadPage(&requests.FPDFText_LoadPage{Page: page})
	if err != nil {
		return err
	}
	var previous rune
	for _, i := range halves {
		unit, err := f.FPDFText_GetUnicode(&requests.FPDFText_GetUnicode{TextPage: text.TextPage, Index: i})
		if err != nil {
			return err
		}
		if whole := utf16.DecodeRune(previous, rune(unit.Unicode)); whole != '\uFFFD' {
			chars[i-1].Text, chars[i].Text = string(whole), ""
		}
		previous = rune(unit.Unicode)
	}
	for _, i := range symbols {
		font, err := f.FPDFText_GetFontInfo(&requests.FPDFText_GetFontInfo{TextPage: text.TextPage, Index: i})
		if err != nil { // a font need not have a name
			continue
		}
		name := font.FontName[strings.IndexByte(font.FontName, '+')+1:] // a subset is named as in ABCDEF+Symbol
		chars[i].Text = asDrawnIn(name, chars[i].Text)
	}
	_, err = f.FPDFText_ClosePage(&requests.FPDFText_ClosePage{TextPage: text.TextPage})
	return err
}
