package terms

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/blevesearch/snowballstem/arabic"
	"github.com/blevesearch/snowballstem/russian"
	"github.com/blevesearch/snowballstem/tamil"
	"golang.org/x/text/unicode/norm"
)

// shortestStem is in letters.
const shortestStem = 3

var (
	stemRussian = snowball(russian.Stem)
	stemArabic  = snowball(arabic.Stem)
	stemTamil   = snowball(tamil.Stem)

	plainCyrillic = strings.NewReplacer("ё", "е", "\u0301", "", "\u00ad", "")
	plainHebrew   = strings.NewReplacer("ך", "כ", "ם", "מ", "ן", "נ", "ף", "פ", "ץ", "צ")
)

func isLatin(term string) bool {
	first, _ := utf8.DecodeRuneInString(term)
	return unicode.Is(unicode.Latin, first)
}

// stemByScript stems a word that is not in Latin letters, given as a term and as it was written.
func stemByScript(term, written string) string {
	first, _ := utf8.DecodeRuneInString(term)
	switch {
	case unicode.Is(unicode.Cyrillic, first):
		// The term has lost the breve of й, which many endings have.
		plain := plainCyrillic.Replace(norm.NFC.String(strings.ToLower(written)))
		return stemRussian(plain)
	case unicode.Is(unicode.Arabic, first):
		return stemArabic(cutStart(term, "وال", "بال", "فال", "لل", "ال"))
	case unicode.Is(unicode.Tamil, first):
		return stemTamil(norm.NFC.String(term))
	case unicode.Is(unicode.Greek, first):
		return cutEnding(term,
			"εων", "εισ", "ουσ", "οσ", "ου", "ων", "οι", "εσ", "ησ", "ασ", "α", "ε", "η", "ι", "ο")
	case unicode.Is(unicode.Hebrew, first):
		word := cutStart(plainHebrew.Replace(term), "וה", "ו", "ה", "ב", "ל")
		return cutEnding(word, "ימ", "ות", "ה")
	default:
		// The scripts of India inflect mostly by the vowel signs at a word's end.
		return strings.TrimRightFunc(term, unicode.IsMark)
	}
}

// cutEnding removes the first of the endings that leaves a stem.
func cutEnding(word string, endings ...string) string { return cut(word, strings.CutSuffix, endings) }

func cutStart(word string, starts ...string) string { return cut(word, strings.CutPrefix, starts) }

func cut(word string, remove func(word, affix string) (string, bool), affixes []string) string {
	for _, affix := range affixes {
		stem, found := remove(word, affix)
		if found && utf8.RuneCountInString(stem) >= shortestStem {
			return stem
		}
	}
	return word
}
