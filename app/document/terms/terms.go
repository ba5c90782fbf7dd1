// Package terms turns passages and questions into the stems by which they are matched, in any script.
package terms

import (
	"slices"
	"strings"

	"github.com/chatkeep/chatkeep/app/search"
)

const (
	// maxQuestionTerms bounds the work of one search.
	maxQuestionTerms = 96
	// maxStemmedBytes is more than any real word takes.
	maxStemmedBytes = 128
	// maxShortStem is the longest stem whose second letter may not be its word's, as "die" for "dying".
	maxShortStem = 3
	// changedLetters are those that a stemmer replaces in that place: English y, and the Turkish soft consonants.
	changedLetters = "ybcdg"
	// maxRemembered bounds an Analyzer's memory.
	maxRemembered = 50_000
)

// Analyzer remembers the stems that it has made. The zero Analyzer is ready for use by one goroutine.
type Analyzer struct {
	stems map[wordIn]string
	words []search.Word // the last passage's, kept for their room
	// starts, if set, are the first bytes of the only words in Latin letters that are worth stemming.
	starts map[string]bool
}

// Seeking returns an Analyzer for a caller that only looks for the terms of a question. It spares
// itself the words that begin like none of them, and gives "" for those.
func Seeking(question [][]string) *Analyzer {
	a := &Analyzer{starts: map[string]bool{}}
	for _, term := range slices.Concat(question...) {
		_, stem, hasLanguage := strings.Cut(term, ":")
		if !hasLanguage {
			stem = term
		}
		a.starts[startOf(stem, 2)] = true
		if len(stem) <= maxShortStem {
			for _, letter := range changedLetters {
				a.starts[startOf(stem, 1)+string(letter)] = true
			}
		}
	}
	return a
}

func startOf(term string, size int) string { return term[:min(len(term), size)] }

func (a *Analyzer) isSought(term string) bool {
	return a.starts == nil || !isLatin(term) || a.starts[startOf(term, 1)] || a.starts[startOf(term, 2)]
}

type wordIn struct {
	word     string
	language int
}

// Passage returns a passage's terms, and the language that it was taken to be in.
func (a *Analyzer) Passage(text string) ([]string, Languages) {
	words := slices.AppendSeq(a.words[:0], search.Words(text))
	a.words = words
	language := detect(words, AllLanguages)
	terms := make([]string, 0, len(words))
	for i, word := range words {
		terms = append(terms, a.stem(text, word, language))
		if pair := pairAt(words, i); pair != "" {
			terms = append(terms, pair)
		}
	}
	return terms, 1 << language
}

// Question returns, for each word of a question that counts, the terms that stand for it in passages
// of the given languages. Common words count only in a question that has no others.
func Question(text string, present Languages) [][]string {
	words := slices.Collect(search.Words(text))
	common := Languages(1) << detect(words, present)
	isCommon := func(word search.Word) bool {
		written := text[word.Start:word.End]
		isAcronym := len(written) > 1 && written == strings.ToUpper(written)
		return commonWords()[word.Term]&common != 0 && !isAcronym
	}
	if telling := slices.DeleteFunc(slices.Clone(words), isCommon); len(telling) > 0 {
		words = telling
	}

	var analyzer Analyzer
	var groups [][]string
	seen := map[string]bool{"": true}
	add := func(group ...string) {
		if key := strings.Join(group, " "); !seen[key] {
			seen[key] = true
			groups = append(groups, group)
		}
	}
	for i, word := range words {
		add(analyzer.stemsIn(text, word, present)...)
		add(pairAt(words, i))
	}
	return groups[:min(len(groups), maxQuestionTerms)]
}

func (a *Analyzer) stemsIn(text string, word search.Word, present Languages) (stems []string) {
	for language := range languages {
		if present&(1<<language) != 0 {
			stems = append(stems, a.stem(text, word, language))
		}
	}
	return slices.Compact(stems)
}

// pairAt joins a character of a script without spaces to the next, since most words there have two or more.
func pairAt(words []search.Word, i int) string {
	if i+1 == len(words) {
		return ""
	}
	first, second := words[i], words[i+1]
	if !first.Single || !second.Single || first.End != second.Start {
		return ""
	}
	return first.Term + second.Term
}

func (a *Analyzer) stem(text string, word search.Word, language int) string {
	isNumber := word.Term[0] <= '9'
	if word.Single || isNumber || word.End-word.Start > maxStemmedBytes {
		return word.Term
	}
	if !a.isSought(word.Term) {
		return ""
	}
	key := wordIn{text[word.Start:word.End], language}
	if stem, known := a.stems[key]; known {
		return stem
	}

	var stem string
	if isLatin(word.Term) {
		stem = languages[language].prefix + languages[language].stem(word.Term)
	} else {
		stem = stemByScript(word.Term, key.word)
	}
	if a.stems == nil || len(a.stems) == maxRemembered {
		a.stems = map[wordIn]string{}
	}
	a.stems[key] = stem
	return stem
}
