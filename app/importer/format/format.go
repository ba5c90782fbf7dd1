// Package format reads one chat of an export, from whichever app, into one shape.
//
// None of these formats is specified, and all of them drift. So every field is
// optional, and only a chat whose messages cannot be found is an error.
package format

import (
	"cmp"
	"crypto/sha256"
	"encoding/json/jsontext"
	"errors"
	"fmt"
	"io"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/tidwall/gjson"

	"github.com/chatkeep/chatkeep/app/chat"
	"github.com/chatkeep/chatkeep/app/export"
)

const (
	user      = "user"
	assistant = "assistant"

	maxMessages = 100_000
)

var roles = []string{user, assistant, "tool", "summary", "system"}

// Chat is a conversation without the nodes that its app hides.
type Chat struct {
	// App names the program that made the export.
	App string
	// Key is the same in every export of this chat.
	Key              string
	Title            string
	Created          time.Time
	Archived, Pinned bool
	Folder           Folder
	// Messages come parents first, and siblings in the order of the file.
	Messages []Message
	// Head is the key of the current branch's last message.
	Head string
	// Strangers counts the messages that were left out because their sender is of no known kind.
	Strangers int
	// LeftOut counts what else is not kept, by the name of its kind.
	LeftOut map[string]int
	// Native is the rest of what a Chatkeep export says of the chat.
	Native *export.Session
}

// Message is a turn of a chat.
type Message struct {
	// Key is unique in the chat. Parent is a key, or empty.
	Key, Parent                 string
	Role, Content, Reasoning    string
	Model                       string
	Status, Error, FinishReason string
	SentAt                      time.Time
	Files                       []File
	Sources                     []chat.Source
	// Calls are a Chatkeep export's.
	Calls []Call
	// Native is the rest of what a Chatkeep export says of the message.
	Native *export.Message

	leftOut []string
}

// Call is a reply's tool call, with the files of its result.
type Call struct {
	export.ToolCall
	Files []File
}

// File is an attachment, or an entry of the archive.
type File struct {
	Name string
	Size int64
	// Open is nil when the export names the file but does not hold it.
	Open func() (io.ReadCloser, error)

	id string // ChatGPT's
}

// ErrNoChat means that an entry is not a chat of any known app.
var ErrNoChat = errors.New("it is not a chat, or has no list of messages")

// object is a JSON object's members. One that is absent reads as null.
type object = map[string]gjson.Result

// apps tells the formats apart by their keys, entry by entry: file names are
// shared, and a file's first entry may be junk.
var apps = []struct {
	name string
	has  func(object) bool
	read func(object, *Assets) (draft, error)
}{
	{"Chatkeep", isChatkeep, readChatkeep},
	{"ChatGPT", hasAny("mapping", "current_node"), readChatGPT},
	{"Claude", hasAny("chat_messages"), readClaude},
	{"LibreChat", isLibreChat, readLibreChat},
	{openWebUI, isOpenWebUI, readOpenWebUI},
}

func hasAny(keys ...string) func(object) bool {
	return func(o object) bool { return first(o, keys...).Exists() }
}

// Read reads one entry of an export. If that fails, Chat.App still says whether
// the entry was recognised.
func Read(entry string, assets *Assets) (Chat, error) {
	fields := gjson.Parse(entry).Map()
	for _, app := range apps {
		if !app.has(fields) {
			continue
		}
		if err := checkSyntax(entry); err != nil {
			return Chat{App: app.name}, err
		}
		d, err := app.read(fields, assets)
		if err != nil {
			return Chat{App: app.name}, err
		}
		return d.finish(app.name)
	}
	return Chat{}, cmp.Or(checkSyntax(entry), ErrNoChat)
}

// Identify returns what can be seen of an entry's title and id, however broken it is.
func Identify(entry string) (title, id string) {
	fields := gjson.Parse(entry).Map()
	if isChatkeep(fields) {
		fields = fields["session"].Map()
	}
	return first(fields, "title", "name").Str, first(fields, "conversation_id", "conversationId", "uuid", "id").Str
}

// decoder lets through the halves of emoji and the repeated keys that real exports have.
func decoder(text string) *jsontext.Decoder {
	return jsontext.NewDecoder(
		strings.NewReader(text),
		jsontext.AllowInvalidUTF8(true),
		jsontext.AllowDuplicateNames(true),
	)
}

// checkSyntax is needed because gjson reads past any fault.
func checkSyntax(entry string) error {
	if !utf8.ValidString(entry) {
		return errors.New("its text is not UTF-8; import the file as it was downloaded, or save it as UTF-8")
	}
	if fault, ok := errors.AsType[*jsontext.SyntacticError](decoder(entry).SkipValue()); ok {
		return fmt.Errorf("its JSON is broken %d bytes in: %w", fault.ByteOffset, fault.Err)
	}
	return nil
}

// draft is a chat as its file has it, hidden nodes and all.
type draft struct {
	Chat
	nodes []node
}

func (d *draft) add(n node) {
	d.countNode(n)
	if len(d.nodes) <= maxMessages { // just enough to see that there are too many
		d.nodes = append(d.nodes, n)
	}
}

func (d *draft) finish(app string) (Chat, error) {
	c := d.Chat
	c.App = app
	if len(d.nodes) > maxMessages {
		return c, fmt.Errorf("it has more than %d messages", maxMessages)
	}
	t := newTree(d.nodes)
	c.Messages, c.Head = t.prune(d.Head, d.Created)
	c.count(repeatedMessages, len(d.nodes)-len(t.order))
	for _, n := range t.nodes {
		if n.hidden && !isBlank(n.Reasoning) {
			c.count(lostReasoning, 1)
		}
		if n.hidden {
			c.count(lostFiles, len(n.Files))
		}
	}
	var opening Message
	switch {
	case len(c.Messages) > 0:
		opening = c.Messages[0]
	case c.Strangers > 0:
		return c, errors.New("none of its messages is marked as the user's or the assistant's")
	case c.Native == nil:
		return c, errors.New("it has no messages")
	}
	if c.Created.IsZero() {
		c.Created = opening.SentAt
	}
	if c.Key == "" {
		mark := c.Created.String()
		if c.Created.IsZero() { // a title can change, but many chats open with the same word
			mark = c.Title
		}
		c.Key = fmt.Sprintf("%.16x", sha256.Sum256([]byte(mark+opening.Key+opening.Content)))
	}
	c.Key = keyIn(app, c.Key)
	if c.Folder.Key != "" {
		c.Folder.Key = keyIn(app, c.Folder.Key)
	}
	return c, nil
}

// keyIn sets an app's key apart from those of other apps.
func keyIn(app, key string) string {
	return strings.ToLower(strings.ReplaceAll(app, " ", "")) + ":" + key
}
