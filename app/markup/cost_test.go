package markup

import (
	"flag"
	"fmt"
	"strings"
	"testing"

	"github.com/chatkeep/chatkeep/tests/harness"
)

var costlySize = flag.Int("size", 16<<10, "the size in bytes of the costly texts")

// checkProportion fails unless both ways out cost memory, and give output, in proportion to the source.
func checkProportion(t *testing.T, source string) {
	t.Helper()
	for name, convert := range map[string]func() string{
		"HTML":     func() string { return render(t, source) },
		"Markdown": func() string { return Harmless(source) },
	} {
		var output string
		allocated := harness.Allocated(func() { output = convert() })
		if allocated > 1<<20+3000*len(source) {
			t.Errorf("%d bytes allocate %d as %s", len(source), allocated, name)
		}
		if len(output) > 8<<10+40*len(source) {
			t.Errorf("%d bytes give %d as %s", len(source), len(output), name)
		}
		t.Logf("%s: %d bytes allocated, %d written", name, allocated, len(output))
	}
}

func TestCostIsInProportionToSize(t *testing.T) {
	for name, source := range harness.CostlyMarkdown(*costlySize) {
		t.Run(name, func(t *testing.T) { checkProportion(t, source) })
	}
}

func FuzzCostIsInProportionToSize(f *testing.F) {
	f.Add("", "- ", "a", "\n")
	f.Add("[a]: https://e.org/", "x", "\n\n", "[a]")
	f.Add("a\n", "|-", "", "\nx")
	f.Add("", "\\``\n", ">\t", "*a_ ")
	f.Fuzz(func(t *testing.T, start, first, middle, second string) {
		fill := func(piece string) string { return strings.Repeat(piece, 8000/(len(piece)+1)) }
		checkProportion(t, start+fill(first)+middle+fill(second))
	})
}

func TestOnlyTheCostlyBlockIsLeftPlain(t *testing.T) {
	costly := strings.Repeat("- ", 1600) + "a" + strings.Repeat("\n", 3198)
	page := render(t, "# Before [it][1]\n\n"+costly+"**after**\n\n[1]: https://e.org")
	for _, want := range []string{`<h1>Before <a href="https://e.org"`, "<pre>" + costly, "<strong>after</strong>"} {
		if !strings.Contains(page, want) {
			t.Errorf("the page lacks %.40q", want)
		}
	}
}

func TestAnAddressThatIsTooCostlyToRepeatIsShownOnce(t *testing.T) {
	address := "https://e.org/" + strings.Repeat("x", 3000)
	definition, uses := "[a]: "+address+"\n\n", strings.Repeat("[a]", 1000)+"\n\n"
	for _, source := range []string{definition + uses, uses + definition} {
		page := render(t, source)
		if strings.Count(page, address) != 1 || strings.Count(page, "[a]") != 1001 {
			t.Errorf("%.10q gives %d bytes", source, len(page))
		}
	}
}

func TestAFootnoteKeepsItsText(t *testing.T) {
	if got, want := render(t, "So[^1]\n\n[^1]: Ibid."), "<p>So[^1]</p>\n<p>[^1]: Ibid.</p>\n"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestLongOrdinaryRepliesStayFormatted(t *testing.T) {
	const chapter = "## Step\n\nSome **bold** words, `code`, $x_1$, a[i][j] < 3 and [a source][1], for $5.\n\n" +
		"- one\n  - two\n\n| a | b |\n|---|---|\n| 1 | 2 |\n\n```go\nx := y[0]\n\nz := `*`\n```\n\n"
	for _, c := range []struct {
		start, piece, want string
		times              int
	}{
		{"", chapter, `<a href="https://e.org"`, 5000},
		{"", chapter, "x := y[0]\n\nz := `*`\n</code></pre>", 1000},
		{"", "- **Item**: some words about it\n", "<li><strong>Item", 20_000},
		{"", "A line with **bold** words and `code`, in one long paragraph.\n", "<strong>", 2000},
		{"|a|b|c|\n|-|-|-|\n", "| Lisbon | `LIS` | 12.5 |\n", "<td>Lisbon", 5000},
		{"```js\n", "f(a[0], `b`) // *c*\n", "f(a[0], `b`)", 20_000},
	} {
		source := c.start + strings.Repeat(c.piece, c.times) + "\n[1]: https://e.org"
		name := fmt.Sprintf("%d times %.20q", c.times, c.piece)
		if page := render(t, source); strings.Count(page, c.want) != c.times || strings.Contains(page, "```") {
			t.Errorf("%s has %q %d times", name, c.want, strings.Count(page, c.want))
		}
		if strings.HasPrefix(Harmless(source), "```\n") {
			t.Errorf("%s became a code block", name)
		}
	}
}
