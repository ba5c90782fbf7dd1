package terms

import (
	"slices"
	"strings"
	"testing"
)

// matches counts the words of a question that a passage has.
func matches(passage, question string) (count int) {
	found, language := new(Analyzer).Passage(passage)
	for _, stems := range Question(question, language|1) {
		if slices.ContainsFunc(stems, func(stem string) bool { return slices.Contains(found, stem) }) {
			count++
		}
	}
	return count
}

func TestOtherFormsOfAWordMatch(t *testing.T) {
	for passage, question := range map[string]string{
		"The invoices were approved":                "invoice",
		"She was running":                           "runs",
		"Die Häuser sind alt und nicht zu kaufen":   "Haus",
		"Les contrats sont signés dans la journée":  "contrat",
		"Las estaciones de los vecinos":             "estacion",
		"As informações não são do cliente":         "informação",
		"I contratti della società non sono validi": "contratto",
		"Faktury nie są na czas":                    "faktura",
		"Новые договоры подписаны":                  "договором",
		"Красный дом":                               "красная",
		"Οι λογαριασμοί":                            "λογαριασμός",
		"قرأت الكتاب":                               "كتاب",
		"הספרים החדשים":                             "ספר",
		"नई किताबें":                                "किताब",
		"東京都の人口について":                                "人口",
		"계약서를 보냈습니다":                                "계약서",
		"สัญญาเช่าบ้าน":                             "เช่า",
		"Ask the IT desk":                           "what is IT for, today?",
		"To be or not to be":                        "to be",
	} {
		if matches(passage, question) == 0 {
			t.Errorf("%q does not find %q", question, passage)
		}
	}
}

func TestCommonWordsAloneMatchNothing(t *testing.T) {
	if matches("What is the point of it?", "What is the rent?") != 0 {
		t.Error("a passage matches by its common words")
	}
}

func TestSeekingGivesEveryWordThatIsSought(t *testing.T) {
	for passage, question := range map[string]string{
		"The bees are dying":            "dying",
		"It was lying by the door":      "lie",
		"Bu bir ipin ucu ve daha fazla": "ucu",
		"The invoices were approved":    "invoice",
	} {
		all, language := new(Analyzer).Passage(passage)
		asked := Question(question, language)
		sought, _ := Seeking(asked).Passage(passage)
		if at := slices.Index(all, asked[0][0]); at < 0 || sought[at] != all[at] {
			t.Errorf("seeking %q in %q gives %q", asked, all, sought)
		}
	}
}

func TestSeekingPassesOverNoShortWord(t *testing.T) {
	const firsts, letters = "aclt", "abcdefghijklmnopqrstuvwxyz"
	for _, language := range languages {
		for _, first := range firsts {
			for _, second := range strings.Replace(letters, string(first), "", 1) {
				for _, ending := range []string{"", "a", "i", "u", "s", "ed", "en", "ing", "ies", "lar"} {
					word := string(first) + string(second) + ending
					stem := language.prefix + language.stem(word)
					if !Seeking([][]string{{stem}}).isSought(word) {
						t.Errorf("seeking %q passes over %q", stem, word)
					}
				}
			}
		}
	}
}

func FuzzAnalyzer(f *testing.F) {
	f.Add("Häuser договоры الكتاب 人口 ﷺ ™ \xff கட்டடங்கள்")
	f.Fuzz(func(t *testing.T, text string) {
		found, _ := new(Analyzer).Passage(text)
		if asked := Question(text, AllLanguages); len(found) > 0 && len(asked) > maxQuestionTerms {
			t.Errorf("a question has %d terms", len(asked))
		}
	})
}
