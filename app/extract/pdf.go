package extract

import (
	"bytes"
	"cmp"
	"slices"
	"strings"

	"github.com/klippa-app/go-pdfium/enums"
	"github.com/klippa-app/go-pdfium/references"
	"github.com/klippa-app/go-pdfium/requests"
	"github.com/klippa-app/go-pdfium/responses"
)

// pagesKeptOpen is how many pages stay loaded. PDFium drops a font with the last page that uses it,
// and to parse it again takes longer than to read a page.
const pagesKeptOpen = 8

type pdfChar = responses.GetPageTextStructuredChar

func (e *pdfEngine) read(content []byte) (Document, error) {
	file, err := e.open(content)
	if err != nil {
		return Document{}, err
	}
	defer file.close()
	// PDFium reads what is left of a file that was cut off, and finds the other pages empty.
	complete := bytes.Contains(content[max(0, len(content)-4096):], []byte("%%EOF"))

	document := Document{Paged: true, Pages: make([]Page, file.pages)}
	var loaded []references.FPDF_PAGE
	hyphens, stamped := hyphenation{}, stamps{}
	size := 0
	for index := range document.Pages {
		page, err := file.FPDF_LoadPage(&requests.FPDF_LoadPage{Document: file.document, Index: index})
		if err != nil {
			return Document{}, err
		}
		loaded = append(loaded, page.Page)
		if len(loaded) > pagesKeptOpen {
			_, _ = file.FPDF_ClosePage(&requests.FPDF_ClosePage{Page: loaded[0]}) // the next call fails too, if at all
			loaded = loaded[1:]
		}
		reference := requests.Page{ByReference: &page.Page}
		text, err := file.readPage(reference, hyphens)
		size += len(text.Text)
		switch {
		case err != nil:
			return Document{}, err
		case size > MaxTextSize:
			return Document{}, errTextSize
		case text.Text == "" && !complete:
			return Document{}, errMalformed
		case text.Text == "" && !file.isBlank(reference):
			document.Scanned = append(document.Scanned, index+1)
		case len(text.Text) <= maxStampBytes:
			stamped.add(file.layoutOf(reference), text.Text, index+1)
		}
		document.Pages[index] = text
	}
	document.Scanned = append(document.Scanned, stamped.pages(document.Pages)...)
	slices.Sort(document.Scanned)
	return document, nil
}

func (f *pdfFile) readPage(page requests.Page, hyphens hyphenation) (Page, error) {
	text, err := f.GetPageTextStructured(&requests.GetPageTextStructured{
		Page: page,
		Mode: requests.GetPageTextStructuredModeChars,
	})
	if err != nil {
		return Page{}, err
	}
	if err := f.mendCharacters(page, text.Chars); err != nil {
		return Page{}, err
	}
	var out writer
	writePDFPage(&out, text.Chars, hyphens)
	if err := f.writeFormValues(&out, page); err != nil {
		return Page{}, err
	}
	if err := f.writeAnnotations(&out, page); err != nil {
		return Page{}, err
	}
	return out.page(), nil
}

func (f *pdfFile) writeFormValues(out *writer, page requests.Page) error {
	if !f.hasForm {
		return nil
	}
	form, err := f.GetForm(&requests.GetForm{Page: page})
	if err != nil {
		return err
	}
	for _, field := range form.Fields {
		if value := fieldValue(field); strings.TrimSpace(value) != "" {
			out.item(0, "-", cmp.Or(field.ToolTip, field.Name)+": "+value)
		}
	}
	return nil
}

func fieldValue(field responses.FormField) string {
	switch {
	case field.Type == enums.FPDF_FORMFIELD_TYPE_CHECKBOX:
		return checkbox(field.IsChecked != nil && *field.IsChecked)
	case len(field.Values) > 0:
		return strings.Join(field.Values, ", ")
	case field.Value != nil:
		return *field.Value
	}
	return ""
}

// writeAnnotations writes comments, and text that was typed over the page.
func (f *pdfFile) writeAnnotations(out *writer, page requests.Page) error {
	annotations, err := f.FPDFPage_GetAnnotCount(&requests.FPDFPage_GetAnnotCount{Page: page})
	if err != nil {
		return err
	}
	for index := range annotations.Count {
		found, err := f.FPDFPage_GetAnnot(&requests.FPDFPage_GetAnnot{Page: page, Index: index})
		if err != nil {
			continue // a viewer shows the page without it too
		}
		out.paragraph(f.annotationText(found.Annotation))
		if _, err := f.FPDFPage_CloseAnnot(&requests.FPDFPage_CloseAnnot{Annotation: found.Annotation}); err != nil {
			return err
		}
	}
	return nil
}

func (f *pdfFile) annotationText(annotation references.FPDF_ANNOTATION) string {
	kind, err := f.FPDFAnnot_GetSubtype(&requests.FPDFAnnot_GetSubtype{Annotation: annotation})
	if err != nil {
		return ""
	}
	switch kind.Subtype {
	case enums.FPDF_ANNOT_SUBTYPE_LINK, enums.FPDF_ANNOT_SUBTYPE_POPUP, enums.FPDF_ANNOT_SUBTYPE_WIDGET:
		return ""
	}
	query := requests.FPDFAnnot_GetStringValue{Annotation: annotation, Key: "Contents"}
	contents, err := f.FPDFAnnot_GetStringValue(&query)
	if err != nil {
		return ""
	}
	text := strings.ReplaceAll(contents.Value, "\r", "\n")
	if kind.Subtype == enums.FPDF_ANNOT_SUBTYPE_FREETEXT {
		return text
	}
	return commentText("", text)
}
