package richtext

import (
	"fmt"
	"math/bits"
	"regexp"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"pgregory.net/rapid"
)

// sketch writes each formatted span as {styles:text}, and the word joiner as ·.
func sketch(text Text) string {
	var out strings.Builder
	for _, span := range text {
		marks := ""
		for i, letter := range "bisqcp" {
			if span.Style&(1<<i) != 0 {
				marks += string(letter)
			}
		}
		if marks = strings.TrimSpace(marks + " " + span.URL + span.Language); marks == "" {
			out.WriteString(span.Text)
		} else {
			fmt.Fprintf(&out, "{%s:%s}", marks, span.Text)
		}
	}
	return strings.ReplaceAll(out.String(), "\u2060", "·")
}

func TestParse(t *testing.T) {
	for markdown, want := range map[string]string{
		"## Head\ntext\nmore":                   "{b:Head}\n\ntext\nmore",
		"***both*** ~~gone~~ **`code`**":        "{bi:both} {s:gone} {c:code}",
		"- a\n  1. b\n  2. c\n- [x] d":          "• a\n    1. b\n    2. c\n• ☑ d",
		"> a `b`\n>\n> c":                       "{q:a b\n\nc}",
		"```go\r\n\tx := `*`\r\n```":            "{p go:\tx := `*`}",
		"```\nunfinished":                       "{p:unfinished}",
		"| a | **bb** |\n|-|-|\n| ccc | `d` |":  "{p:a    bb\nccc  d}",
		`\*a\* &amp; \&amp; &#65; ` + "`&lt;`":  "*a* & &amp; A {c:&lt;}",
		"<b>a</b> List<T>":                      "<b>a</b> List<T>",
		"<script>\na\n</script>":                "<script>\na\n</script>",
		"[`a`](https://x.io) ![](http://x.io)":  "{https://x.io:a} {http://x.io:http://x.io}",
		"[a][1]\n\n[1]: https://x.io":           "{https://x.io:a}",
		"[a](tg://user?id=1) www.x.io":          "a (tg://user?id=1) {http://www.x.io:www.x.io}",
		"@ann, @**bob**, `@tag` and me@home.io": "@·ann, @·{b:bob}, {c:@tag} and me@home.io",
	} {
		if got := sketch(Parse(markdown)); got != want {
			t.Errorf("%q gave %q, want %q", markdown, got, want)
		}
	}
}

func TestSplit(t *testing.T) {
	for markdown, want := range map[string][]string{
		"one two three\n\nfour five six":             {"one two three", "four five six"},
		"**one two three four five**":                {"{b:one two three four}", "{b:five}"},
		"```go\nfirst line here\n\tsecond line\n```": {"{p go:first line here}", "{p go:\tsecond line}"},
		strings.Repeat("昨", 19) + "e\u0301":          {strings.Repeat("昨", 19), "e\u0301"},
		strings.Repeat("a", 17) + "👩\u200d🚀":         {strings.Repeat("a", 17), "👩\u200d🚀"},
		strings.Repeat("a", 20) + "@somebody":        {strings.Repeat("a", 19), "a@somebody"},
		"```\n" + strings.Repeat(" ", 50) + "x\n```": {"{p:x}"},
		" \n": nil,
	} {
		var got []string
		for _, part := range Parse(markdown).Split(20) {
			got = append(got, sketch(part))
		}
		if !slices.Equal(got, want) {
			t.Errorf("%q gave %q, want %q", markdown, got, want)
		}
	}
}

var pieces = []string{
	"word", "昨晚", "😀", "e\u0301", "👩\u200d🚀", " ", " ", "\n", "\n\n", "\t", "    ", "\u00a0", "\xff",
	"*", "**", "_", "~~", "`", "```", "```go\n", "# ", "> ", "- ", "1. ", "---",
	"\\", "&", "&#64;", "<", ">", "<!here>",
	"@", "@bob", "[", "]", "](https://x.io)", "](tg://user?id=1)", "https://x.io/@a", "|a|b|\n|-|-|\n|", "|",
	strings.Repeat("x", 70), strings.Repeat("*a* ", 110),
}

func TestAnyTextMakesValidMessages(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		markdown := strings.Join(rapid.SliceOfN(rapid.SampledFrom(pieces), 0, 60).Draw(t, "pieces"), "")
		checkMessages(t, markdown, rapid.SampledFrom([]int{16, 17, 64, 3000}).Draw(t, "limit"))
	})
}

func FuzzMessages(f *testing.F) {
	for some := range slices.Chunk(pieces, 5) {
		f.Add(strings.Join(some, "a"))
	}
	f.Fuzz(func(t *testing.T, markdown string) { checkMessages(t, markdown, 32) })
}

var mention = regexp.MustCompile(`\B@\w`)

func checkMessages(t rapid.TB, markdown string, limit int) {
	// Each visible character, with its format.
	visible := func(texts ...Text) (list []Span) {
		for _, span := range slices.Concat(texts...) {
			for _, r := range strings.Join(strings.Fields(span.Text), "") {
				list = append(list, Span{span.Format, string(r)})
			}
		}
		return list
	}
	text := Parse(markdown)
	parts := text.Split(limit)
	if !slices.Equal(visible(text), visible(parts...)) {
		t.Fatalf("splitting changed %q into %q", text, parts)
	}

	for _, part := range parts {
		if plain := part.String(); strings.TrimSpace(plain) == "" || Length(plain) > limit {
			t.Fatalf("the part %q is empty or too long", plain)
		}
		marks, outsideCode := 0, ""
		for _, span := range part {
			marks += bits.OnesCount8(uint8(span.Style)) + min(len(span.URL), 1)
			isCode := span.Style&(Code|Pre) != 0
			if span.Text == "" || !utf8.ValidString(span.Text) ||
				span.URL != "" && !strings.HasPrefix(strings.ToLower(span.URL), "http") ||
				isCode && (span.URL != "" || bits.OnesCount8(uint8(span.Style)) > 1) {
				t.Fatalf("a messenger would refuse %#v", span)
			}
			outsideCode += map[bool]string{true: " ", false: span.Text}[isCode]
		}
		if marks > maxMarks || mention.MatchString(outsideCode) {
			t.Fatalf("the part %q has a mention, or too many marks (%d)", part, marks)
		}
	}
}

func TestEarlierPartsStayAsAReplyGrows(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		words := rapid.SliceOfN(rapid.StringMatching(`[a-z昨😀]{1,30}( |\n|\n\n)`), 1, 40).Draw(t, "words")
		early := Parse(strings.Join(words[:rapid.IntRange(1, len(words)).Draw(t, "written")], "")).Split(40)
		late := Parse(strings.Join(words, "")).Split(40)
		for i, part := range early[:len(early)-1] {
			if !slices.Equal(part, late[i]) {
				t.Fatalf("part %d changed from %q to %q", i, part, late[i])
			}
		}
	})
}
