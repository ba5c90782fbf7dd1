package aisdk

import (
	"bufio"
	"cmp"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/pocketbase/pocketbase/core"

	"github.com/chatkeep/chatkeep/app/chat"
)

// WriteHistory writes the current branch of a chat as a JSON list of messages, which is
// empty if the chat is new. It holds only a few messages at a time, and no image.
// A reply under way at the end is left out: resuming brings it from its start.
func (s *Service) WriteHistory(w io.Writer, user chat.Actor, chatID string) error {
	session, err := findSession(s.chats, user, chatID)
	if errors.Is(err, chat.ErrNotFound) {
		_, err = io.WriteString(w, "[]")
		return err
	}
	if err != nil {
		return err
	}

	out := &listWriter{Writer: bufio.NewWriterSize(w, 32<<10)}
	head := session.GetString("head")
	out.open("[")
	for node, err := range s.chats.BranchFromRoot(session.Id, head) {
		if err != nil {
			return err
		}
		if node.Id == head {
			s.sightings.note(head, !node.IsNew())
		}
		role := node.GetString("role")
		if node.Id == head && node.IsNew() || role != chat.RoleUser && role != chat.RoleAssistant {
			continue
		}
		if err := s.replies.FillIn(user, node); err != nil {
			return err
		}
		if err := s.writeMessage(out, node); err != nil {
			return fmt.Errorf("write message %s: %w", node.Id, err)
		}
	}
	out.close("]")
	return out.Flush()
}

func (s *Service) writeMessage(out *listWriter, record *core.Record) error {
	message := Message{ID: clientID(record), Role: record.GetString("role")}
	if message.Role == chat.RoleAssistant {
		message.Metadata = metadataOf(record)
	}
	attachments, err := s.chats.Attachments(record)
	if err != nil {
		return err
	}
	if err := out.openObject(message, `"parts":[`); err != nil {
		return err
	}
	for _, file := range attachments {
		if err := s.writeFile(out, file); err != nil {
			return err
		}
	}
	for _, part := range []Part{
		{Type: "reasoning", Text: record.GetString("reasoning")}, {Type: "text", Text: record.GetString("content")},
	} {
		if part.Text == "" {
			continue
		}
		if err := out.item(part); err != nil {
			return err
		}
	}
	out.close("]}")
	return nil
}

// writeFile writes a data URL, which never expires, and comes back as it went when a message is edited.
// It passes over a file that could not be sent again.
func (s *Service) writeFile(out *listWriter, file chat.Attachment) error {
	var content io.Reader
	switch file.Kind {
	case chat.ImageFile:
		image, err := s.chats.OpenAttachment(file.Key)
		if err != nil {
			return err
		}
		defer image.Close()
		content = image
	case chat.TextFile:
		text, err := s.chats.AttachmentText(file)
		if errors.Is(err, chat.ErrNotText) {
			return nil
		}
		if err != nil {
			return err
		}
		content = strings.NewReader(text)
	default:
		return nil
	}

	part := Part{Type: "file", Filename: file.Name, MediaType: file.MediaType}
	if err := out.openObject(part, `"url":"data:`+file.MediaType+";base64,"); err != nil {
		return err
	}
	encoder := base64.NewEncoder(base64.StdEncoding, out)
	_, err := io.Copy(encoder, content)
	err = errors.Join(err, encoder.Close())
	out.close(`"}`)
	return err
}

// clientID is what the SDK calls a message.
func clientID(message *core.Record) string { return cmp.Or(message.GetString("clientId"), message.Id) }

func metadataOf(reply *core.Record) chat.Fields {
	metadata := chat.Fields{}
	for _, field := range []string{"status", "error", "finishReason", "model", "usage", "leftOut"} {
		metadata[field] = reply.Get(field)
	}
	return metadata
}
