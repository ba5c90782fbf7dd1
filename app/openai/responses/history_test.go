package responses

import (
	"slices"
	"strings"
	"testing"
)

func TestMentionsOfOneLargeResultAreBounded(t *testing.T) {
	const response, resultBytes = "response0000001", 100_000
	mention := &item{
		ID: itemID(toolCallItem, response, "call00000000001"), Type: toolCallItem, Status: completed,
		ServerLabel: new("files"), Name: "read", Arguments: new("{}"),
	}
	stored := *mention
	stored.Output = strings.Repeat("x", resultBytes)

	for mentions, wantRefusal := range map[int]bool{2: false, 2 * maxReferredBytes / resultBytes: true} {
		earlier := &outputs{byResponse: map[string][]*item{response: {&stored}}}
		_, err := earlier.spellOut(t.Context(), slices.Repeat(turn{mention}, mentions))
		if (err != nil) != wantRefusal {
			t.Errorf("%d mentions gave the error %v", mentions, err)
		}
	}
}
