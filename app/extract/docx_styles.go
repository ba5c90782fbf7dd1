package extract

import (
	"cmp"
	"strconv"
	"strings"
)

// docxStyles knows which paragraphs are headings, and counts the items of lists. Word stores no item's number.
type docxStyles struct {
	styles map[string]*node
	lists  map[string]*docxList
}

type docxList struct {
	levels [listLevels]*node
	starts [listLevels]int
	// counter is shared by the lists of one definition, which continue each other unless they restart.
	counter *listCounter
}

var docxNumberStyles = map[string]string{"lowerLetter": "a", "upperLetter": "A", "lowerRoman": "i", "upperRoman": "I"}

func readDOCXStyles(styles, numbering *node) *docxStyles {
	s := &docxStyles{styles: map[string]*node{}, lists: map[string]*docxList{}}
	for _, style := range styles.all("style") {
		s.styles[style.attr("styleId")] = style
	}
	definitions := map[string]docxList{}
	for _, definition := range numbering.all("abstractNum") {
		list := docxList{counter: new(listCounter)}
		list.setLevels(definition)
		definitions[definition.attr("abstractNumId")] = list
	}
	for _, use := range numbering.all("num") {
		list, ok := definitions[use.child("abstractNumId").attr("val")]
		if !ok {
			continue
		}
		list.setLevels(use)
		for _, override := range use.all("lvlOverride") {
			if start := override.child("startOverride"); start != nil {
				list.starts[listLevel(override.number("ilvl", 0))] = start.number("val", 1)
				list.counter = new(listCounter)
			}
		}
		s.lists[use.attr("numId")] = &list
	}
	return s
}

func (l *docxList) setLevels(definition *node) {
	for _, level := range definition.all("lvl") {
		depth := listLevel(level.number("ilvl", 0))
		l.levels[depth] = level
		l.starts[depth] = level.child("start").number("val", 1)
	}
}

// property returns a paragraph's own property, or else that of its style.
func (s *docxStyles) property(properties *node, path ...string) *node {
	return cmp.Or(properties.child(path...), s.inStyle(properties.child("pStyle").attr("val"), "pPr", path...))
}

// runProperty returns a run's own property, or else that of its style or of its paragraph's.
func (s *docxStyles) runProperty(properties *node, paragraphStyle, name string) *node {
	ownStyle := properties.child("rStyle").attr("val")
	return cmp.Or(properties.child(name), s.inStyle(ownStyle, "rPr", name), s.inStyle(paragraphStyle, "rPr", name))
}

// inStyle finds a property of a kind in a style, or in those which that is based on.
func (s *docxStyles) inStyle(id, kind string, path ...string) (found *node) {
	style := s.styles[id]
	for hops := 0; found == nil && style != nil && hops < 20; hops++ {
		found = style.child(kind).child(path...)
		style = s.styles[style.child("basedOn").attr("val")]
	}
	return found
}

// headingLevel is 0 for body text.
func (s *docxStyles) headingLevel(properties *node) int {
	const bodyText = 9
	if level := s.property(properties, "outlineLvl").number("val", bodyText); level < bodyText {
		return level + 1
	}
	// The names of Word's own styles are stored in English, whatever the language.
	name := strings.ToLower(s.styles[properties.child("pStyle").attr("val")].child("name").attr("val"))
	if name == "title" {
		return 1
	}
	number, isHeading := strings.CutPrefix(name, "heading ")
	level, err := strconv.Atoi(number)
	if !isHeading || err != nil {
		return 0
	}
	return level
}

// nextMarker counts a paragraph, and returns its bullet or number. That is empty outside a list.
func (s *docxStyles) nextMarker(properties *node) (depth int, marker string) {
	list := s.lists[s.property(properties, "numPr", "numId").attr("val")]
	if list == nil {
		return 0, ""
	}
	depth = listLevel(s.property(properties, "numPr", "ilvl").number("val", 0))
	list.counter.next(depth)
	if list.levels[depth] == nil || list.levels[depth].child("numFmt").attr("val") == "bullet" {
		return depth, "-"
	}
	marker = list.levels[depth].child("lvlText").attr("val") // such as "%1.%2)"
	for i, level := range list.levels[:depth+1] {
		number := list.starts[i] + max(list.counter[i], 1) - 1
		style := docxNumberStyles[level.child("numFmt").attr("val")]
		marker = strings.Replace(marker, "%"+strconv.Itoa(i+1), ordinal(number, style), 1)
	}
	return depth, marker
}
