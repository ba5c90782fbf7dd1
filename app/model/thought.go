package model

import "strings"

// thoughtTags are what models wrap their reasoning in, where the server leaves it in the text.
var thoughtTags = []struct{ opening, closing string }{
	{"<think>", "</think>"},
	{"<thought>", "</thought>"},
}

// maxSpaceBeforeTag bounds the white space that is held back in case a tag follows.
const maxSpaceBeforeTag = 1 << 10

// A thoughtSplitter moves a leading tagged thought from the text to the
// reasoning, however the tags are cut into chunks.
//
// A closing tag with no opening one is dropped if nothing precedes it. After
// text it stays text: that text has been shown and cannot be taken back, and
// holding every reply until such a tag might come would be the end of streaming.
type thoughtSplitter struct {
	place    place
	closing  string // the tag that ends the thought
	held     string // may yet turn out to be a tag
	afterTag bool   // line breaks here belong to the tag
}

type place int

const (
	atStart place = iota
	inThought
	inAnswer
)

func (s *thoughtSplitter) split(text string) (d Delta) {
	text, s.held = s.held+text, ""
	if s.place == atStart {
		text = s.start(text)
	}
	if s.place == inThought {
		thought, answer, closed := strings.Cut(s.trim(text), s.closing)
		if !closed {
			sure := len(thought) - partialTag(thought, s.closing)
			s.held = thought[sure:]
			return Delta{Reasoning: thought[:sure]}
		}
		d.Reasoning, text = thought, answer
		s.place, s.afterTag = inAnswer, true
	}
	d.Text = s.trim(text)
	return d
}

// start decides how the reply opens and returns what follows the tag, if there
// is one. While it cannot tell, it holds everything.
func (s *thoughtSplitter) start(text string) string {
	lead := strings.TrimLeft(text, " \t\r\n")
	if len(text)-len(lead) > maxSpaceBeforeTag {
		s.place = inAnswer
		return text
	}
	for _, tag := range thoughtTags {
		if rest, ok := strings.CutPrefix(lead, tag.opening); ok {
			s.place, s.closing, s.afterTag = inThought, tag.closing, true
			return rest
		}
		if rest, ok := strings.CutPrefix(lead, tag.closing); ok {
			s.place, s.afterTag = inAnswer, true
			return rest
		}
		if strings.HasPrefix(tag.opening, lead) || strings.HasPrefix(tag.closing, lead) {
			s.held = text
			return ""
		}
	}
	s.place = inAnswer
	return text
}

func (s *thoughtSplitter) trim(text string) string {
	if s.afterTag {
		text = strings.TrimLeft(text, "\r\n")
		s.afterTag = text == ""
	}
	return text
}

// flush gives up waiting for a tag.
func (s *thoughtSplitter) flush() Delta {
	if s.place == inThought {
		return Delta{Reasoning: s.held}
	}
	return Delta{Text: s.held}
}

// partialTag is the length of the end of text that could be the start of tag.
func partialTag(text, tag string) int {
	if i := strings.LastIndexByte(text, '<'); i >= 0 && strings.HasPrefix(tag, text[i:]) {
		return len(text) - i
	}
	return 0
}
