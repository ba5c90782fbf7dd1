package richtext

import (
	"testing"

	"github.com/chatkeep/chatkeep/app/chat"
)

func TestAReplyListsItsSources(t *testing.T) {
	got := sketch(Reply("Noon[1], says the plan [2][3][4].", []chat.Source{
		{Title: "Tides", URL: "https://e.org/tides"},
		{Title: "plan.pdf", Text: "A passage", Document: "d1", Page: 4},
		{Title: "@all", URL: "tg://user?id=1"},
	}))
	want := "Noon{https://e.org/tides:[1]}, says the plan [2][3][4].\n\n" +
		"{b:Sources}\n[1] {https://e.org/tides:Tides}\n[2] plan.pdf, page 4\n[3] @·all"
	if got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestOfManySourcesOnlyTheCitedAreListed(t *testing.T) {
	pages := make([]chat.Source, 200)
	for i := range pages {
		pages[i] = chat.Source{Title: "a", Page: i + 1}
	}
	for text, list := range map[string]string{
		"So [150], [7-8, 900].": "[7] a, page 7\n[8] a, page 8\n[150] a, page 150\n… and 197 more, not cited",
		"So.":                   "[1] a, page 1\n… and 199 more, not cited",
	} {
		if got, want := sketch(Reply(text, pages)), text+"\n\n{b:Sources}\n"+list; got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
