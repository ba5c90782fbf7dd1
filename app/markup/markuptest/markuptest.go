// Package markuptest holds what the tests of every renderer of replies share. The web app's tests read the same files.
package markuptest

import (
	_ "embed"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
)

var (
	//go:embed cases.txt
	cases string
	//go:embed pieces.json
	pieces []byte
)

// Case is a reply, and how it is to be read.
type Case struct {
	Name, Markdown string
	// Outline is in the notation that the head of cases.txt explains.
	Outline string
}

// Cases returns the cases of cases.txt.
func Cases() (all []Case) {
	for _, entry := range strings.Split(cases, "\n==> ")[1:] {
		name, rest, _ := strings.Cut(entry, "\n")
		markdown, outline, _ := strings.Cut(rest, "\n<==\n")
		all = append(all, Case{name, markdown, strings.ReplaceAll(outline, "\n", "")})
	}
	return all
}

// CheckNoWordVanishes renders seeded jumbles of marks and numbered words, and fails unless each word is shown.
func CheckNoWordVanishes(t *testing.T, runs int, show func(markdown string) string) {
	t.Helper()
	var choices []string
	if err := json.Unmarshal(pieces, &choices); err != nil {
		t.Fatal(err)
	}
	random := rand.New(rand.NewPCG(1, 1))
	for range runs {
		var markdown string
		for range random.IntN(25) {
			markdown += choices[random.IntN(len(choices))]
		}
		var words []string
		for strings.Contains(markdown, "WORD") {
			words = append(words, fmt.Sprintf("w%dx", len(words)))
			markdown = strings.Replace(markdown, "WORD", words[len(words)-1], 1)
		}
		shown := show(markdown)
		for _, word := range words {
			if !strings.Contains(shown, word) {
				t.Fatalf("%q loses %s: %q", markdown, word, shown)
			}
		}
	}
}
