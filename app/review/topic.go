package review

import (
	"strings"
	"unicode"
)

// foldedTopicLength is how many of a topic's characters are compared.
const foldedTopicLength = 200

// foldTopic is the form that a topic has whatever its case. The triggers that write
// session_facets arrive at the same through the table case_folds.
func foldTopic(topic string) string {
	letters := []rune(topic)
	letters = letters[:min(len(letters), foldedTopicLength)]
	for i, letter := range letters {
		letters[i] = unicode.ToLower(unicode.ToUpper(letter))
	}
	return strings.ReplaceAll(string(letters), "ß", "ss")
}
