package reply

import (
	"encoding/json"
	"unicode/utf8"

	"github.com/chatkeep/chatkeep/app/chat"
	"github.com/chatkeep/chatkeep/app/journal"
)

// The journal counts a seam's offset in bytes. A message counts code points,
// which mean the same in every client's language.

func resumedAt(reply journal.Reply) []int {
	offsets := make([]int, len(reply.Seams))
	for i, seam := range reply.Seams {
		offsets[i] = utf8.RuneCountInString(reply.Text[:min(seam, len(reply.Text))])
	}
	return offsets
}

func replyOf(message *chat.Message) journal.Reply {
	reply := journal.Reply{Text: message.Content(), Reasoning: message.Reasoning()}
	var offsets []int
	// If a superuser has saved an invalid value, only the seams are lost.
	_ = json.Unmarshal([]byte(message.ResumedAt()), &offsets)
	characters := 0
	for at := range reply.Text {
		if len(offsets) == 0 {
			break
		}
		if characters == offsets[0] {
			reply.Seams, offsets = append(reply.Seams, at), offsets[1:]
		}
		characters++
	}
	return reply
}
