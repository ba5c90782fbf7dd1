package export

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/tidwall/gjson"

	"github.com/chatkeep/chatkeep/app/chat"
)

// This file holds the wording that Markdown, CSV and HTML share. It is plain text, which each format escapes.

const (
	timeLayout = "2006-01-02 15:04 UTC"
	untitled   = "Untitled chat"
	// stemLetters keeps a name within 255 bytes in any script.
	stemLetters = 48
)

// Name is the chat's title, or a placeholder if it has none.
func (s Session) Name() string { return cmp.Or(s.Title, untitled) }

// fileStem is a file name without its extension. It starts with the date, so that it is never
// taken for a hidden file, a command-line option or a Windows device.
func (c *Chat) fileStem(s Session) string {
	words := strings.FieldsFunc(s.Name(), func(r rune) bool { return !unicode.In(r, unicode.L, unicode.M, unicode.N) })
	stem := fmt.Sprintf("%s-%.*s", c.began.Format(time.DateOnly), stemLetters, strings.Join(words, "-"))
	return strings.TrimRight(stem, "-")
}

// subtitle is the line under the title.
func (c *Chat) subtitle() string {
	s := c.session
	return joinWithDots(c.began.Format(timeLayout), s.Agent.Name, s.Channel, s.ExternalUser)
}

// InsightsLine puts the chat's insights, if it has any, on one line.
func (s Session) InsightsLine() string {
	var insights struct {
		Topics    []string
		Sentiment string
		Resolved  bool
	}
	if json.Unmarshal(s.Insights, &insights) != nil {
		return ""
	}
	outcome := "unresolved"
	if insights.Resolved {
		outcome = "resolved"
	}
	return joinWithDots(strings.Join(insights.Topics, ", "), insights.Sentiment, outcome)
}

var speakers = map[string]string{
	chat.RoleUser: "User", chat.RoleAssistant: "Assistant", chat.RoleTool: "Tool",
	chat.RoleSystem: "System", chat.RoleSummary: "Summary of earlier messages",
}

func (m *Message) speaker() string { return speakers[m.Role] }

func (m *Message) subtitle() string { return joinWithDots(m.SentAt.Format(timeLayout), m.Model) }

// isMarkdown reports whether the app formats the message. A person's text is shown as it was typed.
func (m *Message) isMarkdown() bool {
	return m.Role == chat.RoleAssistant || m.Role == chat.RoleSummary
}

// notStoredNote says that a message had a file of which the server has nothing but the name.
func notStoredNote(name string) string { return "Attached, but not stored here: " + name }

// text is the message's content, and for a tool call its arguments too.
func (m *Message) text() string {
	if m.Role != chat.RoleTool {
		return m.Content
	}
	return strings.TrimSpace(m.Content + "\n" + string(m.Data))
}

// endings are named by a status, or else by a finish reason.
var endings = map[string]string{
	chat.Queued: "Not yet written", chat.Running: "Still being written", chat.Waiting: "Waiting for approval",
	chat.Cancelled: "Stopped", chat.Interrupted: "Interrupted", chat.Failed: "Failed",
	"length": "Cut off at the length limit", "max_steps": "Out of steps",
	"refusal": "Refused", "content_filter": "Filtered", "blank": "Blank reply",
}

// ending says how a reply ended, if not well.
func (m *Message) ending() string {
	heading := cmp.Or(endings[m.Status], endings[m.FinishReason])
	if heading == "" {
		return ""
	}
	cause := m.Error
	for _, omission := range gjson.ParseBytes(m.LeftOut).ForEach {
		if omission.Get("reason").Str == m.FinishReason {
			cause = cmp.Or(cause, omission.Get("detail").Str)
		}
	}
	return joinWithDots(heading, cause)
}

// notes are a reply's ending and its ratings.
func (m *Message) notes() (notes []string) {
	if ending := m.ending(); ending != "" {
		notes = append(notes, ending)
	}
	for _, f := range m.Feedback {
		notes = append(notes, f.String())
	}
	return notes
}

func (f Feedback) String() string {
	thumb := "Thumbs up"
	if f.Rating < 0 {
		thumb = "Thumbs down"
	}
	return joinWithDots(thumb, f.Author, f.Comment)
}

func joinWithDots(parts ...string) string {
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), " · ")
}
