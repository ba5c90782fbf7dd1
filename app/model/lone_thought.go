package model

import (
	"strings"

	"github.com/chatkeep/chatkeep/app/lazy"
)

// CutThought takes apart a reply whose chat template opened the thought, so that only the closing
// tag arrived. A stream cannot know that until the tag comes, and by then has passed the thought on
// as text. Without such a tag, thought is empty and answer is text. Otherwise answer is a suffix of text.
func CutThought(text string) (thought, answer string) {
	start, first := firstTag(text)
	if !first.closes {
		return "", text
	}
	before, after := text[:start], text[start+len(first.text):]
	if isBlank(before) || isQuoted(before, after) || closesElement(before, first) {
		return "", text
	}
	return before, strings.TrimLeft(after, " \t\r\n")
}

// closesElement reports whether the tag belongs to an XML element with attributes within the answer.
func closesElement(before string, closing tag) bool {
	opening := "<" + strings.Trim(closing.text, "</>") + " "
	return strings.Index(strings.TrimSpace(before), opening) > 0
}

// isQuoted tells, by what surrounds it, a tag that a reply talks about from one that ends a thought.
func isQuoted(before, after string) bool {
	line := before[strings.LastIndexByte(before, '\n')+1:]
	inCode := strings.Count(before, "```")%2 == 1 || strings.Count(strings.ReplaceAll(line, "```", ""), "`")%2 == 1
	inQuotes := after != "" && strings.ContainsAny(after[:1], `"'`) && strings.HasSuffix(before, after[:1])
	return inCode || inQuotes || (endsMidSentence().MatchString(line) && goesOnMidSentence().MatchString(after))
}

var (
	endsMidSentence   = lazy.Regexp(`[\pL,:] $`)
	goesOnMidSentence = lazy.Regexp(`^(?: \p{Ll}|[.,;:)]|\s*$)`)
)
