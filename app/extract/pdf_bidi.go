package extract

import (
	"cmp"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/bidi"
)

// PDFium turns Arabic and Hebrew around character by character. That reverses the letters of each ligature,
// and misplaces vowel marks and the spaces beside Latin words. So such lines are put together again by place.

func (g glyph) isRightToLeft() bool {
	if firstRune(g.text) < 0x590 {
		return false
	}
	properties, _ := bidi.LookupString(g.text)
	return properties.Class() == bidi.R || properties.Class() == bidi.AL
}

func (g glyph) isLeftToRight() bool { return unicode.IsLetter(firstRune(g.text)) && !g.isRightToLeft() }

func (g glyph) isDigit() bool { return unicode.IsDigit(firstRune(g.text)) }

func isMark(r rune) bool { return unicode.Is(unicode.Mn, r) }

// isMostlyRightToLeft gives the direction of a line or a page.
func isMostlyRightToLeft(rows ...[]glyph) bool {
	balance := 0
	for _, row := range rows {
		for _, g := range row {
			if g.isRightToLeft() {
				balance++
			} else if g.isLeftToRight() {
				balance--
			}
		}
	}
	return balance > 0
}

// visualOrder sorts a row from left to right, with each mark joined to its letter and a space at each gap.
func visualOrder(row []glyph, size float64) []glyph {
	var letters, marks []glyph
	for _, g := range row {
		if strings.TrimFunc(g.text, isMark) == "" {
			marks = append(marks, g)
			continue
		}
		g.text = ligatureText(g)
		letters = append(letters, g)
	}
	slices.SortStableFunc(letters, byPlace)
	for _, mark := range marks {
		i, _ := slices.BinarySearchFunc(letters, mark, byPlace)
		if i == len(letters) || i > 0 && letters[i-1].overlapX(mark.box) > letters[i].overlapX(mark.box) {
			i--
		}
		letters[i].text += mark.text
	}
	markSpaces(letters, row, size)
	return letters
}

func byPlace(a, b glyph) int { return cmp.Compare(a.middleX(), b.middleX()) }

// markSpaces finds the spaces between sorted letters: at gaps, after a Latin word, and where the row has drawn one.
func markSpaces(letters, row []glyph, size float64) {
	for i := 1; i < len(letters); i++ {
		left, right := letters[i-1], letters[i]
		gap := size / 3
		if left.isRightToLeft() != right.isRightToLeft() {
			gap = size / 4
		}
		letters[i].afterSpace = right.left-left.right > gap || left.isRightToLeft() && right.isLeftToRight()
	}
	for j, g := range row {
		// Between two letters of one direction, the spaces that PDFium infers are right too.
		space := g.space
		switch {
		case j == 0 || !g.afterSpace:
		case g.isRightToLeft() && row[j-1].isRightToLeft():
			space = box{left: g.middleX(), right: g.right}
		case g.isLeftToRight() && row[j-1].isLeftToRight():
			space = box{left: g.left, right: g.middleX()}
		}
		i, _ := slices.BinarySearchFunc(letters, glyph{box: space}, byPlace)
		if space.width() > 0 && i < len(letters) {
			letters[i].afterSpace = true
		}
	}
}

// ligatureText turns a ligature's letters back. PDFium spells those that Unicode has one character for itself,
// and in the right order.
func ligatureText(g glyph) string {
	letters := []rune(g.text)
	isLamAlef := len(letters) == 2 && letters[0] == 'ل' && strings.ContainsRune("اأإآ", letters[1])
	last := glyph{text: string(lastRune(g.text))}
	if isLamAlef || g.text == "الله" || !last.isRightToLeft() {
		return g.text
	}
	slices.Reverse(letters)
	return string(letters)
}

// logicalOrder turns glyphs that are sorted from left to right into the order of reading.
func logicalOrder(visual []glyph, rightToLeft bool) []glyph {
	var glyphs []glyph // with spaces of their own, which keep their place when a stretch is reversed
	for i, g := range visual {
		if g.afterSpace && i > 0 {
			glyphs = append(glyphs, glyph{text: " "})
		}
		glyphs = append(glyphs, glyph{text: g.text})
	}
	if rightToLeft {
		reverseText(glyphs)
		return glyphs
	}
	forStretches(glyphs, glyph.isRightToLeft, glyph.isLeftToRight, reverseText)
	return glyphs
}

// reverseText reverses right-to-left text, but not the Latin words and the numbers in it.
func reverseText(glyphs []glyph) {
	isLatinOrDigit := func(g glyph) bool { return g.isLeftToRight() || g.isDigit() }
	endsNumber := func(g glyph) bool { return g.text == " " }
	forStretches(glyphs, isLatinOrDigit, glyph.isRightToLeft, func(stretch []glyph) {
		if slices.ContainsFunc(stretch, glyph.isLeftToRight) {
			slices.Reverse(stretch)
		} else {
			forStretches(stretch, glyph.isDigit, endsNumber, slices.Reverse)
		}
	})
	slices.Reverse(glyphs)
}

// forStretches visits each longest stretch that starts and ends with a member, and holds no barrier.
func forStretches(glyphs []glyph, isMember, isBarrier func(glyph) bool, visit func([]glyph)) {
	start, end := 0, 0
	for i, g := range glyphs {
		switch {
		case isBarrier(g):
			visit(glyphs[start:end])
			start, end = 0, 0
		case isMember(g) && end == 0:
			start, end = i, i+1
		case isMember(g):
			end = i + 1
		}
	}
	visit(glyphs[start:end])
}

// mendBrackets swaps brackets that face outwards. Some programs store their meaning, and some their shape.
func mendBrackets(text string) string {
	closing, opening := strings.Index(text, ")"), strings.Index(text, "(")
	if closing < 0 || opening < closing || strings.LastIndex(text, "(") < strings.LastIndex(text, ")") {
		return text
	}
	return strings.NewReplacer("(", ")", ")", "(").Replace(text)
}
