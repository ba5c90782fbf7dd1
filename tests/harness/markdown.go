package harness

import (
	"fmt"
	"runtime"
	"strings"
)

// CostlyMarkdown returns, by name, texts of about size bytes of the kinds that make
// Markdown parsers do work, or give output, out of all proportion.
func CostlyMarkdown(size int) map[string]string {
	// each fills an equal share of the size with each of the pieces in turn.
	each := func(pieces ...string) string {
		var text strings.Builder
		for _, piece := range pieces {
			text.WriteString(strings.Repeat(piece, size/len(pieces)/len(piece)))
		}
		return text.String()
	}
	half := func(piece string) string { return strings.Repeat(piece, size/2/len(piece)) }
	growing := func(piece func(n int) string) string {
		var text strings.Builder
		for n := 1; text.Len() < size; n++ {
			text.WriteString(piece(n))
		}
		return text.String()
	}
	paddedTable := strings.Repeat("|a", 40) + "\n" + strings.Repeat("|-", 40) + strings.Repeat("\nx", 80) + "\n\n"
	texts := map[string]string{
		"deep list, blank lines":    half("- ") + "a" + half("\n") + "b",
		"shallow list, blank lines": strings.Repeat("- ", 20) + "a" + each("\n") + "b",
		"deep quote, lazy lines":    half(">") + "a" + half("\nb"),
		"deep list, spaces":         strings.Repeat("- ", 20) + "a\n" + each(" ") + "b",
		"staircase":                 growing(func(n int) string { return strings.Repeat("  ", n) + "* a\n" }),
		"long reference":            "[a]: https://e.org/" + half("x") + "\n\n" + half("[a] "),
		"long reference, spread":    "[a]: https://e.org/" + strings.Repeat(`"`, 1000) + "\n\n" + each("[a]\n\n"),
		"long title":                "[a]: https://e.org '" + half("x") + "'\n\n" + half("![a]\n"),
		"reference, open address":   "[a]: https://e.org\n\n" + each("[a]("),
		"long label":                "[" + each("*a* ") + "](https://e.org/" + strings.Repeat("x", 1900) + ")",
		"definitions":               growing(func(n int) string { return fmt.Sprintf("[%d]: a\n", n) }),
		"footnotes":                 growing(func(n int) string { return fmt.Sprintf("[^%d]\n\n[^%[1]d]: a\n\n", n) }),
		"wide table, short rows":    each("|a")[:size/4] + "\n" + each("|-")[:size/4] + half("\nx"),
		"many padded tables":        each(paddedTable),
		"one wide cell":             "|" + half("a") + "|b|\n|-|-|\n" + half("|a|b|\n"),
		"escaped pipes":             "|a|\n|-|\n" + each("|`\\|`|\n"),
		"growing backticks":         growing(func(n int) string { return "e" + strings.Repeat("`", n) + "\n" }),
		"nested brackets":           each("[", "]"),
		"nested images":             each("![", "](a)"),
		"nested emphasis":           each("*a **a ", " a** a*"),
		"one run of stars":          half("*") + "a" + half("*"),
		"multiples of three":        "a**b" + each("c* "),
		"mismatched marks":          each("_a ", "a* "),
		"emphasis, then links":      "*a " + each("[a](b) "),
		"heading":                   "# " + each("[a]("),
		"open fence":                "```\n" + each("\n"),
		"padded formula":            "$$" + half(" ") + half("\na"),
		"ending brackets":           "https://e.org/" + each(")"),
	}
	for _, piece := range []string{
		"[", "]", "[a](", "[a](<b", "[ (](", "[a](b \"", "[a]\n", "![[]()", "[^",
		"*a_ ", "*a* ", "**a ", "a_", "~", "a~~", "`a",
		"\\``", "\\``\n", "<", "<a ", "<a b='", "a <!--", "a <?", "a <![CDATA[", "<a:", "<div>\n",
		"www.", "(www.a", " http://a",
		"a@", "a.b+c-", "&", "&#", "$a ", "$$a", `\(`, `\[`, "$$\n", "\\",
		"a\n", "a\n\n", "- a\n", "1. ", ">\t", "a\n=\n", "|", "\x00",
		"\r", "word ", strings.Repeat("[a](", 60) + "\n\n", strings.Repeat("> ", 40) + "a\n\n",
	} {
		texts[fmt.Sprintf("repeated %.20q", piece)] = "a\n\n" + each(piece)
	}
	return texts
}

// Allocated returns how many bytes the process allocated while work ran.
func Allocated(work func()) int {
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	work()
	runtime.ReadMemStats(&after)
	return int(after.TotalAlloc - before.TotalAlloc)
}
