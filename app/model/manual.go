package model

import (
	"fmt"
	"io/fs"
	"math"
	"regexp"
	"slices"
	"strings"
	"unicode"
)

// A manual is the guide's pages, cut into sections that can be ranked.
type manual struct {
	titles   []string
	sections []section
}

type section struct {
	page, heading, body string

	counts map[string]float64 // of each term, weighted by where it stands
	length float64            // in terms
}

// How much more a term says about a section in a heading than in its body.
const (
	headingWeight = 5
	titleWeight   = 2
)

// pageLink is a link to another page or heading, which would lead nowhere from a chat.
var pageLink = regexp.MustCompile(`\[([^\]]+)\]\((?:[\w./-]+\.md)?(?:#[\w-]+)?\)`)

// blockLine is a line that is blank, or starts a heading, table row, list item, quote or code block.
var blockLine = regexp.MustCompile(`^ *(\n|[#|>]|[-*] |\d+\. |\x60{3})`)

var stopWords = strings.Fields(`a about an and are at be by can do does for from get have hello hi how i if in is it
	me my of on or please s should tell that the there this to use was we what when where which who why will with you`)

func readManual(pages fs.FS) (manual, error) {
	var m manual
	names, err := fs.Glob(pages, "*.md")
	if err != nil {
		return m, fmt.Errorf("list pages: %w", err)
	}
	for _, name := range names {
		text, err := fs.ReadFile(pages, name)
		if err != nil {
			return m, fmt.Errorf("read page: %w", err)
		}
		m.addPage(name, pageLink.ReplaceAllString(string(text), "$1"))
	}
	return m, nil
}

// addPage cuts a page at its second-level headings. What precedes the first is a section too.
func (m *manual) addPage(name, text string) {
	title := strings.TrimSuffix(name, ".md")
	heading, fenced := title, false
	body := ""
	endSection := func() {
		if text := strings.TrimSpace(body); text != "" {
			m.sections = append(m.sections, newSection(name, title, heading, text))
		}
		body = ""
	}
	for line := range strings.Lines(text) {
		if strings.HasPrefix(line, "```") {
			fenced = !fenced
		}
		marks, rest, _ := strings.Cut(line, " ")
		switch {
		case !fenced && marks == "#":
			title = strings.TrimSpace(rest)
			heading = title
		case !fenced && marks == "##":
			endSection()
			heading = strings.TrimSpace(rest)
		case !fenced && !blockLine.MatchString(line) && !strings.HasSuffix(body, "\n\n"):
			// A chat shows every line break, so a wrapped paragraph goes back on one line.
			body = strings.TrimSuffix(body, "\n") + " " + strings.TrimLeft(line, " ")
		default:
			body += line
		}
	}
	endSection()
	m.titles = append(m.titles, title)
}

func newSection(page, title, heading, body string) section {
	s := section{page: page, heading: heading, body: body, counts: map[string]float64{}}
	count := func(text string, weight float64) {
		for _, term := range terms(text) {
			s.counts[term] += weight
			s.length++
		}
	}
	count(title, titleWeight)
	count(heading, headingWeight)
	count(body, 1)
	return s
}

// find ranks the sections by BM25. The first of equals wins.
func (m manual) find(question string) (best section, ok bool) {
	const saturation, lengthBias = 1.5, 0.5

	total, meanLength := float64(len(m.sections)), 0.0
	for _, s := range m.sections {
		meanLength += s.length / total
	}
	scores := make([]float64, len(m.sections))
	for _, term := range slices.Compact(slices.Sorted(slices.Values(terms(question)))) {
		sectionsWithTerm := 0.0
		for _, s := range m.sections {
			sectionsWithTerm += min(s.counts[term], 1)
		}
		rarity := math.Log(1 + (total-sectionsWithTerm+0.5)/(sectionsWithTerm+0.5))
		for i, s := range m.sections {
			count := s.counts[term]
			scores[i] += rarity * count / (count + saturation*(1-lengthBias+lengthBias*s.length/meanLength))
		}
	}

	top := 0.0
	for i, score := range scores {
		if score > top {
			top, best = score, m.sections[i]
		}
	}
	return best, top > 0
}

// terms lists the words of a text but for stop words,
// stemmed just enough that "deleting" finds "deletes".
func terms(text string) []string {
	isSeparator := func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }
	words := strings.FieldsFunc(strings.ToLower(text), isSeparator)
	words = slices.DeleteFunc(words, func(word string) bool { return slices.Contains(stopWords, word) })
	for i := range words {
		for _, ending := range []string{"s", "ing", "ed", "e"} {
			if stem := strings.TrimSuffix(words[i], ending); len(stem) >= 3 {
				words[i] = stem
			}
		}
	}
	return words
}
