package format

import (
	"fmt"
	"slices"
	"strings"

	"github.com/chatkeep/chatkeep/app/chat"
)

const (
	// maxSources is the highest number that is read as a citation.
	maxSources       = 999
	maxTitleLength   = 300
	maxPassageLength = 4000
	maxAddressLength = 4000
)

// source is one of another app's, cut to size. It keeps only an address on the web.
func source(title, address, passage string) chat.Source {
	s := chat.Source{
		Title: fmt.Sprintf("%.*s", maxTitleLength, strings.TrimSpace(title)),
		Text:  fmt.Sprintf("%.*s", maxPassageLength, strings.TrimSpace(passage)),
	}
	if len(address) <= maxAddressLength {
		s.URL = chat.Source{URL: address}.Link()
	}
	if s.Title == "" {
		s.Title = hostOf(s.URL)
	}
	return s
}

// addSource returns the source's number in the reply, or 0 if it is empty or there is no room for it.
func (m *Message) addSource(s chat.Source) int {
	if s == (chat.Source{}) {
		return 0
	}
	at := slices.IndexFunc(m.Sources, func(known chat.Source) bool {
		return known == s || s.URL != "" && known.URL == s.URL
	})
	if at >= 0 {
		return at + 1
	}
	if len(m.Sources) == maxSources {
		m.leaveOut(surplusSources)
		return 0
	}
	m.Sources = append(m.Sources, s)
	return len(m.Sources)
}

// cite adds sources to the reply, and returns their numbers, to follow the words that they support.
func (m *Message) cite(sources ...chat.Source) string {
	var marks string
	for _, s := range sources {
		number := m.addSource(s)
		if mark := fmt.Sprintf("[%d]", number); number > 0 && !strings.Contains(marks, mark) {
			marks += mark
		}
	}
	if marks == "" {
		m.leaveOut(unknownCitations)
		return ""
	}
	return " " + marks
}

// withSourceList is the message's text for a file of its own, with what its numbers stand for.
func (m *Message) withSourceList() string {
	lines := make([]string, len(m.Sources))
	for i, s := range m.Sources {
		lines[i] = fmt.Sprintf("%d. %s", i+1, link(s.Title, s.URL))
	}
	return paragraphs(m.Content, strings.Join(lines, "\n"))
}
