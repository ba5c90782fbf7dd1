// Package bots connects messengers to chats. It holds all that does not depend on
// the messenger: who gets answers, which chat a message belongs to, and how a reply
// gets there once, whenever the server is killed.
//
// A message is acknowledged only after one transaction has stored its key, its prompt,
// its task and a delivery, or has held the message until its other pieces and its files have
// come. A delivery then makes the messenger show what the task has written, by posting and
// editing, and records each step.
package bots

import (
	"context"
	"io"
	"time"

	"github.com/chatkeep/chatkeep/app/bots/richtext"
)

// Settings are what it takes to reach a messenger.
type Settings struct {
	// URL is the API's base, or empty for the public service.
	URL             string
	Token, AppToken string
}

// A Messenger is one bot's connection to Telegram or Slack.
type Messenger interface {
	// Listen hands what people do to the inbox, and acknowledges only what it has
	// taken. It returns when the connection fails or ctx ends.
	Listen(ctx context.Context, inbox *Inbox) error
	// Download opens a file of a message.
	Download(ctx context.Context, file File) (io.ReadCloser, error)
	// ThreadStart returns the message that a thread began with, for a Message that is InThread.
	ThreadStart(ctx context.Context, place Place) (Message, error)

	// MaxLength is how many UTF-16 units a message holds.
	MaxLength() int
	// RateLimits are those that a post, or else an edit or a removal, falls under.
	RateLimits(place Place, post bool) []RateLimit
	// Typing shows for a few seconds that a reply is coming, if the messenger can.
	Typing(ctx context.Context, place Place)

	// Post returns the id of the new message.
	Post(ctx context.Context, place Place, part Part) (id string, err error)
	// PostPicture sends a picture as a message of its own.
	PostPicture(ctx context.Context, place Place, picture Picture) error
	// Find returns the id of the message with this Part.Key or Picture.Key, or "" if
	// there is none or the messenger cannot tell.
	Find(ctx context.Context, place Place, key string) (id string, err error)
	// Edit and Remove succeed if there is nothing to change, or the message is gone.
	Edit(ctx context.Context, place Place, id string, part Part) error
	Remove(ctx context.Context, place Place, id string) error
}

// Place is where a message was written. Each thread of each room is a chat of its own.
type Place struct {
	Room   string `db:"room"`
	Thread string `db:"thread"`
	// Message is the id of the message that a reply answers, if there is one.
	Message string `db:"message"`
}

// Part is one message of a reply.
type Part struct {
	// Key is unique to the part, and the same after a restart.
	Key   string
	First bool
	Text  richtext.Text
	// Thumbs are the values of the buttons under it, up then down, if it has any.
	Thumbs []string
	// Choices are the buttons of a request for approval.
	Choices []Choice
}

// Choice is a button. Its value goes to Inbox.Press.
type Choice struct{ Label, Value string }

// Picture is one that a reply has brought.
type Picture struct {
	// Key is as a Part's.
	Key, Name string
	Data      []byte
}

// RefusedError is a messenger's answer to a request that will never succeed, such as
// a post to someone who has blocked the bot. Any other error is tried again.
type RefusedError struct{ Reason string }

func (e *RefusedError) Error() string { return e.Reason }

// ThrottledError is a messenger's demand for a pause.
type ThrottledError struct{ Wait time.Duration }

func (e *ThrottledError) Error() string { return "too many requests; asked to wait " + e.Wait.String() }
