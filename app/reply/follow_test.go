package reply

import (
	"slices"
	"testing"

	"github.com/pocketbase/pocketbase/core"

	"github.com/chatkeep/chatkeep/app/chat"
	"github.com/chatkeep/chatkeep/app/journal"
)

// testReader is a reader that keeps its events.
type testReader struct {
	reader
	t      *testing.T
	events []string
}

func newTestReader(t *testing.T, cursor string) *testReader {
	r := &testReader{t: t}
	r.resumeAt = cursor
	r.send = func(event Event) error {
		r.events = append(r.events, event.Type+":"+event.Reasoning+"|"+event.Text)
		return nil
	}
	return r
}

// want checks the result of a step, and the events that it sent.
func (r *testReader) want(err error, events ...string) {
	r.t.Helper()
	if err != nil || !slices.Equal(r.events, events) {
		r.t.Errorf("sent %q (%v), want %q", r.events, err, events)
	}
	r.events = nil
}

func cursorAfter(text string) string {
	var cursor journal.Cursor
	cursor.Advance(journal.Reply{Text: text})
	return string(cursor.Append(nil))
}

func messageWith(content string) *chat.Message {
	message := chat.AsMessage(core.NewRecord(core.NewBaseCollection(chat.Messages)))
	message.SetContent(content)
	return message
}

func TestAReaderGetsASnapshotAndThenOnlyWhatIsNew(t *testing.T) {
	r := newTestReader(t, "")
	r.want(r.catchUp(journal.Reply{}), "snapshot:|")
	r.want(r.catchUp(journal.Reply{Reasoning: "Hm"}), "delta:Hm|")
	r.want(r.catchUp(journal.Reply{Reasoning: "Hm"}))
	r.want(r.catchUp(journal.Reply{Reasoning: "Hm.", Text: "One two"}), "delta:.|One two")
}

func TestAReaderResumesOnlyFromACursorOfTheSameText(t *testing.T) {
	for cursor, want := range map[string][]string{
		cursorAfter("One"):           {"delta:| two"},
		cursorAfter("One two"):       nil,
		cursorAfter("Uno"):           {"snapshot:|One two"},
		cursorAfter("One two three"): {"snapshot:|One two"},
		"nonsense":                   {"snapshot:|One two"},
	} {
		r := newTestReader(t, cursor)
		r.want(r.catchUp(journal.Reply{Text: "One two"}), want...)
		r.want(r.catchUp(journal.Reply{Text: "One two!"}), "delta:|!")
	}
}

func TestAReaderEndsOnTheTextOfTheMessage(t *testing.T) {
	for content, want := range map[string][]string{
		"One two":       {"done:|"},
		"One two three": {"delta:| three", "done:|"},
		"One":           {"snapshot:|One", "done:|"},
		"One too many":  {"snapshot:|One too many", "done:|"},
	} {
		r := newTestReader(t, cursorAfter("One"))
		r.want(r.catchUp(journal.Reply{Text: "One two"}), "delta:| two")
		r.want(r.finish(messageWith(content)), want...)
	}
}
