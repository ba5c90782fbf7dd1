package share

import (
	"errors"
	"fmt"
	"html"
	"strings"

	"github.com/chatkeep/chatkeep/app/chat"
	"github.com/chatkeep/chatkeep/app/export"
	"github.com/chatkeep/chatkeep/app/markup"
	"github.com/chatkeep/chatkeep/app/problem"
	"github.com/chatkeep/chatkeep/app/records"
)

// These bound an entry, since a feed has a hundred and is built whole at each request.
const (
	maxReplyLength = 4000
	maxSources     = 50
)

// writeLatestWords writes the reply that a chat ends in, with its sources, or else the chat's preview.
func (f *Feeds) writeLatestWords(w *strings.Builder, session *chat.Session) error {
	head, err := records.ByID[chat.Message](f.app, session.Head())
	if err != nil && !errors.Is(err, problem.ErrNotFound) {
		return fmt.Errorf("read a chat's last message: %w", err)
	}
	if head == nil || head.Role() != chat.RoleAssistant || strings.TrimSpace(head.Content()) == "" {
		writeParagraph(w, session.Preview())
		return nil
	}

	sources := head.Sources()
	list := export.SourceList{Sources: export.PublicSources(sources[:min(len(sources), maxSources)])}
	opening := fmt.Sprintf("%.*s", maxReplyLength, head.Content())
	if err := markup.WriteHTML(w, opening, list.Addresses()...); err != nil {
		return err
	}
	list.WriteHTML(w)
	if len(opening) < len(head.Content()) || len(list.Sources) < len(sources) {
		writeParagraph(w, "The rest of this reply is in the chat.")
	}
	return nil
}

func writeParagraph(w *strings.Builder, text string) {
	if text != "" {
		w.WriteString(`<p dir="auto">` + html.EscapeString(text) + "</p>")
	}
}
