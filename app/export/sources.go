package export

import (
	"bufio"
	"errors"
	"fmt"
	"html"
	"io"
	"slices"
	"strings"

	"github.com/chatkeep/chatkeep/app/chat"
	"github.com/chatkeep/chatkeep/app/markup"
	"github.com/chatkeep/chatkeep/app/problem"
)

// This file reads a reply's sources, and lists them in each format for people.

// readSources calls an attached file by the name that it has in the export.
func (c *Chat) readSources(reply *chat.Message) ([]chat.Source, error) {
	sources := reply.Sources()
	if c.public {
		return PublicSources(sources), nil
	}
	var holder *chat.Message
	for i, source := range sources {
		if source.File == "" {
			continue
		}
		if holder == nil || holder.Id != source.Message {
			var err error
			holder, err = c.chats.Message(c.reader, source.Message)
			if errors.Is(err, problem.ErrNotFound) {
				continue
			}
			if err != nil {
				return nil, fmt.Errorf("read the message of a cited file: %w", err)
			}
		}
		if at := slices.Index(holder.Files(), source.File); at >= 0 {
			sources[i].File = holder.FileTitle(at)
		}
	}
	return sources, nil
}

// PublicSources is what a share page or a feed shows of a reply's sources.
func PublicSources(sources []chat.Source) (shown []chat.Source) {
	for _, source := range sources {
		shown = append(shown, source.Public())
	}
	return shown
}

// SourceList is a reply's sources on a page.
type SourceList struct {
	Sources []chat.Source
	// Anchor begins the names of the list's items. Without it, only sources on the web can be linked to.
	Anchor string
}

// Addresses says where each source's citations lead: to the web, or else to its item.
func (l SourceList) Addresses() []string {
	addresses := make([]string, len(l.Sources))
	for i, source := range l.Sources {
		addresses[i] = source.Link()
		if addresses[i] == "" && l.Anchor != "" {
			addresses[i] = "#" + l.itemName(i)
		}
	}
	return addresses
}

func (l SourceList) itemName(i int) string { return fmt.Sprintf("%s-%d", l.Anchor, i+1) }

// WriteHTML writes the list, if there is one. w must keep its errors.
func (l SourceList) WriteHTML(w io.Writer) {
	if len(l.Sources) == 0 {
		return
	}
	fmt.Fprint(w, "<div class=\"sources\">\n<p>Sources</p>\n<ol>\n")
	for i, source := range l.Sources {
		label := html.EscapeString(source.Label())
		if link := source.Link(); link != "" {
			label = `<a href="` + html.EscapeString(link) + `" rel="noreferrer nofollow">` + label + "</a>"
		} else if l.Anchor != "" {
			label = `<a name="` + html.EscapeString(l.itemName(i)) + `"></a>` + label
		}
		fmt.Fprintf(w, "<li><span dir=\"auto\">%s</span>\n", label)
		if source.Text != "" {
			fmt.Fprint(w, "<details><summary>Passage</summary>\n")
			element(w, "div", "plain", source.Text)
			fmt.Fprint(w, "</details>\n")
		}
		fmt.Fprint(w, "</li>\n")
	}
	fmt.Fprint(w, "</ol>\n</div>\n")
}

// linkSyntax escapes what would end an address in angle brackets.
var linkSyntax = strings.NewReplacer("<", "%3C", ">", "%3E", `\`, "%5C", " ", "%20", "`", "%60")

func writeMarkdownSources(w *bufio.Writer, sources []chat.Source) {
	if len(sources) > 0 {
		w.WriteString("\nSources:\n\n")
	}
	for i, source := range sources {
		label := markup.PlainLine(source.Label())
		if link := source.Link(); link != "" {
			label = "[" + label + "](<" + linkSyntax.Replace(link) + ">)"
		}
		number := fmt.Sprintf("%d. ", i+1)
		fmt.Fprintf(w, "%s%s\n", number, label)
		if passage := markup.PlainLine(source.Text); passage != "" {
			fmt.Fprintf(w, "%s> %s\n", strings.Repeat(" ", len(number)), passage)
		}
	}
}

// sourceLines lists sources as plain text.
func sourceLines(sources []chat.Source) string {
	lines := make([]string, len(sources))
	for i, source := range sources {
		parts := slices.Compact([]string{source.Label(), source.Link()})
		lines[i] = fmt.Sprintf("[%d] %s", i+1, joinWithDots(parts...))
	}
	return strings.Join(lines, "\n")
}
