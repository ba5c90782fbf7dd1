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
