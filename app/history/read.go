package history

import (
	"fmt"
	"strings"
	"time"

	"github.com/chatkeep/chatkeep/app/access"
	"github.com/chatkeep/chatkeep/app/chat"
)

// These keep one result to what a model can take in. The message that was asked for gets more room.
const (
	messagesPerRead    = 10
	messageLength      = 2_000
	askedMessageLength = 16_000
)

func (s *Server) read(actor access.Actor, args arguments) (string, error) {
	page, err := s.chats.Transcript(actor, args.Chat, chat.Window{Around: args.Message, Limit: messagesPerRead})
	if err != nil {
		return "", err
	}
	parts := []string{warning, fmt.Sprintf("Title: %q", page.Session.Title())}
	if page.NextCursor != "" {
		parts = append(parts, "[There are earlier messages: read around the first one here.]")
	}
	for _, message := range page.Items {
		parts = append(parts, describe(message, message.Id == args.Message))
	}
	if page.NewerCursor != "" {
		parts = append(parts, "[There are later messages: read around the last one here.]")
	}
	return strings.Join(parts, "\n\n"), nil
}

func describe(message *chat.Message, asked bool) string {
	length, rest := messageLength, " […read around this message for more of it]"
	if asked {
		length, rest = askedMessageLength, " […the rest is left out]"
	}
	text := fmt.Sprintf("%.*s", length, message.Content())
	if len(text) < len(message.Content()) {
		text += rest
	}
	for i := range message.Files() {
		text += fmt.Sprintf("\n[attached: %q]", message.FileTitle(i))
	}
	date := message.SentAt().Time().Format(time.DateOnly)
	return fmt.Sprintf("%s (message %s, %s):\n%s", message.Role(), message.Id, date, text)
}
