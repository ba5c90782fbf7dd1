package reply

import (
	"encoding/json"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/chatkeep/chatkeep/app/journal"
)

func TestAMessageCountsItsSeamsInCodePoints(t *testing.T) {
	reply := journal.Reply{Text: "aé🙂z", Seams: []int{1, len("aé🙂")}}
	if got := resumedAt(reply); !slices.Equal(got, []int{1, 3}) {
		t.Errorf("%v", got)
	}
}

func TestSeamsSurviveTheirMessage(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var reply journal.Reply
		for i, part := range rapid.SliceOf(rapid.StringN(1, 5, -1)).Draw(t, "parts") {
			if i > 0 {
				reply.Seams = append(reply.Seams, len(reply.Text))
			}
			reply.Text += part
		}
		stored, _ := json.Marshal(resumedAt(reply))
		message := messageWith(reply.Text)
		message.SetResumedAt(string(stored))
		if got := replyOf(message); !slices.Equal(got.Seams, reply.Seams) {
			t.Fatalf("%v in %q came back as %v", reply.Seams, reply.Text, got.Seams)
		}
	})
}

func TestInvalidSeamsCostNoText(t *testing.T) {
	for _, stored := range []string{"", "null", `{"a":1}`, "[-1]", "[99]"} {
		message := messageWith("One two")
		message.SetResumedAt(stored)
		if got := replyOf(message); got.Text != "One two" || len(got.Seams) > 0 {
			t.Errorf("%s gave %+v", stored, got)
		}
	}
}
