package export

import (
	"bufio"
	"crypto/sha256"
	_ "embed"
	"encoding/base64"
	"errors"
	"fmt"
	"html"
	"io"
	"net/http"
	"strings"

	"github.com/pocketbase/pocketbase/tools/filesystem"

	"github.com/chatkeep/chatkeep/app/markup"
)

// The page is written without html/template, which cannot stream a file into an attribute.

//go:embed page.css
var style string

// PagePolicy is the Content Security Policy of a chat's HTML page: its own style
// and embedded images, and nothing else.
var PagePolicy = func() string {
	sum := sha256.Sum256([]byte(style))
	return "default-src 'none'; img-src data:; base-uri 'none'; form-action 'none'; " +
		"style-src 'sha256-" + base64.StdEncoding.EncodeToString(sum[:]) + "'"
}()

const pageHead = `<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="%s">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta name="referrer" content="no-referrer">
<title>%s</title>
<style>%s</style>
</head>
<body>
<main>
`

func openPage(w io.Writer, title string) {
	fmt.Fprintf(w, pageHead, PagePolicy, html.EscapeString(title), style)
	element(w, "h1", "title", title)
}

const pageFoot = "</main>\n</body>\n</html>\n"

// element writes plain text, if there is any, in a tag.
func element(w io.Writer, tag, class, text string) {
	if text != "" {
		fmt.Fprintf(w, "<%s class=%q dir=\"auto\">%s</%[1]s>\n", tag, class, html.EscapeString(text))
	}
}

// Notice returns a page in the style of a chat's that holds only a title and a line of text.
func Notice(title, text string) string {
	var page strings.Builder
	openPage(&page, title)
	element(&page, "p", "facts", text)
	return page.String() + pageFoot
}

func (c *Chat) writeHTML(w *bufio.Writer) error {
	storage, err := c.app.NewFilesystem()
	if err != nil {
		return fmt.Errorf("open the file storage: %w", err)
	}
	defer storage.Close()

	openPage(w, c.heading.Name())
	element(w, "p", "facts", c.subtitle())
	element(w, "p", "insights", c.heading.Summary)
	element(w, "p", "facts", c.heading.InsightsLine())
	err = c.eachMessage(c.branch, w, func(m *Message) error { return writeArticle(w, m, storage) })
	w.WriteString(pageFoot)
	return err
}

func writeArticle(w *bufio.Writer, m *Message, storage *filesystem.System) error {
	fmt.Fprintf(w, "<article class=%q>\n<header>\n", m.Role)
	element(w, "h2", "speaker", m.speaker())
	element(w, "span", "facts", m.subtitle())
	w.WriteString("</header>\n")
	if m.Reasoning != "" {
		w.WriteString("<details><summary>Reasoning</summary>\n")
		element(w, "div", "plain", m.Reasoning)
		w.WriteString("</details>\n")
	}
	if m.isMarkdown() {
		if err := writeReply(w, m, storage); err != nil {
			return err
		}
	} else {
		element(w, "div", "text plain", m.text())
	}
	if err := embedFiles(w, m.Files, storage); err != nil {
		return err
	}
	for _, name := range m.namedFiles {
		element(w, "p", "note", notStoredNote(name))
	}
	for _, note := range m.notes() {
		element(w, "p", "note", note)
	}
	w.WriteString("</article>\n")
	return nil
}

// writeReply writes a reply's text with its tool calls in their places, and its sources.
func writeReply(w *bufio.Writer, m *Message, storage *filesystem.System) error {
	sources := SourceList{Sources: m.Sources, Anchor: "source-" + m.ID}
	addresses := sources.Addresses()
	for text, call := range m.steps() {
		if err := writeFormatted(w, text, addresses); err != nil {
			return err
		}
		if call == nil {
			break
		}
		w.WriteString("<details class=\"call\">\n")
		element(w, "summary", "facts", call.heading())
		for _, part := range call.parts() {
			element(w, "p", "facts", part.label)
			element(w, "pre", "plain", part.text)
		}
		if err := embedFiles(w, call.Files, storage); err != nil {
			return err
		}
		w.WriteString("</details>\n")
	}
	sources.WriteHTML(w)
	return nil
}

func writeFormatted(w *bufio.Writer, markdown string, sourceAddresses []string) error {
	w.WriteString(`<div class="text" dir="auto">`)
	err := markup.WriteHTML(w, markdown, sourceAddresses...)
	w.WriteString("</div>\n")
	return err
}

func embedFiles(w *bufio.Writer, files []File, storage *filesystem.System) error {
	for _, file := range files {
		if err := embedFile(w, file, storage); err != nil {
			return fmt.Errorf("read the attachment %s: %w", file.key, err)
		}
	}
	return nil
}

// embedFile shows a picture, and offers anything else as a download.
func embedFile(w *bufio.Writer, file File, storage *filesystem.System) error {
	stored, err := storage.GetReader(file.key)
	if errors.Is(err, filesystem.ErrNotFound) {
		element(w, "p", "note", "The file "+file.Name+" is missing")
		return nil
	}
	if err != nil {
		return err
	}
	defer stored.Close()

	content, name := bufio.NewReader(stored), html.EscapeString(file.Name)
	start, _ := content.Peek(512) // a short file is fine, and a failure comes again below
	before := `<a class="file" download="` + name + `" href="data:application/octet-stream;base64,`
	after := `">` + name + "</a>\n"
	if mediaType := http.DetectContentType(start); strings.HasPrefix(mediaType, "image/") {
		before, after = `<img alt="`+name+`" src="data:`+mediaType+`;base64,`, "\">\n"
	}
	w.WriteString(before)
	encoder := base64.NewEncoder(base64.StdEncoding, w)
	_, err = io.Copy(encoder, content)
	encoder.Close()
	w.WriteString(after)
	return err
}
