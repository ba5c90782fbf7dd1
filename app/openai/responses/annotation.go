package responses

import (
	"cmp"
	"strings"
	"unicode/utf8"

	"github.com/chatkeep/chatkeep/app/chat"
	"github.com/chatkeep/chatkeep/app/markup"
)

// maxAnnotations bounds those of one message, since each repeats an address.
const maxAnnotations = 1000

// annotation ties a citation in a message to its source. Indexes count code points.
type annotation struct {
	Type       string `json:"type"`
	StartIndex *int   `json:"start_index,omitzero"`
	EndIndex   *int   `json:"end_index,omitzero"`
	URL        string `json:"url,omitzero"`
	Title      string `json:"title,omitzero"`

	Index    *int   `json:"index,omitzero"`
	FileID   string `json:"file_id,omitzero"`
	Filename string `json:"filename,omitzero"`
}

// annotate finds the citations, such as [1] or [2, 3], that stand outside code.
func annotate(text string, sources []chat.Source) (annotations []annotation) {
	if len(sources) == 0 {
		return nil
	}
	var passed, index, backticks int
	for _, at := range markup.FindCitations(text) {
		before, brackets := text[passed:at[0]], text[at[0]:at[1]]
		passed, index, backticks = at[0], index+utf8.RuneCountInString(before), backticks+strings.Count(before, "`")
		if backticks%2 == 1 {
			continue
		}
		for _, number := range markup.NumbersIn(brackets) {
			if len(annotations) == maxAnnotations {
				return annotations
			}
			if number <= len(sources) {
				annotations = append(annotations, cite(sources[number-1], index, utf8.RuneCountInString(brackets)))
			}
		}
	}
	return annotations
}

func cite(source chat.Source, start, length int) annotation {
	if source.URL != "" {
		title := cmp.Or(source.Title, source.URL)
		return annotation{
			Type: "url_citation", URL: source.URL, Title: title, StartIndex: &start, EndIndex: new(start + length),
		}
	}
	name := cmp.Or(source.Title, source.File, "Untitled")
	return annotation{
		Type: "file_citation", FileID: cmp.Or(source.Document, source.File, name), Filename: name, Index: &start,
	}
}
