package model

import (
	"regexp"
	"strings"
)

// thoughtTag matches a tag around reasoning in the spellings that models use: <think>, [THINK], ◁think▷,
// <seed:think>, <|begin_of_thought|>, <|START_THINKING|>, <reasoning> and the like.
var thoughtTag = regexp.MustCompile(`(?i)(?:<\|?|\[|◁)(/|end_(?:of_)?)?(?:(?:begin|start)_(?:of_)?)?(?:\w{1,12}:)?` +
	`(?:think|thinking|thoughts?|reason|reasoning)(_end|_start|_begin)?(?:\|?>|\]|▷)`)

// A tag is a match of thoughtTag in a text.
type tag struct {
	start, end int
	closes     bool
}

func findTag(text string) (tag, bool) {
	at := thoughtTag.FindStringSubmatchIndex(text)
	if at == nil {
		return tag{}, false
	}
	hasEndSuffix := at[4] >= 0 && strings.EqualFold(text[at[4]:at[5]], "_end")
	return tag{start: at[0], end: at[1], closes: at[2] >= 0 || hasEndSuffix}, true
}

// CutThought takes apart a reply whose chat template opened the thought, so that only the closing
// tag arrived. A stream cannot know that until the tag comes, and by then has passed the thought on
// as text. Without such a tag, thought is empty and answer is text. Otherwise answer is a suffix of text.
func CutThought(text string) (thought, answer string) {
	first, found := findTag(text)
	if !found || !first.closes || isQuoted(text, first) {
		return "", text
	}
	thought, answer = text[:first.start], strings.TrimLeft(text[first.end:], " \t\r\n")
	if isBlank(thought) {
		return "", text
	}
	return thought, answer
}

// isQuoted tells a tag that a reply talks about, in code, in quotes or amid a sentence, from one that ends a thought.
func isQuoted(text string, t tag) bool {
	before, after := text[:t.start], text[t.end:]
	line := before[strings.LastIndexByte(before, '\n')+1:]
	inCode := strings.Count(before, "```")%2 == 1 || strings.Count(strings.ReplaceAll(line, "```", ""), "`")%2 == 1
	inQuotes := after != "" && strings.ContainsAny(after[:1], `"'`) && strings.HasSuffix(before, after[:1])
	return inCode || inQuotes || (endsMidSentence.MatchString(line) && goesOnMidSentence.MatchString(after))
}

var (
	endsMidSentence   = regexp.MustCompile(`[\pL,:] $`)
	goesOnMidSentence = regexp.MustCompile(`^(?: \p{Ll}|[.,;:)])`)
)
