package extract

import (
	"slices"
	"strings"
	"unicode"
)

// writeProse joins lines into paragraphs.
func writeProse(out *writer, lines []pdfLine, hyphens hyphenation) {
	spacing := usualSpacing(lines)
	start := 0
	for i := range lines {
		if i+1 == len(lines) || endsParagraph(lines[i], lines[i+1], spacing) {
			out.paragraph(joinLines(lines[start:i+1], hyphens))
			start = i + 1
		}
	}
}

// usualSpacing returns the distance between the lines of a paragraph.
func usualSpacing(lines []pdfLine) float64 {
	var steps []float64
	for i := 1; i < len(lines); i++ {
		step := lines[i].middleY() - lines[i-1].middleY()
		if step > lines[i].height()/2 && step < 3*lines[i].height() {
			steps = append(steps, step)
		}
	}
	if len(steps) == 0 {
		return 0
	}
	slices.Sort(steps)
	return steps[len(steps)/3]
}

func endsParagraph(line, next pdfLine, spacing float64) bool {
	step := next.middleY() - line.middleY()
	if step > 0 && step < 1.35*spacing && line.overlapX(next.box) > 0 {
		return false
	}
	// A sentence may go on in the next column.
	text, nextText := line.text(), next.text()
	goesOn := runsOn(text, nextText) && (unicode.IsLower(firstRune(nextText)) || step < line.height()/2)
	return !strings.HasSuffix(text, endHyphen) && (!goesOn || len(text) <= 20)
}

// joinLines undoes the breaks that only the width of the page has made.
func joinLines(lines []pdfLine, hyphens hyphenation) string {
	widest := 0.0
	for _, line := range lines {
		widest = max(widest, line.width())
	}
	var joined strings.Builder
	for i, line := range lines {
		text, hyphenated := strings.CutSuffix(line.text(), endHyphen)
		joined.WriteString(strings.ReplaceAll(text, endHyphen, "-"))
		next := ""
		if i+1 < len(lines) {
			next = lines[i+1].text()
		}
		firstWord, _, _ := strings.Cut(next, " ")
		switch {
		case hyphenated && hyphens.keeps(text, next):
			joined.WriteByte('-')
		case hyphenated, lastRune(text) == '\u00AD':
		case line.width() < 0.8*widest, len(text) < 25, isListMarker(firstWord):
			joined.WriteByte('\n')
		case !isUnspaced(lastRune(text)) || !isUnspaced(firstRune(next)):
			joined.WriteByte(' ')
		}
	}
	return joined.String()
}

// isUnspaced is true in the scripts that put no spaces between words.
func isUnspaced(r rune) bool {
	isPunctuation := r >= 0x3000 && r <= 0x303F || r >= 0xFF00 && r <= 0xFF65 || r == 'ー' || r == '・'
	return isPunctuation || r > 0xE00 && unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Thai)
}

// isListMarker is true of a bullet, and of a number such as "12." or "(a)".
func isListMarker(word string) bool {
	label := strings.TrimRight(strings.TrimPrefix(word, "("), ".)")
	if label != word {
		return len(label) == 1 || len(label) == 2 && isNumber(label)
	}
	return slices.Contains([]rune("•◦▪■●○‣–-*·o"), firstRune(word)) && word == string(firstRune(word))
}

// hyphenation holds the words that a document has spelled with a hyphen inside a line.
type hyphenation map[string]bool

func (h hyphenation) learn(line pdfLine) {
	for _, span := range line.spans {
		if !strings.Contains(span.text, "-") {
			continue
		}
		parts := strings.Split(span.text, "-")
		for i := 1; i < len(parts); i++ {
			h[compound(parts[i-1], parts[i])] = true
		}
	}
}

// keeps reports whether the hyphen between two lines belongs to the word, as in "well-known" or "anti-French".
func (h hyphenation) keeps(line, next string) bool {
	sameCase := unicode.IsUpper(lastRune(line)) == unicode.IsUpper(firstRune(next))
	word := compound(line, next)
	prefix, _, _ := strings.Cut(word, "-")
	isCompound := h[word] || slices.Contains([]string{"self", "well", "non", "half", "cross"}, prefix)
	return !sameCase || !unicode.IsLetter(firstRune(next)) || isCompound
}

// compound joins the last word of one text to the first of another.
func compound(before, after string) string {
	last := before[len(strings.TrimRightFunc(before, unicode.IsLetter)):]
	first := after[:len(after)-len(strings.TrimLeftFunc(after, unicode.IsLetter))]
	return strings.ToLower(last + "-" + first)
}
