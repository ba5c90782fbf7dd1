package markup

import (
	"strings"
	"testing"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/renderer/html"

	"github.com/chatkeep/chatkeep/tests/harness"
)

func render(t *testing.T, source string) string {
	t.Helper()
	var page strings.Builder
	if err := WriteHTML(&page, source); err != nil {
		t.Fatal(err)
	}
	return page.String()
}

func TestRendering(t *testing.T) {
	for source, want := range map[string]string{
		"a <b>c</b>":                  "a &lt;b&gt;c&lt;/b&gt;",
		"<script>\nx\n</script>":      "<p>&lt;script&gt;<br>\nx<br>\n&lt;/script&gt;</p>",
		"[a](https://e.org/?a=1&b=2)": `<a href="https://e.org/?a=1&amp;b=2" rel="noreferrer nofollow">a</a>`,
		"[a](java&#115;cript:x)":      "<p>a (javascript:x)</p>",
		"![cat](https://e.org/c.png)": `<a href="https://e.org/c.png" rel="noreferrer nofollow">cat</a>`,
		"ann@example.org":             `href="mailto:ann@example.org"`,
		"|a|\n|-:|\n|b<br>c|":         `<td align="right">b<br>c</td>`,
	} {
		if got := render(t, source); !strings.Contains(got, want) {
			t.Errorf("%.40q gives %.200q, want %q", source, got, want)
		}
	}
}

func TestAFormulaKeepsEveryCharacter(t *testing.T) {
	for source, want := range map[string]string{
		`So $a*b*c$.`:                "<p>So <code>$a*b*c$</code>.</p>\n",
		`\(\{x\} <b>\) and $$a\\b$$`: `<p><code>\(\{x\} &lt;b&gt;\)</code> and <code>$$a\\b$$</code></p>` + "\n",
		"So\n\\[\na\n=\n- b\n\\]\n*on*": "<p>So</p>\n<pre><code>\\[\na\n=\n- b\n\\]\n</code></pre>\n" +
			"<p><em>on</em></p>\n",
		"$$\n\n*stray*":                 "<p>$$</p>\n<p><em>stray</em></p>\n",
		`\[1\] \$x$, $5 *or* $7, $8-$9`: "<p>[1] $x$, $5 <em>or</em> $7, $8-$9</p>\n",
		"$HOME/`a$` `$b$`":              "<p>$HOME/<code>a$</code> <code>$b$</code></p>\n",
	} {
		if got := render(t, source); got != want {
			t.Errorf("%q gives %q, want %q", source, got, want)
		}
	}
}

func TestWhatWouldBeCostlyToParseIsShownAsItIs(t *testing.T) {
	for _, source := range []string{
		strings.Repeat("[a](", 10_000),
		strings.Repeat(">", 10_000),
		strings.Repeat(`\(`, 10_000),
		strings.Repeat("|a", 5000) + "\n" + strings.Repeat("|-", 5000) + strings.Repeat("\nx", 5000),
	} {
		if got := render(t, source); !strings.HasPrefix(got, "<pre>") {
			t.Errorf("%.20q was parsed", source)
		}
	}
}

func TestOrdinaryMarkdownIsHarmless(t *testing.T) {
	for _, source := range []string{
		"", "# Hi\n\n- a < b\n- [c](https://e.org)", "```html\n<script>\n```", "`<b>` a<br>b",
		"- ```\n  open", "[top](#top)[^1]\n\n[^1]: Note",
	} {
		if !isHarmless(source) {
			t.Errorf("%q would be fenced", source)
		}
	}
}

func TestALoneCarriageReturnCannotHideHTML(t *testing.T) {
	if isHarmless("    code\r<script>") || !isHarmless("one\r\ntwo") {
		t.Error("line ends are misjudged")
	}
}

func FuzzNothingRunsOrLoads(f *testing.F) {
	for _, seed := range []string{
		harness.Hostile, "![a](x)", "<a:b>", "[a]\n\n[a]: data:text/html,x", "```\" onload=\"x\n",
		"|a|\n|-|\n|b|<i>|", "~~~", "$<i>$", "- $$\n\t<i>", "[a]\n\n[a]: javascript&colon;x",
	} {
		f.Add(seed)
	}
	trusting := goldmark.New(goldmark.WithRendererOptions(html.WithUnsafe()))
	f.Fuzz(func(t *testing.T, source string) {
		if len(source) > 400 { // the HTML parser refuses deep nesting
			t.Skip()
		}
		harness.InertText(t, render(t, source))
		if !isHarmless(source) {
			return
		}
		var viewed strings.Builder
		err := trusting.Convert([]byte(source+"\n\n# next"), &viewed)
		if err != nil || !strings.HasSuffix(viewed.String(), "<h1>next</h1>\n") {
			t.Errorf("what follows is swallowed (%v): %q", err, viewed.String())
		}
		harness.InertText(t, viewed.String())
	})
}
