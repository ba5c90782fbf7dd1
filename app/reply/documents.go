package reply

import (
	"github.com/chatkeep/chatkeep/app/agent"
	"github.com/chatkeep/chatkeep/app/chat"
)

// documentPlan is what a task's requests hold of documents.
type documentPlan struct {
	// Sources are the first of the reply's.
	Sources []chat.Source
}

// planDocuments runs before the first step after every start, and holds no slot.
func (t *task) planDocuments(*agent.Client) error { return nil }

// addDocuments reads a turn's files into it, unless they have more than room bytes.
func (t *task) addDocuments(next *turn, room int) error {
	if len(next.textFiles) == 0 || next.size().textBytes > room {
		return nil
	}
	return next.readTextFiles(t.runner.chats)
}

// shrinkDocuments answers a refusal for length, and reports whether the conversation is to be built anew.
func (t *task) shrinkDocuments(*conversation) (bool, error) { return false, nil }
