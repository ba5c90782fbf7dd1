package reply

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/chatkeep/chatkeep/app/chat"
	"github.com/chatkeep/chatkeep/app/model"
	"github.com/chatkeep/chatkeep/app/tool"
)

// These keep a reply's sources within what a message can hold.
const (
	maxSources     = 500
	maxSourceTitle = 500
	maxSourceText  = 4000
	maxSourceURL   = 4000
)

// addSources gives the reply those sources that it lacks, and returns the number of each. A number never
// changes, and a list's own repeats keep their places. Past the limit, the number is zero.
func (t *task) addSources(sources []chat.Source) (numbers []int) {
	earlier := t.sources
	for _, source := range sources {
		source.Title, source.Text = clip(source.Title, maxSourceTitle), clip(source.Text, maxSourceText)
		if len(source.URL) > maxSourceURL {
			source.URL = ""
		}
		number := 1 + slices.IndexFunc(earlier, func(known chat.Source) bool {
			return known == source || known.URL != "" && known.URL == source.URL
		})
		if number == 0 && len(t.sources) < maxSources {
			t.sources = append(t.sources, source)
			number = len(t.sources)
		}
		if number == 0 {
			t.note(outputOmitted, fmt.Sprintf("A reply keeps at most %d sources, and this one had more.", maxSources))
		}
		numbers = append(numbers, number)
	}
	return numbers
}

// citeResult adds a tool's sources to the reply, and returns what the model is to be told of them.
func (t *task) citeResult(found []tool.Source) (cited []chat.CitedSource) {
	var sources []chat.Source
	for _, s := range found {
		sources = append(sources, chat.Source(s))
	}
	for i, number := range t.addSources(sources) {
		source := sources[i]
		source.Title, source.Text = clip(source.Title, maxSourceTitle), ""
		cited = append(cited, chat.CitedSource{Source: source, Number: number})
	}
	return cited
}

var (
	// citationOrCode matches a citation, or a backtick, which starts or ends code.
	citationOrCode = regexp.MustCompile("\\[\\d{1,3}\\]|`")
	partOfCitation = regexp.MustCompile(`\[\d{0,3}$`)
)

// citations gives a provider's own sources their places in the reply. Each call to a model counts
// its sources from 1, so its citations are renumbered if the reply has others before them.
type citations struct {
	task *task
	// earlier is how many sources the reply had before this call.
	earlier int
	sources []model.Source
	// numbers has the reply's number for each of sources. It is nil if they are the same.
	numbers []int
	held    string
	inCode  bool
}

// update takes the call's sources so far, and reports whether they have changed.
func (c *citations) update(sources []model.Source) bool {
	if len(sources) == 0 || slices.Equal(sources, c.sources) {
		return false
	}
	c.sources = slices.Clone(sources)
	c.withdraw()
	converted := make([]chat.Source, len(sources))
	for i, s := range sources {
		converted[i] = chat.Source{Title: s.Title, Text: s.Text, URL: s.URL}
	}
	numbers := c.task.addSources(converted)
	c.numbers = nil
	for i, number := range numbers {
		if number != i+1 {
			c.numbers = numbers
		}
	}
	return true
}

// withdraw takes the call's sources out of the reply.
func (c *citations) withdraw() { c.task.sources = c.task.sources[:c.earlier] }

// push takes the next piece of text, and returns what can be passed on.
func (c *citations) push(piece string) string {
	text := c.flush() + piece
	if c.numbers == nil {
		c.inCode = c.inCode != (strings.Count(text, "`")%2 == 1)
		return text
	}
	c.held = partOfCitation.FindString(text)
	return citationOrCode.ReplaceAllStringFunc(strings.TrimSuffix(text, c.held), c.renumber)
}

func (c *citations) flush() string {
	held := c.held
	c.held = ""
	return held
}

func (c *citations) renumber(match string) string {
	if match == "`" {
		c.inCode = !c.inCode
		return match
	}
	own, _ := strconv.Atoi(match[1 : len(match)-1]) // the pattern has only digits there
	if c.inCode || own < 1 || own > len(c.numbers) {
		return match
	}
	return fmt.Sprintf("[%d]", c.numbers[own-1])
}
