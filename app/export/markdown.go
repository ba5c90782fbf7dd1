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
		for text, call := range m.steps() {
			if markdown := m.markdown(text); markdown != "" {
				fmt.Fprintf(w, "\n%s\n", markdown)
			}
			if call != nil {
				writeMarkdownCall(w, call)
			}
		}
		writeMarkdownSources(w, m.Sources)
		writeMarkdownFiles(w, m.Files)
		for _, name := range m.namedFiles {
			fmt.Fprintf(w, "\n%s\n", markup.PlainLine(notStoredNote(name)))
		}
		for _, note := range m.notes() {
			fmt.Fprintf(w, "\n> %s\n", markup.PlainLine(note))
		}
		return nil
	})
}

func writeMarkdownCall(w *bufio.Writer, call *ToolCall) {
	fmt.Fprintf(w, "\n**%s**\n", markup.PlainLine(call.heading()))
	for _, part := range call.parts() {
		fmt.Fprintf(w, "\n%s:\n\n%s\n", part.label, markup.Fenced(part.text))
	}
	writeMarkdownFiles(w, call.Files)
}

func writeMarkdownFiles(w *bufio.Writer, files []File) {
	for _, file := range files {
		name := markup.PlainLine(file.Name)
		if file.Path != "" {
			name = "[" + name + "](<" + addressSyntax.Replace(file.Path) + ">)"
		}
		fmt.Fprintf(w, "\nAttached: %s\n", name)
	}
}

// addressSyntax escapes what a file's name may hold, but a link would not take literally.
var addressSyntax = strings.NewReplacer("%", "%25", "#", "%23", "&", "%26", "`", "%60")

// markdown returns a run of the message's content as Markdown.
func (m *Message) markdown(text string) string {
	switch {
	case m.Role == chat.RoleTool:
		return markup.Fenced(m.text())
	case m.isMarkdown():
		return markup.Harmless(strings.TrimLeft(text, "\n"))
	default:
		return markup.Plain(text)
	}
}
