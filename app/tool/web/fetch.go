package web

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"mime"
	"strings"
	"unicode/utf8"

	"github.com/gabriel-vasile/mimetype"

	"github.com/chatkeep/chatkeep/app/extract"
	"github.com/chatkeep/chatkeep/app/plaintext"
	"github.com/chatkeep/chatkeep/app/tool"
)

const (
	// partBytes is how much of a page one call returns: some 5,000 tokens.
	partBytes = 20_000
	// maxLightPage is the largest page that is read in this process, where its menus are left out.
	maxLightPage = 2 << 20
)

func (s *Server) fetch(ctx context.Context, address string, part int) (tool.Result, error) {
	address = withoutFragment(address)
	page, err := get(ctx, s.opts.Guarded, address, nil)
	if err != nil {
		return tool.Result{}, err
	}
	detected := mimetype.Detect(page.body)
	if mimetype.EqualsAny(detected.String(), "image/png", "image/jpeg", "image/webp", "image/gif") {
		image := tool.File{Name: "image" + detected.Extension(), MediaType: detected.String(), Data: page.body}
		return tool.Result{Files: []tool.File{image}, Sources: []tool.Source{{Title: address, URL: address}}}, nil
	}
	title, text, err := s.read(ctx, page, detected)
	if err != nil {
		return tool.Result{}, err
	}
	text, err = partOf(text, part)
	if err != nil {
		return tool.Result{}, err
	}
	source := tool.Source{Title: cmp.Or(title, address), URL: address}
	return tool.Result{Text: warning + "\n\n" + text, Sources: []tool.Source{source}}, nil
}

// read takes a document's format from its content, since servers seldom name one rightly.
func (s *Server) read(ctx context.Context, page download, detected *mimetype.MIME) (title, text string, err error) {
	declared, parameters, _ := mime.ParseMediaType(cmp.Or(page.contentType, detected.String()))
	ending := detected.Extension()
	switch {
	case declared == "text/html" || declared == "application/xhtml+xml":
		if len(page.body) <= maxLightPage {
			return extract.WebPage(page.body, page.contentType)
		}
		ending = ".html"
	case strings.HasPrefix(detected.String(), "text/") && parameters["charset"] != "":
		return "", plaintext.DecodeAs(page.body, parameters["charset"]), nil
	}
	document, err := s.opts.Reader.Read(ctx, "page"+ending, bytes.NewReader(page.body))
	return "", document.Text(), err
}

// partOf returns a part of a text, counted from 1, and says how to get the next.
func partOf(text string, part int) (string, error) {
	if strings.TrimSpace(text) == "" {
		return "The page has no text. It may need JavaScript, which this tool does not run.", nil
	}
	parts := (len(text) + partBytes - 1) / partBytes
	if part > parts {
		return "", fmt.Errorf("the page ends with part %d", parts)
	}
	text = text[characterAt(text, (part-1)*partBytes):characterAt(text, part*partBytes)]
	if part < parts {
		text += fmt.Sprintf("\n\n[This is part %d of %d. Fetch part %d to read on.]", part, parts, part+1)
	}
	return text, nil
}

// characterAt is the first offset from the given one at which text can be cut.
func characterAt(text string, offset int) int {
	for offset < len(text) && !utf8.RuneStart(text[offset]) {
		offset++
	}
	return min(offset, len(text))
}
