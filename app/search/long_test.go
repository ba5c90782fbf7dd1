package search

import (
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func TestEveryPhraseLiesWholeInAPart(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		word := rapid.SampledFrom([]string{"a ", "昨晚", "café, ", strings.Repeat("x", 70) + " "})
		words := rapid.SliceOfN(word, 1, 5).Draw(t, "words")
		filler := strings.Repeat(strings.Join(words, ""), partBytes)
		// The phrase lands near the end of the first part.
		terms := termsOf(filler[:min(len(filler), 2*partBytes)])
		near := rapid.IntRange(partBytes-400, partBytes+partOverlap+400).Draw(t, "cut")
		cut := strings.LastIndexByte(terms[:near], ' ')
		phrase := strings.Repeat(" needle", maxQueryLength/len(" needle"))

		parts := Parts(terms[:cut] + phrase + terms[:partBytes])
		found := false
		for _, part := range parts {
			found = found || strings.Contains(part, phrase)
			if len(part) > partBytes+partOverlap || part[0] != ' ' {
				t.Fatalf("a part of %d bytes begins %.10q", len(part), part)
			}
		}
		if !found {
			t.Fatalf("none of %d parts holds the phrase", len(parts))
		}
	})
}

func TestTheLastPartHoldsTheLastWordOfTheLongestText(t *testing.T) {
	word := strings.Repeat("x", maxTermBytes-1) + " "
	parts := Parts(strings.Repeat(word, 16<<20/len(word)-1) + "zebra")
	if !strings.HasSuffix(parts[len(parts)-1], " zebra") {
		t.Errorf("the last of %d parts lacks it", len(parts))
	}
}
