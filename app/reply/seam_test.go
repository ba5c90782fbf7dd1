package reply

import (
	"fmt"
	"strings"
	"testing"
	"unicode/utf8"

	"pgregory.net/rapid"
)

func joinAtSeam(saved string, pieces ...string) string {
	return joinWith(newSeam(saved, false), saved, pieces)
}

func joinAfterPrefill(saved string, pieces ...string) string {
	return joinWith(newSeam(saved, true), saved, pieces)
}

func joinWith(s *seam, saved string, pieces []string) string {
	for _, piece := range pieces {
		saved += s.push(piece)
	}
	return saved + s.flush()
}

func TestSeam(t *testing.T) {
	const story = "Once upon a time there was a fox. It lived under the old oak by the river"
	const first, rows = "| a row of the table | 1 |\n", "| a row of the table | 2 |\n| a row of the table | 3 |\n"
	const refrain = "Row, row, row your boat.\n"
	const song = refrain + "Up\n" + refrain + "Down\n"
	const retelling = "Once upon a time there lived a fox, and it lived under the old oak by the river too."
	rule := strings.Repeat("| --- ", 8)
	for name, c := range map[string]struct{ saved, output, want string }{
		"the last name again": {"A bee named Bella", "Bella, who sang", "A bee named Bella, who sang"},
		"a name said twice":   {"We flew to Bora", " Bora in May", "We flew to Bora Bora in May"},
		"an earlier sentence": {"1. Foxes live in dens.\n2. They", "Foxes live in dens.", "1. Foxes live in dens.\n2. They"},
		"verse told as prose": {
			"The tides ebb and flow,\nA dance of light,\nA", "The tides ebb and flow, a dance of light, a song",
			"The tides ebb and flow,\nA dance of light,\nA song",
		},
		"goes on":                {story, " and slept.", story + " and slept."},
		"repeats its last words": {story, "the old oak by the river and slept.", story + " and slept."},
		"after a line break":     {story, "\n\nunder the old oak by the river.", story + "."},
		"starts over":            {story, story + " and slept.", story + " and slept."},
		"starts a word over":     {"One", "One two", "One two"},
		"stops short":            {story, story[:40], story},
		"chance repetition":      {"He said that", " that was all.", "He said that that was all."},
		"ends on an old word":    {story, ".", story + "."},
		"a pattern goes on":      {"Table:\n" + rule, rule + "|", "Table:\n" + rule + rule + "|"},
		"only a pattern":         {rule, rule + rule, rule + rule + rule},
		"a like line follows":    {first, rows, first + rows},
		"a refrain comes again":  {song, refrain + "Home", song + refrain + "Home"},
		"retells and catches up": {story, retelling, story + " too."},
		"retells in Chinese":     {"我们一定要保护环境。", "我们一定要保护动物。", "我们一定要保护环境。我们一定要保护动物。"},
		"a dot ends no link":     {"https://example.com/a\n", "https://example.com/b", "https://example.com/a\nhttps://example.com/b"},
		"tells a sentence anew":  {story, "The fox lived under the old oak by the river, alone.", story + ", alone."},
		"starts over in quotes":  {story, `"` + story + " too.", story + " too."},
		"lacks only a space":     {"It lies in", "Paris on the Seine.", "It lies in Paris on the Seine."},
		"goes on in a name":      {"Call get", "Element(id)", "Call getElement(id)"},
		"opens a block":          {"Run this:", "```sh\nls\n```", "Run this:\n\n```sh\nls\n```"},
		"repeats a sentence":     {story, "Here it is. Once upon a time there was a fox. It slept.", story + "\n\nIt slept."},
		"retells otherwise": {
			story, "Once upon a time there was a fox. It lived alone.", story + "\n\nIt lived alone.",
		},
	} {
		t.Run(name, func(t *testing.T) {
			for _, pieces := range [][]string{{c.output}, strings.Split(c.output, "")} {
				if got := joinAtSeam(c.saved, pieces...); got != c.want {
					t.Errorf("in %d pieces: %q, want %q", len(pieces), got, c.want)
				}
			}
		})
	}
}

func TestSeamGivesTheExactTextWhereverTheModelPicksUp(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var words []string
		for i := range rapid.IntRange(2, 60).Draw(t, "words") {
			words = append(words, fmt.Sprintf(" wörd%d🙂", i))
		}
		cut := rapid.IntRange(1, len(words)).Draw(t, "cut")
		from := rapid.IntRange(0, cut).Filter(func(n int) bool { return n == 0 || n != cut-1 }).Draw(t, "from")
		got := joinAtSeam(strings.Join(words[:cut], ""), words[from:]...)
		if want := strings.Join(words, ""); got != want {
			t.Fatalf("%q, want %q", got, want)
		}
	})
}

func TestSeamAfterAPrefill(t *testing.T) {
	const story, line = "Once upon a time there was a fox. It lived by the river", "fmt.Println(total)\n"
	const verse = "Row, row, row your boat.\nGently down the stream.\n"
	for saved, rest := range map[string]string{
		"1": "10 apples", "10": "100", "1.": "1.1", "*": "**bold", "ha": "ha!", "cous": "couscous", "A": "AA battery",
		"very": " very good", "Bora ": "Bora is far", "na na ": "na na na", "谢": "谢你", "Hello": " Hello",
		"```go\n" + line: line + "```", verse: "Row, row, row your boat.\nMerrily.",
		verse + "Up": "\n" + verse, "我们一定要保护环境。": "我们一定要保护动物。", "我们一定要保护环境，": "我们一定要保护",
		"https://example.com/a, ":              "https://example.com/b, https://example.com/c",
		"We shall fight on the beaches, ":      "We shall fight on the hills.",
		"ConfigurationManager m = new Default": "ConfigurationManager();",
	} {
		for _, pieces := range [][]string{{rest}, strings.Split(rest, "")} {
			if got := joinAfterPrefill(saved, pieces...); got != saved+rest {
				t.Errorf("%q went on with %q, and gave %q", saved, rest, got)
			}
		}
	}
	for _, saved := range []string{"One", "Sure!", " Hello", "it is", "1. First", story, "\n" + story, verse} {
		echo := saved + " and so on"
		for _, pieces := range [][]string{{echo}, strings.Split(echo, "")} {
			if got := joinAfterPrefill(saved, pieces...); got != echo {
				t.Errorf("%q was given again, and gave %q", saved, got)
			}
		}
	}
	if got := joinAfterPrefill(story, "Once upon a time there was a fox. It slept."); got != story+"\n\nIt slept." {
		t.Errorf("a new start in other words gave %q", got)
	}
}

func TestSeamHoldsLittleWhiteSpace(t *testing.T) {
	space := strings.Repeat("\n", maxLeadingSpace+1)
	if got := newSeam("So far", false).push(space); got != space {
		t.Errorf("%d of %d bytes came through", len(got), len(space))
	}
}

func FuzzSeam(f *testing.F) {
	f.Add("Once upon a time there was a föx.", "Once upon a time there was a fäx", " that slept.")
	f.Fuzz(func(t *testing.T, saved, first, second string) {
		if !utf8.ValidString(saved) || !utf8.ValidString(first) || !utf8.ValidString(second) {
			t.Skip()
		}
		for _, got := range []string{joinAtSeam(saved, first, second), joinAfterPrefill(saved, first, second)} {
			added := strings.TrimPrefix(strings.TrimPrefix(got[len(saved):], "\n\n"), " ")
			if !utf8.ValidString(got) || !strings.HasSuffix(first+second, added) {
				t.Fatalf("%q then %q gave %q", saved, first+second, got)
			}
		}
	})
}
