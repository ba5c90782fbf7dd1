package model

import "strings"

// maxSpaceBeforeTag bounds the white space that is held back in case a tag follows.
const maxSpaceBeforeTag = 1 << 10

// maxDoubtfulBytes bounds the text that is held back until a closing tag shows it to be a thought.
const maxDoubtfulBytes = 8 << 10

// A thoughtSplitter moves a leading tagged thought from the text to the
// reasoning, however the tags are cut into chunks.
//
// A closing tag with no opening one is dropped if nothing precedes it. After
// text it is left for CutThought, since holding every reply until such a tag
// might come would be the end of streaming.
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
	t, found := tagAt(lead)
	switch {
	case found && t.closes:
		s.place, s.afterTag = inAnswer, true
	case found && t.mayBeProse() && len(lead) <= maxDoubtfulBytes && !strings.Contains(lead, t.closing()):
		s.held = text
		return ""
	case found:
		s.place, s.closing, s.afterTag = inThought, t.closing(), true
	case mayBecomeTag(lead):
		s.held = text
		return ""
	default:
		s.place = inAnswer
		return text
	}
	return lead[len(t.text):]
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
	for n := min(len(text), len(tag)-1); n > 0; n-- {
		if strings.HasSuffix(text, tag[:n]) {
			return n
		}
	}
	return 0
}
