package reply

import "testing"

func TestATitleLosesOnlyItsDecoration(t *testing.T) {
	for answer, want := range map[string]string{
		"\"Baking bread\"\n":                             "Baking bread",
		"# “Baking bread.”":                              "Baking bread",
		"Title: **Trip plans**":                          "Trip plans",
		"**Title:** 'Trip plans'.":                       "Trip plans",
		"Async programming in C#":                        "Async programming in C#",
		".NET or Java":                                   ".NET or Java",
		`Meaning of "serendipity"`:                       `Meaning of "serendipity"`,
		`"Affect" or "effect"`:                           `"Affect" or "effect"`,
		"Fixing `nil` in **Go** *fast*":                  "Fixing nil in Go fast",
		"[Tides](https://a.example) <b>today</b>":        "Tides today",
		"Here is a title:\n\n- _Trip plans_\n\nIt fits.": "Trip plans",
		"```\nTrip plans\n```":                           "Trip plans",
		"「旅行の計画」":                                        "旅行の計画",
		"2*3*4 in __init__ and snake_case_names":         "2*3*4 in __init__ and snake_case_names",
		"The A* algorithm":                               "The A* algorithm",
	} {
		if got := bareTitle(answer); got != want {
			t.Errorf("bareTitle(%q) = %q, want %q", answer, got, want)
		}
	}
}
