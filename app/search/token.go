package search

import (
	"iter"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// maxTermBytes keeps a pasted blob from becoming one huge term.
const maxTermBytes = 64

type kind int

const (
	gap     kind = iota // separates tokens
	ignored             // does not even do that: a soft hyphen, say
	word                // a run of letters and digits
	single              // a symbol, or one character of a script that has no spaces
	mark                // punctuation, which a phrase passes over
)

// token is a term and the bytes of the text that it stands for.
type token struct {
	kind       kind
	term       string
	start, end int
}

var (
	// Korean has spaces, but joins its particles to the word before.
	unspaced = []*unicode.RangeTable{
		unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Hangul, unicode.Bopomofo,
		unicode.Thai, unicode.Lao, unicode.Khmer, unicode.Myanmar,
	}
	// Accents, and the vowel points of Hebrew and Arabic, which most writers leave out.
	accents = &unicode.RangeTable{R16: []unicode.Range16{
		{Lo: 0x0300, Hi: 0x036f, Stride: 1},
		{Lo: 0x0591, Hi: 0x05bd, Stride: 1},
		{Lo: 0x05c1, Hi: 0x05c2, Stride: 1},
		{Lo: 0x0640, Hi: 0x0640, Stride: 1}, // only stretches a word
		{Lo: 0x064b, Hi: 0x065f, Stride: 1},
	}}
	// Letters that Unicode does not take apart, the quotes that keyboards put in for plain ones,
	// and the letters that Arabic, Persian and Urdu keyboards each have their own form of.
	plainForms = map[rune]string{
		'ß': "ss", 'ø': "o", 'ł': "l", 'đ': "d", 'æ': "ae", 'œ': "oe",
		'’': "＇", '“': "＂", '”': "＂", '„': "＂", '«': "＂", '»': "＂",
		'ی': "ي", 'ى': "ي", 'ک': "ك", 'ة': "ه", 'ہ': "ه", 'ۃ': "ه", 'ە': "ه", 'ٱ': "ا",
	}
)

// tokens cuts text into terms. Stored text, queries and snippets all go through
// it, so FTS5 needs no tokenizer beyond one that splits at spaces.
func tokens(text string) iter.Seq[token] {
	return func(yield func(token) bool) {
		var open token // the word so far
		var letters, char []byte
		closeWord := func() bool {
			open.term = string(letters)
			letters = letters[:0]
			return open.term == "" || yield(open)
		}
		for start, end := 0, 0; start < len(text); start = end {
			end = start + charLength(text[start:])
			var k kind
			char, k = fold(char[:0], text[start:end])
			switch k {
			case ignored:
			case word:
				if len(letters) == 0 {
					open = token{kind: word, start: start}
				}
				open.end = end
				if len(letters) < maxTermBytes {
					letters = append(letters, char...)
				}
			default:
				if !closeWord() {
					return
				}
				if k != gap && !yield(token{k, string(char), start, end}) {
					return
				}
			}
		}
		closeWord()
	}
}

// charLength is the size of the first character together with its accents.
func charLength(text string) int {
	if text[0] < utf8.RuneSelf && (len(text) == 1 || text[1] < utf8.RuneSelf) {
		return 1
	}
	return max(1, norm.NFKC.NextBoundaryInString(text, true))
}

// fold appends the form that a character has whatever its case, accents or width.
func fold(term []byte, char string) ([]byte, kind) {
	if len(char) == 1 && 'a' <= char[0] && char[0] <= 'z' { // most of most texts
		return append(term, char[0]), word
	}
	first := ignored
	if len(char) > 1 {
		if r, _ := utf8.DecodeRuneInString(char); unicode.Is(unicode.So, r) && r != utf8.RuneError {
			first = single // ™ comes apart into letters, which are no part of the word before
		}
		char = norm.NFKD.String(char)
	}
	for _, r := range char {
		k := kindOf(r)
		if first == ignored {
			first = k
		}
		switch {
		case k == gap || k == ignored:
		case r < utf8.RuneSelf && k == word:
			term = append(term, byte(unicode.ToLower(r)))
		case r < utf8.RuneSelf:
			// FTS5 would split at ASCII punctuation, so its full-width form is used instead.
			term = utf8.AppendRune(term, r-'!'+'！')
		case unicode.IsDigit(r) && k == word:
			term = append(term, asciiDigit(r))
		default:
			r = unicode.ToLower(unicode.ToUpper(r))
			if plain, ok := plainForms[r]; ok {
				term = append(term, plain...)
			} else {
				term = utf8.AppendRune(term, r)
			}
		}
	}
	return term, first
}

// asciiDigit relies on Unicode's rule that each script's digits stand in a row from 0 to 9.
func asciiDigit(r rune) byte {
	zero := r
	for unicode.IsDigit(zero - 1) {
		zero--
	}
	return '0' + byte((r-zero)%10)
}

func kindOf(r rune) kind {
	if r < utf8.RuneSelf {
		switch {
		case unicode.IsLetter(r) || unicode.IsDigit(r):
			return word
		case strings.ContainsRune("+#%$@&=", r): // C++, C#, 100%
			return single
		case r > ' ' && r < unicode.MaxASCII:
			return mark
		default:
			return gap
		}
	}
	switch {
	case r == utf8.RuneError || r == '\u200b': // a space of no width
		return gap
	case unicode.In(r, accents, unicode.Cf, unicode.Variation_Selector):
		return ignored
	case unicode.IsPunct(r):
		return mark
	case unicode.IsSymbol(r) || r == 'ー' || unicode.In(r, unspaced...): // ー belongs to no script
		return single
	case unicode.In(r, unicode.L, unicode.N, unicode.M):
		return word
	default:
		return gap
	}
}
