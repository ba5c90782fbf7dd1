package aisdk

import (
	"bufio"
	"cmp"
	"encoding/base64"
	"errors"
	"fmt"
	"io"

	"github.com/pocketbase/pocketbase/tools/types"

	"github.com/chatkeep/chatkeep/app/access"
	"github.com/chatkeep/chatkeep/app/chat"
	"github.com/chatkeep/chatkeep/app/problem"
	"github.com/chatkeep/chatkeep/app/records"
)

// WriteHistory writes the current branch of a chat as a JSON list of messages, which is
// empty if the chat is new. It holds only a few messages at a time, and no file.
// A reply under way at the end is left out: resuming brings it from its start. One that waits
// for approval is there, since it will not change until the page has shown its request.
func (s *Service) WriteHistory(w io.Writer, user access.Actor, chatID string) error {
	session, err := findSession(s.app, user, chatID)
	if errors.Is(err, problem.ErrNotFound) {
		_, err = io.WriteString(w, "[]")
		return err
	}
	if err != nil {
		return err
	}

	out := &listWriter{Writer: bufio.NewWriterSize(w, 32<<10)}
	head := session.Head()
	out.open("[")
	for node, err := range s.chats.BranchFromRoot(session.Id, head) {
		if err != nil {
			return err
		}
		if node.Id == head {
			s.deliveries.note(head, !node.IsNew())
		}
		isUnderWay := node.Id == head && node.IsNew() && node.Status() != chat.Waiting
		isTurn := node.Role() == chat.RoleUser || node.Role() == chat.RoleAssistant
		if isUnderWay || !isTurn {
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

func (s *Service) writeMessage(out *listWriter, record *chat.Message) error {
	message := Message{ID: clientID(record), Role: record.Role()}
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
	parts, err := s.partsOf(record)
	if err != nil {
		return err
	}
	// A prompt's files come before its text, and a reply's after.
	var before []Part
	if message.Role == chat.RoleAssistant {
		before, parts = parts, sourceParts(record)
	}
	if err := out.parts(before); err != nil {
		return err
	}
	for _, file := range attachments {
		if err := s.writeFile(out, file); err != nil {
			return err
		}
	}
	err = out.parts(parts)
	out.close("]}")
	return err
}

// partsOf returns a message's reasoning, and its text with each call in its place.
func (s *Service) partsOf(record *chat.Message) (parts []Part, err error) {
	add := func(kind, text string) {
		if text != "" {
			parts = append(parts, Part{Type: kind, Text: text})
		}
	}
	var calls []*chat.ToolCall
	if record.Role() == chat.RoleAssistant {
		calls, err = s.chats.ToolCallsOf(record.Id)
	}
	add("reasoning", record.Reasoning())
	text, offset := record.Content(), 0
	for _, call := range calls {
		var before string
		before, text = cutAt(text, call.Offset()-offset)
		add("text", before)
		parts, offset = append(parts, toolPart(call)), call.Offset()
	}
	add("text", text)
	return parts, err
}

// writeFile writes a data URL, which never expires, and comes back as it went when a message is edited.
// It passes over a file that could not be sent again.
func (s *Service) writeFile(out *listWriter, file chat.Attachment) error {
	if file.Kind == chat.OtherFile || file.Kind == chat.MissingFile {
		return nil
	}
	if file.Kind == chat.TextFile { // it is read twice, since it may be too large to hold
		err := s.chats.CopyAttachment(io.Discard, file)
		if errors.Is(err, chat.ErrNotText) {
			return nil
		}
		if err != nil {
			return err
		}
	}

	file.MediaType = cmp.Or(file.MediaType, mediaTypeOf(file.Name))
	part := Part{Type: "file", Filename: file.Name, MediaType: file.MediaType}
	if err := out.openObject(part, `"url":"data:`+file.MediaType+";base64,"); err != nil {
		return err
	}
	encoder := base64.NewEncoder(base64.StdEncoding, out)
	err := s.chats.CopyAttachment(encoder, file)
	err = errors.Join(err, encoder.Close())
	out.close(`"}`)
	return err
}

// clientID is what the SDK calls a message.
func clientID(message *chat.Message) string { return cmp.Or(message.ClientID(), message.Id) }

// metadataOf is what a page is told about a reply besides its text.
func metadataOf(reply *chat.Message) records.Fields {
	return records.Fields{
		"status":       reply.Status(),
		"error":        reply.Failure(),
		"finishReason": reply.FinishReason(),
		"model":        reply.Model(),
		"usage":        types.JSONRaw(reply.Usage()),
		"leftOut":      types.JSONRaw(reply.LeftOut()),
	}
}
