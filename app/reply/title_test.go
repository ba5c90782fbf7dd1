package reply

import "testing"

func TestATitleLosesOnlyItsDecoration(t *testing.T) {
	for answer, want := range map[string]string{
		"\"Baking bread\"\n":       "Baking bread",
		"# “Baking bread.”":        "Baking bread",
		"Title: **Trip plans**":    "Trip plans",
		"**Title:** 'Trip plans'.": "Trip plans",
		"Async programming in C#":  "Async programming in C#",
		".NET or Java":             ".NET or Java",
		`Meaning of "serendipity"`: `Meaning of "serendipity"`,
		`"Affect" or "effect"`:     `"Affect" or "effect"`,
		"The A* algorithm":         "The A* algorithm",
	} {
		if got := bareTitle(answer); got != want {
			t.Errorf("bareTitle(%q) = %q, want %q", answer, got, want)
		}
	}
}
