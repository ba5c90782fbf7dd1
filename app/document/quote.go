package document

import (
	"fmt"
	"regexp"
)

// ownTag matches the tags by which a file could pretend that its text has ended.
var ownTag = regexp.MustCompile(`(?i)<(\s*/?\s*sources?\b)`)

// Quote encloses a file's text for a model, so that it can be told from what people have written.
// attributes are further ones for the tag, each after a space.
func Quote(name string, page int, attributes, text string) string {
	if page > 0 {
		attributes += fmt.Sprintf(` page="%d"`, page)
	}
	return fmt.Sprintf("<source name=%q%s>\n%s\n</source>", escapeTags(name), attributes, escapeTags(text))
}

func escapeTags(text string) string { return ownTag.ReplaceAllString(text, "&lt;$1") }
