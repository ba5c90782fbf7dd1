package chat

import (
	"cmp"
	"fmt"
	"net/url"
	"strings"
)

// Link is the source's address if that is on the web, and otherwise empty.
func (s Source) Link() string {
	address, err := url.Parse(s.URL)
	if err != nil || address.Host == "" || address.Scheme != "http" && address.Scheme != "https" {
		return ""
	}
	return address.String()
}

// Label names the source on one line of plain text.
func (s Source) Label() string {
	label := cmp.Or(strings.Join(strings.Fields(s.Title), " "), s.Link(), "Untitled source")
	if s.Page > 0 {
		return fmt.Sprintf("%s, page %d", label, s.Page)
	}
	return label
}

// Public is what a stranger may see of the source: no passage, and no way to a document or a file.
func (s Source) Public() Source {
	if s.Document != "" || s.File != "" {
		return Source{Title: s.Title, Page: s.Page}
	}
	return Source{Title: s.Title, URL: s.Link()}
}
