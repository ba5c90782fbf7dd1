package model

import (
	"fmt"
	"strings"
	"testing"
	"unicode/utf16"
	"unicode/utf8"

	"pgregory.net/rapid"
)

type written struct{ Text, Reasoning string }

func through(fragments ...fragment) (all written, valid bool) {
	valid = true
	out := output{emit: func(d Delta) {
		valid = valid && utf8.ValidString(d.Text) && utf8.ValidString(d.Reasoning)
		all.Text += d.Text
		all.Reasoning += d.Reasoning
	}}
	for _, f := range fragments {
		out.write(f, nil)
	}
	out.flush(false)
	return all, valid
}

func TestThoughts(t *testing.T) {
	for text, want := range map[string]written{
		`\n<think>\na < b\n</think>\n\nYes`:        {Text: "Yes", Reasoning: "a < b\n"},
		`<thought>a</think>b</thought> c`:          {Text: " c", Reasoning: "a</think>b"},
		`<think>cut short</thi`:                    {Reasoning: "cut short</thi"},
		`</think>\nYes`:                            {Text: "Yes"},
		`Shown already</think>Yes`:                 {Text: "Shown already</think>Yes"},
		`Use <think> tags`:                         {Text: "Use <think> tags"},
		` <thinker>`:                               {Text: " <thinker>"},
		` <th`:                                     {Text: " <th"},
		`[THINK]Six sevens.[/THINK]42`:             {Text: "42", Reasoning: "Six sevens."},
		`◁think▷a◁/think▷b`:                        {Text: "b", Reasoning: "a"},
		`<seed:think>a</seed:think>b`:              {Text: "b", Reasoning: "a"},
		`<Thinking>a</Thinking>b`:                  {Text: "b", Reasoning: "a"},
		`<|START_THINKING|>a<|END_THINKING|>b`:     {Text: "b", Reasoning: "a"},
		`<|channel>thought\na<channel|>b`:          {Text: "b", Reasoning: "a"},
		`<|begin_of_thought|>a<|end_of_thought|>b`: {Text: "b", Reasoning: "a"},
		`[Reasoning](https://a.example)`:           {Text: "[Reasoning](https://a.example)"},
		`[1] is the source`:                        {Text: "[1] is the source"},
		`half \ud83d`:                              {Text: "half \uFFFD"},
	} {
		if got, _ := through(fragment(text)); got != want {
			t.Errorf("%s gave %+q, want %+q", text, got, want)
		}
	}
}

// However a reply is escaped and cut, even inside a tag or a character, it reads the same.
func TestCutsChangeNothing(t *testing.T) {
	pieces := rapid.SampledFrom([]string{"<think>", "</think>", "<thought>", "</thought>", "<", "</th", "\n", " ", "a",
		"é", "昨", "😀", `\`, `\ud83d`, `"`, "[THINK]", "[/THINK]", "◁think▷", "◁/think▷", "<|channel>thought", "<channel|>"})
	rapid.Check(t, func(t *rapid.T) {
		text := strings.Join(rapid.SliceOfN(pieces, 0, 12).Draw(t, "text"), "")
		fragments := []fragment{nil}
		add := func(unit string) {
			if rapid.Bool().Draw(t, "cut") {
				fragments = append(fragments, nil)
			}
			fragments[len(fragments)-1] = append(fragments[len(fragments)-1], unit...)
		}
		for _, r := range text {
			switch {
			case r == '\\':
				add(`\\`)
			case r == '"' || r == '\n' || rapid.Bool().Draw(t, "escape"):
				for _, unit := range utf16.Encode([]rune{r}) {
					add(fmt.Sprintf(`\u%04x`, unit))
				}
			default:
				for _, b := range []byte(string(r)) {
					add(string([]byte{b}))
				}
			}
		}

		literal := quoted(text)
		want, _ := through(fragment(literal[1 : len(literal)-1]))
		if strings.IndexAny(strings.TrimSpace(text), tagStarts) != 0 && want != (written{Text: text}) {
			t.Fatalf("plain text became %+q", want)
		}
		if got, valid := through(fragments...); got != want || !valid {
			t.Fatalf("%q gave %+q, want %+q", fragments, got, want)
		}
	})
}
