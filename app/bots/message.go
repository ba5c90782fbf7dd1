package bots

import (
	"cmp"
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/chatkeep/chatkeep/app/bots/richtext"
)

const (
	// pasteLength is how long a piece of a paste is at least, unless it is the last. Apps cut
	// at a line or a word in the second half of the 4,000 or so characters that a message holds.
	pasteLength = 2000
	// maxPieceGap is how far apart, by the messenger's clock, the pieces of one prompt were sent.
	maxPieceGap = 10 * time.Second
)

// Update is something that a person did.
type Update struct {
	// Key is the same whenever the messenger repeats the update.
	Key   string
	Place Place
	// Sender is the person's id in the messenger. Name may be empty.
	Sender, Name string
}

// Message is what a person has sent.
type Message struct {
	Update
	Content
	Sent time.Time
	// Direct means that nobody else is in the room.
	Direct bool
	// Aside means that it is not addressed to the bot. It counts only as a piece of a prompt that is.
	Aside bool
	// Anonymous means that the sender is a group or a channel, in whose name someone writes.
	Anonymous bool
	// Edited means that this is a later version of a message, under the same Key.
	Edited bool

	// Album is shared by messages whose files were sent together.
	Album string
	// Forwarded means that it is someone else's message, and Comment that such a one follows.
	Forwarded, Comment bool
	// Length is that of the text as it was sent, by richtext.Length.
	Length int
	// Full means that the text is as long as a message can be, and so may end inside a word.
	Full bool
	// InThread means that it answers the start of its thread, which only Messenger.ThreadStart can tell.
	InThread bool
}

// Content is what a message holds.
type Content struct {
	// Text is the sender's own, as Markdown, without the mention of the bot.
	Text   string
	Quotes []Quote
	Files  []File
	// Unreadable names what no model can be given, such as "a voice message".
	Unreadable []string
}

// Quote is someone's text that a message answers or passes on.
type Quote struct {
	// Heading says whose it is, as in "Forwarded from Ann".
	Heading, Text string
	// Own means that the bot wrote it.
	Own bool
}

// File is one that the messenger keeps.
type File struct {
	// ID and URL are for Messenger.Download.
	ID, URL string
	Name    string
	// Size is 0 if it is not known.
	Size int64
}

// AddQuoted adds all that another message holds, with its text as a quotation.
func (c *Content) AddQuoted(quote Quote, quoted Content) {
	quote.Text = quoted.Text
	if strings.TrimSpace(quote.Text) != "" {
		c.Quotes = append(c.Quotes, quote)
	}
	c.Quotes = append(c.Quotes, quoted.Quotes...)
	c.Files = append(c.Files, quoted.Files...)
	c.Unreadable = append(c.Unreadable, quoted.Unreadable...)
}

// IsEmpty reports whether there is nothing to answer or to remark on.
func (c Content) IsEmpty() bool { return !c.isPrompt() && len(c.Unreadable) == 0 }

func (c Content) isPrompt() bool {
	return strings.TrimSpace(c.Text) != "" || len(c.Quotes) > 0 || len(c.Files) > 0
}

// SetLength notes the length of the text as it was sent, in a messenger whose messages hold limit.
func (m *Message) SetLength(text string, limit int) {
	m.Length = richtext.Length(text)
	m.Full = m.Length >= limit
}

// command returns the message's first word in lower case, and the rest.
func (m Message) command() (command, argument string) {
	text := strings.TrimSpace(m.Text)
	end := strings.IndexFunc(text+" ", unicode.IsSpace)
	return strings.ToLower(text[:end]), strings.TrimSpace(text[end:])
}

// mayGoOn reports whether the next message could belong to the same prompt.
func (m Message) mayGoOn() bool {
	return m.Album != "" || m.Forwarded || m.Comment || m.Length >= pasteLength
}

// goesOnIn reports whether the sender's next message belongs to the same prompt.
func (m Message) goesOnIn(next Message) bool {
	command, _ := next.command()
	switch {
	case m.Album != "" && m.Album == next.Album:
		return true
	case command == "/new" || next.Sent.Sub(m.Sent) > maxPieceGap:
		return false
	default:
		return m.mayGoOn() && (next.Forwarded || m.Album == "" || !next.Aside)
	}
}

// join makes one message of the pieces of a prompt.
func join(pieces []Message) Message {
	whole := pieces[0]
	var text strings.Builder
	text.WriteString(whole.Text)
	for i, piece := range pieces[1:] {
		if piece.Text != "" && text.Len() > 0 && !pieces[i].Full {
			text.WriteByte('\n')
		}
		text.WriteString(piece.Text)
		// Each piece of an answer repeats the message that it answers.
		whole.Quotes = appendNew(whole.Quotes, piece.Quotes)
		whole.Files = appendNew(whole.Files, piece.Files)
		whole.Unreadable = append(whole.Unreadable, piece.Unreadable...)
		whole.Aside = whole.Aside && piece.Aside
	}
	whole.Text = text.String()
	return whole
}

func appendNew[T comparable](list, more []T) []T {
	for _, item := range more {
		if !slices.Contains(list, item) {
			list = append(list, item)
		}
	}
	return list
}

// prompt is the text that the model gets. name is the sender's, who in a group is one of several.
func (m Message) prompt(name string) string {
	text := strings.TrimSpace(m.Text)
	if !m.Direct {
		text = cmp.Or(name, m.Sender) + ": " + text
	}
	paragraphs := []string{text}
	for _, quote := range m.Quotes {
		lines := quote.Heading + ":\n" + strings.TrimSpace(quote.Text)
		paragraphs = append(paragraphs, "> "+strings.ReplaceAll(lines, "\n", "\n> "))
	}
	if len(m.Unreadable) > 0 {
		paragraphs = append(paragraphs, "[Sent along, but not passed on: "+strings.Join(m.Unreadable, "; ")+"]")
	}
	return strings.TrimSpace(strings.Join(paragraphs, "\n\n"))
}
