package markup

import (
	"strings"
	"testing"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/renderer/html"

	"github.com/chatkeep/chatkeep/tests/harness"
)

func TestOnlyHarmfulMarksAreEscaped(t *testing.T) {
	for source, want := range map[string]string{
		"**Use** List<String>, not `Set<T>`":    "**Use** List\\<String>, not `Set<T>`",
		"<div>\n<p>*a*</p>\n\n```\n<p>\n```":    "\\<div>\n\\<p>*a*\\</p>\n\n```\n<p>\n```",
		"$a<b$, a < b<br><https://e.org> \\<i>": "$a<b$, a < b<br><https://e.org> \\<i>",
		"https://e.org<b>":                      "https://e.org&lt;b>",
		"![a](b.png) ![c][d]":                   `\![a](b.png) \![c][d]`,
		"[a](javascript:b) <javascript:c>":      `\[a](javascript:b) \<javascript:c>`,
		"[a]: javascript:b":                     `\[a]: javascript:b`,
		"# Stopped\n\n````go\nx := <-c":         "# Stopped\n\n````go\nx := <-c\n````",
		"a\r<script>":                           "a\n\\<script>",
	} {
		if got := Harmless(source); got != want {
			t.Errorf("%q gives %q, want %q", source, got, want)
		}
	}
}

func TestPlainTextIsEscapedNoMoreThanItNeeds(t *testing.T) {
	for text, want := range map[string]string{
		"Is my_file.txt in C#? 1.5 - 2 & so on!": "Is my_file.txt in C#? 1.5 - 2 & so on!",
		"# 2*3*4\n1. __init__\n\n- a":            "\\# 2\\*3\\*4  \n1\\. \\_\\_init\\_\\_\n\n\\- a",
		"if a:\n    ```b```":                     "````\nif a:\n    ```b```\n````",
	} {
		if got := Plain(text); got != want {
			t.Errorf("%q gives %q, want %q", text, got, want)
		}
	}
}

// view returns what a viewer that trusts its input shows for a part of a larger document.
func view(t *testing.T, markdown string, extensions ...goldmark.Extender) string {
	t.Helper()
	viewer := goldmark.New(goldmark.WithExtensions(extensions...), goldmark.WithRendererOptions(html.WithUnsafe()))
	var page strings.Builder
	err := viewer.Convert([]byte(markdown+"\n\n# next\n\n[d]: https://e.org/pixel.png"), &page)
	shown, isClosed := strings.CutSuffix(page.String(), "<h1>next</h1>\n")
	if err != nil || !isClosed {
		t.Errorf("%q swallows what follows (%v)", markdown, err)
	}
	return harness.InertText(t, shown)
}

func FuzzMarkdownFilesRunAndLoadNothing(f *testing.F) {
	for _, seed := range []string{
		harness.Hostile, "![c][d]", "a|b\n-|-\n`|<i>`", "a\n===\n+ b\n> c\n2) d", "&amp; \\* ~~a~~ a\\\nb",
		"<!--\n\n~~~", "[d]",
	} {
		f.Add(seed)
	}
	words := func(text string) string { return strings.Join(strings.Fields(text), " ") }
	f.Fuzz(func(t *testing.T, source string) {
		if len(source) > 400 || strings.ContainsRune(source, 0) || strings.ToValidUTF8(source, "") != source {
			t.Skip() // the HTML parser refuses deep nesting, and replaces these
		}
		view(t, Harmless(source))
		if shown := view(t, Plain(source), extension.Table, extension.Strikethrough); words(shown) != words(source) {
			t.Errorf("the plain text %q reads %q", source, shown)
		}
	})
}
