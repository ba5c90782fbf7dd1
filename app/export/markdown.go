package export

import (
	"bufio"
	"fmt"
	"strings"

	"github.com/chatkeep/chatkeep/app/chat"
	"github.com/chatkeep/chatkeep/app/markup"
)

func (c *Chat) writeMarkdown(w *bufio.Writer) error {
	fmt.Fprintf(w, "# %s\n\n%s\n", markup.PlainLine(c.heading.Name()), markup.PlainLine(c.subtitle()))
	for _, line := range []string{c.heading.Summary, c.heading.InsightsLine()} {
		if line != "" {
			fmt.Fprintf(w, "\n> %s\n", markup.PlainLine(line))
		}
	}
	return c.eachMessage(c.branch, w, func(m *Message) error {
		fmt.Fprintf(w, "\n---\n\n## %s\n\n*%s*\n", m.speaker(), markup.PlainLine(m.subtitle()))
		if text := m.markdown(); text != "" {
			fmt.Fprintf(w, "\n%s\n", text)
		}
		for _, file := range m.Files {
			name := markup.PlainLine(file.Name)
			if file.Path != "" {
				name = "[" + name + "](<" + addressSyntax.Replace(file.Path) + ">)"
			}
			fmt.Fprintf(w, "\nAttached: %s\n", name)
		}
		for _, name := range m.namedFiles {
			fmt.Fprintf(w, "\n%s\n", markup.PlainLine(notStoredNote(name)))
		}
		for _, note := range m.notes() {
			fmt.Fprintf(w, "\n> %s\n", markup.PlainLine(note))
		}
		return nil
	})
}

// addressSyntax escapes what a file's name may hold, but a link would not take literally.
var addressSyntax = strings.NewReplacer("%", "%25", "#", "%23", "&", "%26", "`", "%60")

func (m *Message) markdown() string {
	switch {
	case m.Role == chat.RoleTool:
		return markup.Fenced(m.text())
	case m.isMarkdown():
		return markup.Harmless(m.Content)
	default:
		return markup.Plain(m.Content)
	}
}
