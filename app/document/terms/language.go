package terms

import (
	"strings"
	"sync"

	"github.com/blevesearch/snowballstem"
	"github.com/blevesearch/snowballstem/danish"
	"github.com/blevesearch/snowballstem/dutch"
	"github.com/blevesearch/snowballstem/english"
	"github.com/blevesearch/snowballstem/finnish"
	"github.com/blevesearch/snowballstem/french"
	"github.com/blevesearch/snowballstem/german"
	"github.com/blevesearch/snowballstem/hungarian"
	"github.com/blevesearch/snowballstem/italian"
	"github.com/blevesearch/snowballstem/portuguese"
	"github.com/blevesearch/snowballstem/romanian"
	"github.com/blevesearch/snowballstem/spanish"
	"github.com/blevesearch/snowballstem/swedish"
	"github.com/blevesearch/snowballstem/turkish"

	"github.com/chatkeep/chatkeep/app/search"
)

// Languages is a set of the languages written in Latin letters, with a bit for each.
type Languages uint32

// AllLanguages has every one.
const AllLanguages = ^Languages(0)

// language is one of those. Any other script tells by itself how its words are stemmed.
type language struct {
	// prefix keeps one language's stems apart from another's.
	prefix string
	stem   func(string) string
	// common are the words by which a text in it is known, and which a question can do without.
	// They leave out those that mean something in English, such as German's "die" and "war".
	common string
}

// The index stores positions in this list, so add only at its end. The first is the default.
var languages = []language{
	{"", snowball(english.Stem), `a about am an and any are as at be been but by can could did do does for from had
		has have he her his how i if in into is it its me my of on or our please s she should so t than that the their
		them then there these they this those to was we were what when where which who why will with would you your`},
	{"de:", snowball(german.Stem), `aber auch auf aus bei das dass dem der des ein eine einem einen einer es fur ich im
		in ist nach nicht oder sich sie sind und vom von wann was welche wer werden wie wir wird wo zu zum zur`},
	{"fr:", withoutPlural(french.Stem), `a au aux avec ce cette d dans de des du elle en est et il je l la le les
		ne nous ou pas qu que quel quelle qui sont sur un une vous`},
	{"es:", withoutPlural(spanish.Stem), `a al como cual cuando de del donde el en es esta este la las lo los para pero
		por que se su sus un una y`},
	{"it:", snowball(italian.Stem), `a che da dei del della delle di e gli i il in la le nel nella non
		quale sono un una`},
	{"pt:", withoutPlural(portuguese.Stem), `a ao as como da das de do dos e em na nao o os para por
		qual que sao se um uma`},
	{"nl:", snowball(dutch.Stem), `aan bij dat de een en het hoe ik in is naar niet ook op te voor wat wordt zijn`},
	{"sv:", snowball(swedish.Stem), `ar att av det en ett fran har hur i inte jag med och pa som vad`},
	{"da:", snowball(danish.Stem), `af av det en er et fra har hva hvad i ikke jeg med og pa som til`}, // and Norwegian
	{"fi:", snowball(finnish.Stem), `ei etta ja joka kuin mika mita mutta myos oli on ovat tai tama`},
	{"hu:", snowball(hungarian.Stem), `a az egy es ez hogy is meg mi nem vagy`},
	{"ro:", snowball(romanian.Stem), `cu de din este in la nu pe pentru sa si sunt un`},
	{"tr:", snowball(turkish.Stem), `bir bu cok da daha de gibi icin için ile nedir olan olarak ve veya`},
	{"pl:", polish, `czy dla do i jak jest na nie od oraz przez sa sie w z ze`},
}

// commonWords maps each common word to the languages that have it.
var commonWords = sync.OnceValue(func() map[string]Languages {
	words := map[string]Languages{}
	for i, language := range languages {
		for word := range search.Words(language.common) {
			words[word.Term] |= 1 << i
		}
	}
	return words
})

// detect returns the position of the language whose common words occur most, among those allowed.
func detect(words []search.Word, allowed Languages) int {
	counts := make([]int, len(languages))
	for _, word := range words {
		found := commonWords()[word.Term] & allowed
		for i := 0; found != 0; i, found = i+1, found>>1 {
			counts[i] += int(found & 1)
		}
	}
	best := 0
	for i, count := range counts {
		if count > counts[best] {
			best = i
		}
	}
	return best
}

func snowball(stem func(*snowballstem.Env) bool) func(string) string {
	return func(word string) string {
		env := snowballstem.NewEnv(word)
		stem(env)
		return env.Current()
	}
}

// withoutPlural is for stemmers that count on accents, which have been folded away so that
// they need not be typed. They would give "estacion" and "estaciones" different stems.
func withoutPlural(stem func(*snowballstem.Env) bool) func(string) string {
	rest := snowball(stem)
	return func(word string) string {
		if singular, found := strings.CutSuffix(word, "coes"); found {
			word = singular + "cao"
		}
		return rest(cutEnding(word, "es", "s", "e"))
	}
}

func polish(word string) string {
	return cutEnding(word, "ami", "ach", "ego", "emu", "ych", "ymi", "owi", "ow", "om", "em", "ie", "ej", "ym",
		"a", "e", "i", "o", "u", "y")
}
