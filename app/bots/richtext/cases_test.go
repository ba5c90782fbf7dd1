package richtext

import (
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/chatkeep/chatkeep/app/markup/markuptest"
)

var (
	outlineToken = regexp.MustCompile(`‹\S+ |›|[^‹›]+`)
	sources      = []string{"https://source.org/1", "https://source.org/2"}
	tagStyles    = map[string]Style{
		"strong": Bold, "em": Italic, "del": Strike, "blockquote": Quote, "code": Code, "math": Code,
	}
)

// characters lists what is not white space, each with its format.
func characters(text Text) (list []Span) {
	for _, span := range text {
		for _, r := range strings.Join(strings.Fields(span.Text), "") {
			list = append(list, Span{span.Format, string(r)})
		}
	}
	return list
}

// formatWithin is how a messenger shows what stands in those elements. It nests nothing in code.
func formatWithin(tags []string) (f Format) {
	for _, tag := range tags {
		switch name, value, _ := strings.Cut(tag, "="); {
		case name == "table" || name == "pre":
			return Format{Style: Pre}
		case name == "cite":
			f.URL = "https://source.org/" + value
		case name == "a" && strings.HasPrefix(value, "http"):
			f.URL = value
		case tagStyles[name] == Code && len(tags) == 1: // a formula on lines of its own
			f.Style = Pre
		case tagStyles[name] == Code && f.Style&Quote == 0:
			f.Style = Code
		case tagStyles[name] != Code:
			f.Style |= tagStyles[name]
		}
	}
	return f
}

// A messenger has no blocks, and adds bullets and a formula's marks. So each run
// of a case's text must come in its turn, unbroken and in the right format.
func TestTheCasesThatTheAppRunsToo(t *testing.T) {
	for _, c := range markuptest.Cases() {
		text := parse(c.Markdown, sources)
		rest := slices.DeleteFunc(characters(text), func(s Span) bool { return s.Text == "\u2060" })
		var tags []string
		for _, token := range outlineToken.FindAllString(strings.ReplaceAll(c.Outline, "⏎", ""), -1) {
			if tag, opens := strings.CutPrefix(token, "‹"); opens {
				tags = append(tags, strings.TrimSpace(tag))
				continue
			}
			if token == "›" {
				tags = tags[:len(tags)-1]
				continue
			}
			want := characters(Text{{formatWithin(tags), token}})
			for len(rest) >= len(want) && !slices.EqualFunc(rest[:len(want)], want, isShownAlike) {
				rest = rest[1:]
			}
			if len(rest) < len(want) {
				t.Errorf("%s: %q in %q is missing from %s", c.Name, token, tags, sketch(text))
				break
			}
			rest = rest[len(want):]
		}
	}
}

func isShownAlike(a, b Span) bool { return a.Text == b.Text && a.Style == b.Style && a.URL == b.URL }

func TestNoWordVanishes(t *testing.T) {
	markuptest.CheckNoWordVanishes(t, 5000, func(markdown string) string { return sketch(parse(markdown, sources)) })
}

func TestListsKeepTheirNumbersAndLinksTheirTitles(t *testing.T) {
	got := sketch(Parse("3. a\n7. [b](https://x.io \"Title\")"))
	if want := "3. a\n\n7. {https://x.io:b} (Title)"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
