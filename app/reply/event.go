package reply

import (
	"encoding/json/jsontext"
	"encoding/json/v2"
	"fmt"

	"github.com/chatkeep/chatkeep/app/chat"
	"github.com/chatkeep/chatkeep/app/journal"
)

// Types of Event.
const (
	Snapshot = "snapshot"
	Delta    = "delta"
	Notice   = "notice"
	Done     = "done"
	// Tick says nothing about the reply. It comes at every KeepAlive, so that a
	// reader can show that its connection lives.
	Tick = "tick"
)

// Unknown is the status of a task that is missing, deleted or someone else's.
const Unknown = "unknown"

// Event is one change to a reply, as a reader sees it.
type Event struct {
	Type string
	// Cursor is where the reader stands after this event.
	Cursor journal.Cursor

	Text, Reasoning string        // of a Snapshot or Delta
	Detail          string        // of a Notice
	Status, Error   string        // of Done
	Message         *chat.Message // of Done, unless the status is Unknown
}

// AppendJSON appends the event's public form, on one line. It is written by hand
// because it runs for every token and reader.
func (e Event) AppendJSON(b []byte) ([]byte, error) {
	field := func(name, value string) {
		b = append(b, `,"`...)
		b = append(b, name...)
		b = append(b, `":`...)
		b, _ = jsontext.AppendQuote(b, value) // invalid UTF-8 is replaced, which is all we could do
	}
	b = append(b, `{"type":"`...)
	b = append(b, e.Type...)
	b = append(b, '"')
	switch e.Type {
	case Snapshot, Delta:
		if e.Text != "" || e.Type == Snapshot {
			field("text", e.Text)
		}
		if e.Reasoning != "" || e.Type == Snapshot {
			field("reasoning", e.Reasoning)
		}
	case Notice:
		field("detail", e.Detail)
	case Done:
		field("status", e.Status)
		field("error", e.Error)
		message, err := json.Marshal(e.Message)
		if err != nil {
			return nil, fmt.Errorf("encode the message: %w", err)
		}
		b = append(b, `,"message":`...)
		b = append(b, message...)
	}
	return append(b, '}'), nil
}
