package webui

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/chatkeep/chatkeep/app/importer"
	"github.com/chatkeep/chatkeep/app/importer/format"
)

// maxFolderDepth is how many of the folders around a folder go into its name.
const maxFolderDepth = 5

// ChatRow is a chat that has not been parsed yet.
type ChatRow struct {
	ID, Owner, Title string
	// NoChat names the kind of a row that is nobody's own chat, and is otherwise empty.
	NoChat string

	source *Source
	row    row
}

// CountChats counts the rows that EachChat gives.
func (s *Source) CountChats(ctx context.Context) (int, error) { return s.count(ctx, "chat") }

// EachChat holds one chat in memory at a time.
func (s *Source) EachChat(ctx context.Context, use func(ChatRow) error) error {
	const columns = "id user_id title chat created_at archived pinned meta folder_id"
	return s.query(ctx, s.selection("chat", columns, maxColumnBytes), nil, func(r row) error {
		c := ChatRow{ID: r.text("id"), Owner: r.text("user_id"), Title: r.text("title"), source: s, row: r}
		switch {
		case strings.HasPrefix(c.Owner, "shared-"): // as older versions kept what a link shows
			c.NoChat = shareLinks
		case r.json("meta").Get("internal").Bool():
			c.NoChat = internalChats
		}
		return use(c)
	})
}

// Chat is a parsed chat.
type Chat struct {
	format.Chat
	// Model is the id of the one that wrote the current branch's last reply.
	Model string
	// Uploads are the ids of the files that its messages have.
	Uploads []string
	// Fault says why the chat cannot be read.
	Fault error
}

// Read parses the chat, and finds its folder and its files. An error is a fault of the whole database.
func (c ChatRow) Read(ctx context.Context) (chat Chat, err error) {
	if c.row.isTooLarge("chat") || importer.HasTooManyValues(c.row["chat"].Str) {
		return Chat{Fault: importer.ErrChatTooLarge}, nil
	}
	c.row["chat"], c.row["meta"] = c.row.json("chat"), c.row.json("meta")
	chat.Chat, chat.Fault = format.ReadOpenWebUIRow(c.row, func(id string) format.File {
		file, fault := c.attachment(ctx, id)
		if err = cmp.Or(err, fault); file.Open != nil {
			chat.Uploads = append(chat.Uploads, strings.Clone(id))
		}
		return file
	})
	if err != nil || chat.Fault != nil {
		return chat, err
	}
	chat.Model = lastModel(chat.Chat)
	chat.Folder.Name, err = c.source.folderPath(ctx, c.row.text("folder_id"))
	if chat.Folder.Name == "" { // the folder has been deleted
		chat.Folder = format.Folder{}
	}
	return chat, err
}

// attachment gives a chat only its owner's files. Users write their chats' JSON, and could name anyone's file in it.
func (c ChatRow) attachment(ctx context.Context, id string) (format.File, error) {
	upload, err := c.source.Upload(ctx, id)
	switch {
	case upload == nil || upload.Owner != c.Owner:
		return format.File{}, err
	case upload.Open != nil:
		return upload.File, nil
	default:
		return c.source.ExtractedText(ctx, upload)
	}
}

func lastModel(c format.Chat) string {
	key := c.Head
	for _, m := range slices.Backward(c.Messages) { // parents come before their children
		if m.Key != key {
			continue
		}
		if m.Role == "assistant" {
			return m.Model
		}
		key = m.Parent
	}
	return ""
}

// folderPath names a folder as "Outer / Inner", since Chatkeep's folders do not nest.
func (s *Source) folderPath(ctx context.Context, id string) (string, error) {
	var names []string
	for id != "" && len(names) < maxFolderDepth {
		r, err := s.find(ctx, "folder", "name parent_id", id)
		if err != nil {
			return "", err
		}
		if r == nil {
			break
		}
		names, id = append(names, r.text("name")), r.text("parent_id")
	}
	slices.Reverse(names)
	return strings.Join(names, " / "), nil
}
