package extract

import (
	"regexp"
	"strings"

	"github.com/chatkeep/chatkeep/app/plaintext"
)

func readEPUB(book *archive) (Document, error) {
	chapters, err := epubChapters(book)
	if err != nil {
		return Document{}, err
	}
	encrypted := encryptedParts(book)
	// HTML knows no <script/> or <title/>, and would take the rest of the chapter for their content.
	selfClosed := regexp.MustCompile(`<([a-zA-Z][\w:]*)(\s[^<>]*)?/>`)
	var out writer
	for _, name := range chapters {
		if encrypted[partKey(name)] {
			return Document{}, refuse(Password, "The book is locked with a password or copy protection (DRM).")
		}
		content, err := book.bytes(name)
		if err != nil {
			return Document{}, err
		}
		text, _ := plaintext.DecodeHTML(content, "")
		text = selfClosed.ReplaceAllString(text, "<$1$2></$1>")
		root, err := parseHTML(strings.ReplaceAll(text, "</br>", ""))
		if err != nil {
			return Document{}, err
		}
		chapter := htmlReader{out: &out}
		chapter.block(root)
	}
	return out.document(), nil
}

// epubChapters names the parts with text, in reading order.
func epubChapters(book *archive) ([]string, error) {
	container, err := book.xml("META-INF/container.xml")
	if err != nil {
		return nil, err
	}
	packageName := container.first("rootfile").attr("full-path")
	contents, err := book.xml(packageName)
	if err != nil {
		return nil, err
	}
	items := map[string]*node{}
	for _, item := range contents.all("item") {
		items[item.attr("id")] = item
	}
	var chapters []string
	for _, reference := range contents.all("itemref") {
		item := items[reference.attr("idref")]
		if strings.Contains(item.attr("media-type"), "ml") { // HTML, XHTML or SVG
			chapters = append(chapters, resolve(packageName, item.attr("href")))
		}
	}
	return chapters, nil
}

// encryptedParts is seldom empty, since books without copy protection scramble their fonts.
func encryptedParts(book *archive) map[string]bool {
	list, _ := book.xml("META-INF/encryption.xml") // it may be missing
	parts := map[string]bool{}
	for _, reference := range list.all("CipherReference") {
		parts[partKey(reference.attr("URI"))] = true
	}
	return parts
}
