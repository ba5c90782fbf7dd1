package markup

import "unicode"

// What the reading of a text needs to know of the world's scripts. ui/src/markdown/scripts.ts has the same.

var (
	eastAsianMarks = &unicode.RangeTable{R16: []unicode.Range16{
		{Lo: 0x3001, Hi: 0x30ff, Stride: 1}, {Lo: 0xfe30, Hi: 0xfe4f, Stride: 1}, {Lo: 0xff01, Hi: 0xff9f, Stride: 1},
	}}
	unspacedScripts = []*unicode.RangeTable{
		unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Hangul, unicode.Bopomofo, unicode.Yi,
		unicode.Thai, unicode.Lao, unicode.Khmer, unicode.Myanmar, unicode.Tibetan,
		unicode.Javanese, unicode.Balinese, unicode.Tai_Tham, eastAsianMarks,
	}
	rightToLeftScripts = []*unicode.RangeTable{
		unicode.Hebrew, unicode.Arabic, unicode.Syriac, unicode.Thaana, unicode.Nko, unicode.Adlam,
		unicode.Hanifi_Rohingya,
	}
)

// isUnspaced reports whether r is a letter of a script that puts no space between words, or before a
// particle, or is the punctuation of one.
func isUnspaced(r rune) bool { return r > unicode.MaxLatin1 && unicode.In(r, unspacedScripts...) }

func isRightToLeft(r rune) bool { return r > unicode.MaxLatin1 && unicode.In(r, rightToLeftScripts...) }
