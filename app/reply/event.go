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
	Tool     = "tool"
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

	Text, Reasoning string         // of a Snapshot or Delta
	Detail          string         // of a Notice
	Waiting         bool           // of a Notice: nothing more happens until a person decides on a call
	Call            *chat.ToolCall // of a Tool event
	Status, Error   string         // of Done
	Message         *chat.Message  // of Done, unless the status is Unknown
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
	case Tool:
		return appendRecord(b, "call", e.Call)
	case Done:
		field("status", e.Status)
		field("error", e.Error)
		return appendRecord(b, "message", e.Message)
	}
	return append(b, '}'), nil
}

// appendRecord appends an event's last field, and closes it.
func appendRecord(b []byte, name string, record any) ([]byte, error) {
	encoded, err := json.Marshal(record)
	if err != nil {
		return nil, fmt.Errorf("encode the %s: %w", name, err)
	}
	return fmt.Appendf(b, `,%q:%s}`, name, encoded), nil
}
