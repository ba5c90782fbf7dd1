package markup

import (
	"flag"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"testing"

	"golang.org/x/net/html"

	"github.com/chatkeep/chatkeep/app/markup/markuptest"
	"github.com/chatkeep/chatkeep/tests/harness"
)

var (
	runs = flag.Int("runs", 5000, "how many jumbled texts to try")

	shownFormula = regexp.MustCompile(`(?s)^(?:\$\$?|\\[(\[])(.*?)(?:\$\$?|\\[)\]])\n?$`)
)

func attribute(node *html.Node, name string) (value string, ok bool) {
	for _, a := range node.Attr {
		if a.Key == name {
			return a.Val, true
		}
	}
	return "", false
}

// outline spells a part of a page as the file of cases does.
func outline(node *html.Node) string {
	if node.Type == html.TextNode {
		if node.Parent.Data == "code" {
			return node.Data
		}
		return strings.ReplaceAll(node.Data, "\n", "")
	}
	var inside string
	for child := range node.ChildNodes() {
		inside += outline(child)
	}
	name := node.Data
	switch formula := shownFormula.FindStringSubmatch(inside); {
	case name == "br":
		return "⏎"
	case name == "input":
		return "☑"
	case formula != nil && (name == "pre" || name == "code" && node.Parent.Data != "pre"):
		return "‹math " + strings.Join(strings.Fields(formula[1]), " ") + "›"
	case slices.Contains([]string{"html", "head", "body", "thead", "tbody"}, name), node.Type == html.DocumentNode,
		name == "code" && node.Parent.Data == "pre":
		return strings.TrimSuffix(inside, "\n")
	}
	return "‹" + elementName(node) + " " + strings.ReplaceAll(inside, "☑ ", "☑") + "›"
}

func elementName(node *html.Node) string {
	if class, ok := attribute(node, "class"); ok {
		return class
	}
	name := node.Data
	if href, ok := attribute(node, "href"); ok {
		address, _ := url.PathUnescape(href)
		return strings.Replace("a="+address, "a=#", "cite=", 1)
	}
	if start, ok := attribute(node, "start"); ok {
		name += "=" + start
	} else if name == "ol" {
		name += "=1"
	}
	if dir, _ := attribute(node, "dir"); dir == "rtl" {
		name += ":rtl"
	}
	return name
}

func renderWithSources(t *testing.T, source string) string {
	t.Helper()
	var page strings.Builder
	if err := WriteHTML(&page, source, "#1", "#2"); err != nil {
		t.Fatal(err)
	}
	return page.String()
}

func TestTheCasesThatTheAppRunsToo(t *testing.T) {
	for _, c := range markuptest.Cases() {
		page, err := html.Parse(strings.NewReader(renderWithSources(t, c.Markdown)))
		if err != nil {
			t.Fatal(err)
		}
		if got := outline(page); got != c.Outline {
			t.Errorf("%s:\n got %s\nwant %s", c.Name, got, c.Outline)
		}
	}
}

func TestNoWordVanishes(t *testing.T) {
	markuptest.CheckNoWordVanishes(t, *runs, func(markdown string) string {
		page := renderWithSources(t, markdown)
		harness.InertText(t, page)
		if strings.HasPrefix(page, "<pre>") && !strings.HasPrefix(page, "<pre><code") {
			t.Errorf("the parser gave up on %q", markdown)
		}
		return page
	})
}

func TestNoWordVanishesFromAMarkdownFile(t *testing.T) {
	markuptest.CheckNoWordVanishes(t, *runs, Harmless)
}

func TestEachParagraphFindsItsOwnDirection(t *testing.T) {
	want := "<p dir=\"auto\">Hello</p>\n<p dir=\"auto\"><code dir=\"ltr\">x</code> שלום</p>\n"
	if got := render(t, "Hello\n\n`x` שלום"); got != want {
		t.Errorf("got %q", got)
	}
}

func TestCitationsRepeatAnAddressOnlySoOften(t *testing.T) {
	source := strings.Repeat("a[1]\n\n", 20_000)
	var page strings.Builder
	if err := WriteHTML(&page, source, "https://e.org/"+strings.Repeat("x", 2000)); err != nil {
		t.Fatal(err)
	}
	if page.Len() > 40*len(source) || strings.Count(page.String(), "[1]") != 20_000 {
		t.Errorf("%d bytes give %d", len(source), page.Len())
	}
}
