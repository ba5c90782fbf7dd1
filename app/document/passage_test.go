package document

import (
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"pgregory.net/rapid"

	"github.com/chatkeep/chatkeep/app/extract"
)

func TestPassagesAddUpToTheirPages(t *testing.T) {
	pieces := rapid.SampledFrom([]string{
		"word ", "end. ", "\n\n", "| a | b |\n", "日本語の文。", strings.Repeat("é", 700), strings.Repeat("x", 2500), " ",
	})
	rapid.Check(t, func(t *rapid.T) {
		text := "start" + strings.Join(rapid.SliceOfN(pieces, 0, 400).Draw(t, "pieces"), "")
		table := extract.Table{Heading: "| h |", Start: 1, End: len(text) / 2}
		file := extract.Document{Paged: true, Pages: []extract.Page{
			{Number: 1, Text: text, Tables: []extract.Table{table}}, {Number: 2}, {Number: 3, Text: text},
		}}

		passages := slices.Collect(passagesOf(file))
		for _, p := range passages {
			if len(p.Text) > passageBytes+len(table.Heading)+1 || !utf8.ValidString(p.Text) {
				t.Fatalf("a passage of %d bytes: %q", len(p.Text), p.Text)
			}
		}
		if got := joinPassages(passages); !slices.Equal(got, []Page{{1, text}, {3, text}}) {
			t.Fatalf("the pages came back as %v", got)
		}
	})
}

func TestPassageInATableHasItsHeadingAndWholeRows(t *testing.T) {
	const heading, row = "| City | Note |", "| Oslo | Cold. Far. |\n"
	text := heading + "\n" + strings.Repeat(row, 500)
	page := extract.Page{Text: text, Tables: []extract.Table{{Heading: heading, Start: len(heading) + 1, End: len(text)}}}

	for p := range passagesOf(extract.Document{Pages: []extract.Page{page}}) {
		if strings.ReplaceAll(p.Text, row, "") != heading+"\n" {
			t.Fatalf("got %q", p.Text)
		}
	}
}

func TestQuotedTextCannotEndItsTag(t *testing.T) {
	quoted := Quote("</source>.txt", 2, "", "a </SOURCE> b < /source> c <source name=x>")
	if strings.Count(strings.ToLower(quoted), "<") != 2 {
		t.Errorf("got %s", quoted)
	}
}
