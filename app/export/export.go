// Package export writes chats out as JSON, Markdown, CSV and HTML, and all of a
// user's chats as a zip. It streams, and reads the database only between writes.
package export

import (
	"bufio"
	"fmt"
	"io"
	"slices"
	"time"

	"github.com/pocketbase/pocketbase/core"

	"github.com/chatkeep/chatkeep/app/access"
	"github.com/chatkeep/chatkeep/app/chat"
	"github.com/chatkeep/chatkeep/app/problem"
	"github.com/chatkeep/chatkeep/app/reply"
)

const bufferSize = 32 << 10

// Format is a kind of file that a chat can be written as.
type Format struct {
	Extension, MediaType string
	write                func(*Chat, *bufio.Writer) error
}

// The formats.
var (
	JSON     = Format{"json", "application/json; charset=utf-8", (*Chat).writeJSON}
	Markdown = Format{"md", "text/markdown; charset=utf-8", (*Chat).writeMarkdown}
	CSV      = Format{"csv", "text/csv; charset=utf-8", (*Chat).writeCSV}
	HTML     = Format{"html", "text/html; charset=utf-8", (*Chat).writeHTML}
)

// Exporter opens chats for export.
type Exporter struct {
	app     core.App
	chats   *chat.Store
	replies *reply.Runner
}

// New returns an Exporter. The runner, if it runs, supplies unfinished replies' text.
func New(app core.App, chats *chat.Store, replies *reply.Runner) *Exporter {
	return &Exporter{app: app, chats: chats, replies: replies}
}

// Chat is a chat as one reader may see it, ready to be written.
type Chat struct {
	*Exporter
	session Session
	// heading is the session as the formats for people describe it, without the words of other branches.
	heading Session
	// began is when the chat started, which for a synced one is before its record was made.
	began   time.Time
	reader  access.Actor
	outline *chat.Outline
	// branch is what the formats for people show.
	branch []chat.Node
	// public leaves out reasoning, errors, ratings, tool calls and the passages of sources.
	public bool
	// zipped maps the files that travel with the chat to their paths in the zip.
	zipped map[string]string
	agents map[string]Agent
}

// View says what the formats for people show of a chat.
type View struct {
	// Head is the end of the branch. Without it, the current one is shown.
	Head string
	// Tools gives an admin tool and system messages in every format rather than in JSON alone.
	Tools bool
}

// Open returns a chat that the reader may read, or problem.ErrNotFound.
func (x *Exporter) Open(reader access.Actor, sessionID string, view View) (*Chat, error) {
	c, err := x.open(reader, sessionID, view.Head)
	if err != nil {
		return nil, err
	}
	c.branch = c.outline.Branch()
	if !view.Tools {
		c.branch = slices.DeleteFunc(c.branch, chat.Node.IsAdminOnly)
	}
	description, err := x.chats.DescribeBranch(c.outline)
	if err != nil {
		return nil, err
	}
	c.heading = c.session
	c.heading.Title = description.Title
	if !description.SummaryApplies {
		c.heading.Summary, c.heading.Insights = "", nil
	}
	return c, nil
}

// OpenPublic returns what a stranger may see of the owner's chat: a title, and what those messages say.
func (x *Exporter) OpenPublic(owner access.Actor, sessionID, title string, messageIDs []string) (*Chat, error) {
	c, err := x.open(owner, sessionID, "")
	if err != nil {
		return nil, err
	}
	position := make(map[string]int, len(messageIDs))
	for i, id := range messageIDs {
		position[id] = i + 1
	}
	c.branch = slices.DeleteFunc(slices.Clone(c.outline.Nodes), func(n chat.Node) bool {
		return position[n.ID] == 0 || !n.IsTurn()
	})
	slices.SortFunc(c.branch, func(a, b chat.Node) int { return position[a.ID] - position[b.ID] })
	c.session = Session{Title: title}
	c.heading, c.public = c.session, true
	return c, nil
}

func (x *Exporter) open(reader access.Actor, sessionID, head string) (*Chat, error) {
	outline, err := x.chats.Outline(reader, sessionID)
	if err != nil {
		return nil, err
	}
	if err := outline.EndAt(head); err != nil {
		return nil, err
	}
	c := &Chat{Exporter: x, reader: reader, outline: outline, agents: map[string]Agent{}}
	c.session, err = c.readSession()
	if err != nil {
		return nil, err
	}
	c.began, err = c.readStartTime()
	return c, err
}

// FileName is a name for the chat's file that is safe on any system.
func (c *Chat) FileName(f Format) string { return c.fileStem(c.heading) + "." + f.Extension }

// Write writes the chat to w. After an error, what was written is incomplete.
func (c *Chat) Write(w io.Writer, f Format) error {
	// The buffer keeps its first error, so the formats need not check each write.
	buffer := bufio.NewWriterSize(w, bufferSize)
	if err := f.write(c, buffer); err != nil {
		return fmt.Errorf("write the chat as %s: %w", f.Extension, err)
	}
	return problem.Wrap(buffer.Flush(), "write the chat as %s", f.Extension)
}

// eachMessage calls fn with the message of each node. It gives up once w has failed.
func (c *Chat) eachMessage(nodes []chat.Node, w io.Writer, fn func(*Message) error) error {
	for batch, err := range c.chats.Read(c.outline, nodes) {
		if err != nil {
			return err
		}
		messages, err := c.readMessages(batch)
		if err != nil {
			return err
		}
		ids := make([]string, len(messages))
		for i, m := range messages {
			ids[i] = m.ID
		}
		calls, err := c.callsByReply(ids)
		if err != nil {
			return err
		}
		for _, m := range messages {
			m.ToolCalls, err = c.readToolCalls(calls[m.ID])
			if err != nil {
				return err
			}
			if err := fn(&m); err != nil {
				return err
			}
			// An empty write returns the error that the buffer has kept.
			if _, err := w.Write(nil); err != nil {
				return err
			}
		}
	}
	return nil
}
