package extract

import (
	"math"
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// endHyphen is how PDFium gives a hyphen that ends a line.
const endHyphen = "\x02"

// glyph is one shape on a page. A ligature has several characters.
type glyph struct {
	box
	text       string
	afterSpace bool
	// space is the place of the space that was drawn before it, if any.
	space box
}

// pdfLine is a line of text. Wide gaps part it into spans, which may be cells of a table or lines of columns.
type pdfLine struct {
	box
	spans []pdfSpan
}

type pdfSpan struct {
	box
	text string
}

func (s pdfSpan) line() pdfLine { return pdfLine{box: s.box, spans: []pdfSpan{s}} }

func (l pdfLine) texts() []string {
	texts := make([]string, len(l.spans))
	for i, span := range l.spans {
		texts[i] = span.text
	}
	return texts
}

func (l pdfLine) text() string { return strings.Join(l.texts(), " ") }

// quarterTurns rounds a character's angle, which PDFium counts clockwise. It is 4 for slanted text, such as a stamp.
func quarterTurns(char *pdfChar) int {
	turns := char.Angle / (math.Pi / 2)
	if !(math.Abs(turns-math.Round(turns)) < 0.3) { // italics that are made by slanting stay within this
		return 4
	}
	return int(math.Round(turns)) & 3
}

// uprightBox gives a character's place as on a page that is turned until the text is upright.
func uprightBox(char *pdfChar, turns int) box {
	at := char.PointPosition
	b := box{left: at.Left, right: at.Right, top: -at.Top, bottom: -at.Bottom}
	for range turns & 3 {
		b = box{left: b.top, right: b.bottom, top: -b.right, bottom: -b.left}
	}
	return b
}

// glyphRows returns a page's lines in the order of drawing, for each direction that text runs in.
func glyphRows(chars []*pdfChar) (rows [5][][]glyph) {
	var row []glyph
	var bounds, space box
	turns, spaced, broken := 0, false, false
	for _, char := range chars {
		switch char.Text {
		case "":
			continue
		case "\r", "\n":
			broken = true
			continue
		case " ", "\t", "\u00A0":
			spaced = true
			if char.PointPosition.Left != char.PointPosition.Right {
				space = uprightBox(char, turns)
			}
			continue
		}
		ownTurns := quarterTurns(char)
		next := glyph{box: uprightBox(char, ownTurns), text: char.Text, afterSpace: spaced, space: space}
		if len(row) > 0 && (ownTurns != turns || broken && !continuesRow(bounds, next.box)) {
			rows[turns] = append(rows[turns], row)
			row = nil
		}
		if len(row) == 0 {
			bounds, next.space = next.box, box{}
		} else if broken {
			next.afterSpace = needsSpace(row[len(row)-1], next, bounds.height())
		}
		row = appendGlyph(row, next)
		bounds = bounds.union(next.box)
		turns, spaced, broken = ownTurns, false, char.Text == endHyphen
		space = box{}
	}
	if len(row) > 0 {
		rows[turns] = append(rows[turns], row)
	}
	return rows
}

// continuesRow mends the breaks that PDFium makes around raised and lowered text.
func continuesRow(row, next box) bool {
	size := max(row.height(), next.height())
	isClose := next.left-row.right < size
	return next.left > row.right-size/2 && row.overlapY(next) > 0 && (isClose || row.isLevelWith(next))
}

func needsSpace(before, next glyph, size float64) bool {
	return next.afterSpace || next.left-before.right > size/4 || isNumber(before.text) && isNumber(next.text)
}

// accents has the marks that TeX draws as glyphs of their own, before the letter that they stand on.
var accents = map[string]string{
	"¨": "\u0308", "´": "\u0301", "`": "\u0300", "ˆ": "\u0302", "˜": "\u0303", "ˇ": "\u030C", "¸": "\u0327",
	"˚": "\u030A",
}

func appendGlyph(row []glyph, next glyph) []glyph {
	if len(row) == 0 {
		return append(row, next)
	}
	last := &row[len(row)-1]
	switch {
	case next.isExponentOf(*last):
		next.text, next.afterSpace = "^"+next.text, false
		return append(row, next)
	case len(row) > 1 && (last.text == "-" || last.text == "−") && next.isExponentOf(row[len(row)-2]):
		last.text = "^" + last.text
		return append(row, next)
	case last.box == next.box && !next.afterSpace && len(last.text) < 32:
		last.text += next.text
	case last.overlapX(next.box) > last.width()/2 && accents[last.text] != "":
		last.text = strings.ReplaceAll(next.text, "ı", "i") + accents[last.text]
		last.box = last.union(next.box)
	default:
		return append(row, next)
	}
	return row
}

// isExponentOf reports whether g is a small, raised digit close after a digit. In some fonts
// digits differ in height and depth, but none is both smaller and higher than another.
func (g glyph) isExponentOf(base glyph) bool {
	size := base.height()
	isRaised := base.bottom-g.bottom > 0.3*size && g.top < base.top && g.overlapY(base.box) > 0
	isClose := g.left > base.left && g.left-base.right < size
	return isRaised && isClose && g.height() < 0.85*size && isNumber(g.text) && isNumber(base.text)
}

// newPDFLine spells a row, and parts it at gaps that are wider than its text is high.
func newPDFLine(row []glyph, rightToLeft bool) pdfLine {
	line := pdfLine{box: boundsOf(row)}
	mixed := slices.ContainsFunc(row, glyph.isRightToLeft)
	if mixed {
		row = visualOrder(row, line.height())
	}
	start := 0
	for i := 1; i <= len(row); i++ {
		if i < len(row) && !(row[i].afterSpace && row[i].left-row[i-1].right > 1.2*line.height()) {
			continue
		}
		glyphs := row[start:i]
		span := pdfSpan{box: boundsOf(glyphs)}
		if mixed {
			glyphs = logicalOrder(glyphs, rightToLeft)
		}
		span.text = spell(glyphs)
		if mixed {
			span.text = mendBrackets(span.text)
		}
		line.spans = append(line.spans, span)
		start = i
	}
	if rightToLeft {
		slices.Reverse(line.spans)
	}
	return line
}

func boundsOf(glyphs []glyph) box {
	bounds := glyphs[0].box
	for _, g := range glyphs[1:] {
		bounds = bounds.union(g.box)
	}
	return bounds
}

func spell(glyphs []glyph) string {
	var text strings.Builder
	for i, g := range glyphs {
		if g.afterSpace && i > 0 {
			text.WriteByte(' ')
		}
		for _, r := range g.text {
			switch {
			case r < utf8.RuneSelf:
				text.WriteRune(r)
			case isPresentationForm(r):
				text.WriteString(norm.NFKC.String(string(r)))
			case unicode.Is(unicode.Co, r) && i == 0:
				text.WriteRune('•') // Word takes its bullets from fonts of symbols
			case !unicode.Is(unicode.Co, r):
				text.WriteRune(r)
			}
		}
	}
	return shortenLeaders(text.String())
}

var leaders = regexp.MustCompile(`( ?\.){6,}`)

// shortenLeaders shortens the rows of dots in a table of contents.
func shortenLeaders(text string) string {
	if strings.Count(text, ".") < 6 {
		return text
	}
	return leaders.ReplaceAllString(text, " …")
}

// isPresentationForm is true of ligatures, of Arabic letters in their joined shapes, and of the
// radicals that some programs give for the Chinese characters that look the same.
func isPresentationForm(r rune) bool {
	return r >= 0xFB00 && r <= 0xFDFF || r >= 0xFE70 && r <= 0xFEFC || r >= 0x2E80 && r <= 0x2FDF
}

func firstRune(text string) rune {
	r, _ := utf8.DecodeRuneInString(text)
	return r
}

func lastRune(text string) rune {
	r, _ := utf8.DecodeLastRuneInString(text)
	return r
}
