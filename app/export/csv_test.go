package export

import (
	"encoding/csv"
	"strings"
	"testing"
	"unicode/utf16"
)

func TestGuardsGoOnlyWhereACellCouldBegin(t *testing.T) {
	for text, want := range map[string]string{
		"a = b - 1; c, =d":       "a = b - 1; c, =d",
		"a;=1+1":                 "a;'=1+1",
		"a; \"@b\"\t+c\n- d\r＝e": "a; \"'@b\"\t'+c\n'- d\r'＝e",
	} {
		if got := guardFormulas(text); got != want {
			t.Errorf("%q gives %q, want %q", text, got, want)
		}
	}
}

func FuzzNoPieceOfACellRunsAsAFormula(f *testing.F) {
	seeds := []string{"=1", "a;=1", "a\n=1", `a;"=1";""+2`, "a\t-1", ";\r@a", strings.Repeat(";=", 40_000)}
	for _, seed := range seeds {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		var file strings.Builder
		table := csv.NewWriter(&file)
		table.UseCRLF = true
		for _, cell := range cells(text) {
			if length := len(utf16.Encode([]rune(cell))); length > 32_767 {
				t.Errorf("a cell has %d characters", length)
			}
			table.Write([]string{"id", cell, "1"})
		}
		table.Flush()
		isBreak := func(r rune) bool { return strings.ContainsRune(";\t\r\n", r) }
		for piece := range strings.FieldsFuncSeq(file.String(), isBreak) {
			if strings.IndexAny(strings.TrimLeft(piece, `" `), "=+-@") == 0 {
				t.Errorf("the piece %q would run", piece)
			}
		}
	})
}
