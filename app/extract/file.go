package extract

import (
	"errors"
	"slices"
	"strings"
)

// fileReader does the tasks of one child process.
type fileReader struct {
	pdf *pdfEngine // nil until the first PDF
}

// do calls started once it is set up for the file.
func (r *fileReader) do(job task, started func(response)) response {
	if job.Upright {
		started(response{})
		return makeUpright(job.content)
	}
	file, err := identify(job.Extension, job.content)
	if err == nil && file.format == formatPDF && r.pdf == nil {
		r.pdf, err = startPDFEngine(job.CacheDir)
	}
	started(response{Interpreted: file.format == formatPDF && !mayCompile()})
	if err != nil {
		return responseFor(err)
	}

	var answer response
	if job.Render != nil {
		answer.Images, err = r.pdf.render(file.content, job.Render)
	} else {
		answer.Document, err = r.read(file)
	}
	if err != nil {
		return responseFor(err)
	}
	return answer
}

func (r *fileReader) read(file source) (Document, error) {
	document, err := r.readFormat(file)
	if refusal, ok := errors.AsType[*Error](err); ok {
		return Document{}, refusal
	}
	if err != nil {
		return Document{}, errDamaged(file.format) // a parser's own words may quote the file
	}
	size, blank := 0, true
	for i := range document.Pages {
		page := &document.Pages[i]
		page.Number = i + 1
		size += len(page.Text)
		_, isScanned := slices.BinarySearch(document.Scanned, page.Number)
		blank = blank && (isScanned || strings.TrimSpace(page.Text) == "")
	}
	switch {
	case size > MaxTextSize:
		return Document{}, errTextSize
	case blank && len(document.Scanned) > 0:
		return Document{}, errScan(len(document.Pages))
	case blank:
		return Document{}, errNoText
	}
	return document, nil
}

func (r *fileReader) readFormat(file source) (Document, error) {
	switch file.format {
	case formatPDF:
		return r.pdf.read(file.content)
	case formatDOCX:
		return readDOCX(file.archive)
	case formatXLSX:
		return readXLSX(file.archive, file.content)
	case formatPPTX:
		return readPPTX(file.archive)
	case formatODT:
		return readODT(file.archive)
	case formatEPUB:
		return readEPUB(file.archive)
	case formatRTF:
		return readRTF(file.content)
	case formatHTML:
		return readHTML(file.content)
	case formatCSV:
		return readCSV(file.content)
	default:
		return readText(file.content), nil
	}
}
