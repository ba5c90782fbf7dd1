package extract

import (
	"cmp"
	"regexp"
	"strconv"
	"strings"
)

// Fonts of symbols draw other signs than their codes name: in Symbol, "5 mg" reads "5 μg".

// symbolArea is where Windows puts their 256 codes, among Unicode's private characters.
const symbolArea = 0xF000

var (
	symbolFrom20 = []rune(` !∀#∃%&∋()∗+,−./0123456789:;<=>?≅ΑΒΧΔΕΦΓΗΙϑΚΛΜΝΟΠΘΡΣΤΥςΩΞΨΖ[∴]⊥_‾αβχδεφγηιϕκλμνοπθρστυϖωξψζ{|}∼`)
	symbolFromA0 = []rune(`€ϒ′≤⁄∞ƒ♣♦♥♠↔←↑→↓°±″≥×∝∂•÷≠≡≈…⏐⎯↵ℵℑℜ℘⊗⊕∅∩∪⊃⊇⊄⊂⊆∈∉∠∇®©™∏√⋅¬∧∨⇔⇐⇑⇒⇓◊⟨®©™∑⎛⎜⎝⎡⎢⎣⎧⎨⎩⎪ ⟩∫`)

	// Of Wingdings only the boxes, ticks and arrows say anything.
	wingdings = map[rune]rune{
		0x6F: '☐', 0x70: '☐', 0x71: '☐', 0x72: '☐', 0xA8: '☐', 0x78: '☒', 0xFD: '☒', 0xFE: '☑', 0xFB: '✗', 0xFC: '✓',
		0xDF: '←', 0xE0: '→', 0xE7: '←', 0xE8: '→',
	}
	wingdings2 = map[rune]rune{0xA3: '☐', 0x52: '☑', 0x53: '☒', 0x54: '☒', 0x4F: '✗', 0x50: '✓'}
)

func isInSymbolArea(r rune) bool { return r&^0xFF == symbolArea }

// asDrawnIn returns the signs that a font draws for a text. For an ordinary font that is the text.
func asDrawnIn(font, text string) string {
	var sign func(code rune) rune
	switch strings.ToLower(strings.ReplaceAll(font, " ", "")) {
	case "symbol", "symbolmt":
		sign = symbolSign
	case "wingdings", "wingdings-regular":
		sign = func(code rune) rune { return wingdings[code] }
	case "wingdings2":
		sign = func(code rune) rune { return wingdings2[code] }
	default:
		return text
	}
	return strings.Map(func(r rune) rune {
		if isInSymbolArea(r) {
			return cmp.Or(sign(r-symbolArea), r)
		}
		return cmp.Or(sign(r), r)
	}, text)
}

var symbolField = regexp.MustCompile(`(?i)^SYMBOL (\d{1,5}) .*\\f "([^"]+)"`)

// symbolOfField returns the sign that a field's code inserts, if any. Word stores no result for such a field.
func symbolOfField(code string) string {
	found := symbolField.FindStringSubmatch(code)
	if found == nil {
		return ""
	}
	number, _ := strconv.Atoi(found[1]) // it is a few digits
	return asDrawnIn(found[2], string(rune(number)))
}

// symbolSign is zero for a code that the font Symbol does not have.
func symbolSign(code rune) rune {
	switch i := int(code); {
	case i >= 0x20 && i-0x20 < len(symbolFrom20):
		return symbolFrom20[i-0x20]
	case i >= 0xA0 && i-0xA0 < len(symbolFromA0):
		return symbolFromA0[i-0xA0]
	}
	return 0
}
