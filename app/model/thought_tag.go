package model

import (
	"regexp"
	"strings"
)

const (
	tagStarts   = "<[◁"
	maxTagBytes = 64
)

var (
	// thoughtTag matches a tag around reasoning, as models spell it: <think>, [THINK], ◁think▷, <seed:think>,
	// <|begin_of_thought|>, <|START_THINKING|>, <reasoning> and the like. "[Reasoning]" is more likely a link.
	thoughtTag = regexp.MustCompile(`^(?:\[/?(?:THINK(?:ING)?|THOUGHTS?|REASONING|think(?:ing)?|thought)\]|` +
		`(?i:(?:<\|?|◁)/?(?:(?:begin|start|end)_(?:of_)?)?(?:\w{1,12}:)?` +
		`(?:think(?:ing)?|thoughts?|reasoning)(?:_begin|_start|_end)?(?:\|?>|▷)))`)
	unfinishedTag = regexp.MustCompile(`^(?:[<\[◁][\w|/:]{0,32})?$`)

	closingMark = regexp.MustCompile(`(?i)/|\bend_|_end\b`)
	openingWord = regexp.MustCompile(`begin|start|BEGIN|START`)
	tagStart    = regexp.MustCompile(`^(?:<\|?|\[|◁)`)
)

// channelTags are the pairs of gpt-oss and Gemma, whose thoughts travel in a channel of their own.
var channelTags = map[string]string{
	"<|channel|>analysis<|message|>": "<|end|><|start|>assistant<|channel|>final<|message|>",
	"<|channel>thought":              "<channel|>",
}

// A tag opens or closes a thought.
type tag struct {
	text   string
	closes bool
}

// mayBeProse is true of a word in square brackets, as in a link or a stage direction. Only Mistral's is surely a tag.
func (t tag) mayBeProse() bool { return t.text[0] == '[' && t.text != "[THINK]" }

// tagAt returns the tag that text begins with.
func tagAt(text string) (tag, bool) {
	for opening, closing := range channelTags {
		if strings.HasPrefix(text, opening) {
			return tag{text: opening}, true
		}
		if strings.HasPrefix(text, closing) {
			return tag{text: closing, closes: true}, true
		}
	}
	found := thoughtTag.FindString(text[:min(len(text), maxTagBytes)])
	return tag{text: found, closes: closingMark.MatchString(found)}, found != ""
}

// mayBecomeTag reports whether more text could make a tag of this.
func mayBecomeTag(text string) bool {
	for opening, closing := range channelTags {
		if strings.HasPrefix(opening, text) || strings.HasPrefix(closing, text) {
			return true
		}
	}
	return unfinishedTag.MatchString(text)
}

// firstTag returns the first tag in text and its offset, or the zero tag.
func firstTag(text string) (start int, first tag) {
	for {
		skipped := strings.IndexAny(text[start:], tagStarts)
		if skipped < 0 {
			return 0, tag{}
		}
		start += skipped
		if t, found := tagAt(text[start:]); found {
			return start, t
		}
		start++
	}
}

// closing is the tag that ends the thought which t opens.
func (t tag) closing() string {
	if closing, ok := channelTags[t.text]; ok {
		return closing
	}
	word := openingWord.FindString(t.text)
	switch word {
	case "":
		return tagStart.ReplaceAllString(t.text, "$0/")
	case strings.ToUpper(word):
		return strings.Replace(t.text, word, "END", 1)
	default:
		return strings.Replace(t.text, word, "end", 1)
	}
}
