package export

import (
	"cmp"
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"github.com/pocketbase/dbx"
	"github.com/pocketbase/pocketbase/tools/types"
	"github.com/tidwall/gjson"

	"github.com/chatkeep/chatkeep/app/agent"
	"github.com/chatkeep/chatkeep/app/chat"
	"github.com/chatkeep/chatkeep/app/problem"
	"github.com/chatkeep/chatkeep/app/records"
)

// This file reads a chat's records into the types of format.go.

// SessionOf returns what a session's record says, without the records that it points at.
func SessionOf(s *chat.Session) Session {
	return Session{
		ID: s.Id, Title: s.Title(), Channel: s.Channel(), Origin: s.Origin(), Workflow: s.Workflow(),
		SessionKey: s.SessionKey(), ExternalUser: s.ExternalUser(),
		Quick: s.Quick(), Pinned: s.Pinned(), Archived: s.Archived(), Reported: s.Reported(),
		Created: s.Created().Time(), LastActivity: s.LastActivity().Time(),
		Summary: s.Summary(), Insights: rawJSON(s.Insights()), SummaryAt: s.SummaryAt().Time(),
	}
}

func (c *Chat) readSession() (Session, error) {
	stored := c.outline.Session
	session := SessionOf(stored)
	session.Head = c.outline.Head
	session.Unlisted, session.Metadata = stored.Unlisted(), rawJSON(stored.Metadata())
	if c.reader.Owns(stored.Access()) { // workspaces and folders are private, even from admins
		err := c.lookUp(chat.Workspaces, stored.Workspace(), &session.Workspace, "name", "instructions")
		if err != nil {
			return session, err
		}
		if err := c.lookUp(chat.Folders, stored.Folder(), &session.Folder, "id", "name"); err != nil {
			return session, err
		}
	}
	var err error
	session.Agent, err = c.readAgent(stored.Agent())
	return session, err
}

func (c *Chat) readStartTime() (time.Time, error) {
	var first types.DateTime
	err := c.app.DB().NewQuery(`SELECT min(sentAt) FROM messages WHERE session = {:id} AND parent = ''`).
		Bind(dbx.Params{"id": c.session.ID}).Row(&first)
	if err != nil {
		return time.Time{}, fmt.Errorf("read when the chat began: %w", err)
	}
	if first.IsZero() || first.Time().After(c.session.Created) {
		return c.session.Created, nil
	}
	return first.Time(), nil
}

func (c *Chat) readAgent(id string) (Agent, error) {
	found, known := c.agents[id]
	if known {
		return found, nil
	}
	err := c.lookUp(agent.Agents, id, &found, "slug", "name")
	c.agents[id] = found
	return found, err
}

// lookUp reads some columns of a record, and leaves into as it is if there is none.
func (x *Exporter) lookUp(table, id string, into any, columns ...string) error {
	err := x.app.DB().Select(columns...).From(table).Where(dbx.HashExp{"id": id}).One(into)
	if errors.Is(err, sql.ErrNoRows) {
		return nil
	}
	return problem.Wrap(err, "read from %s", table)
}

func (c *Chat) readMessages(batch []*chat.Message) ([]Message, error) {
	feedback, err := c.readFeedback(batch)
	if err != nil {
		return nil, err
	}
	messages := make([]Message, len(batch))
	for i, stored := range batch {
		messages[i], err = c.readMessage(stored, feedback[stored.Id])
		if err != nil {
			return nil, err
		}
	}
	return messages, nil
}

func (c *Chat) readMessage(stored *chat.Message, feedback []Feedback) (Message, error) {
	author, err := c.readAgent(stored.Agent())
	if err != nil {
		return Message{}, err
	}
	m := Message{
		ID: stored.Id, Parent: stored.Parent(), Role: stored.Role(), SentAt: stored.SentAt().Time(),
		Content: stored.Content(), Status: stored.Status(), FinishReason: stored.FinishReason(),
		Agent: author, Model: stored.Model(), Files: c.files(stored), namedFiles: namedFiles(stored),
	}
	m.Sources, err = c.readSources(stored)
	if err != nil || c.public {
		return m, err
	}
	m.Reasoning, m.Error, m.Feedback = stored.Reasoning(), stored.Failure(), feedback
	m.Usage, m.ResumedAt, m.Data = rawJSON(stored.Usage()), rawJSON(stored.ResumedAt()), rawJSON(stored.Data())
	m.LeftOut = rawJSON(stored.LeftOut())
	m.Aside = stored.IsAside()
	if stored.IsNew() {
		// Only a running server has the text of an unfinished reply. The export command does without it.
		progress, err := c.replies.Progress(c.reader, stored.Id)
		if err != nil && !errors.Is(err, problem.ErrStopped) {
			return Message{}, fmt.Errorf("read an unfinished reply: %w", err)
		}
		m.Content, m.Reasoning = progress.Response, progress.Reasoning
	}
	return m, nil
}

func (c *Chat) files(message *chat.Message) (files []File) {
	for i, stored := range message.Files() {
		key := message.BaseFilesPath() + "/" + stored
		files = append(files, File{Name: message.FileTitle(i), Path: c.zipped[key], key: key})
	}
	return files
}

// namedFiles lists the attachments that a message's data names. A tool message's data means something else.
func namedFiles(message *chat.Message) (names []string) {
	attachments := gjson.Get(message.Data(), "attachments")
	if !attachments.IsArray() || message.Role() == chat.RoleTool {
		return nil
	}
	for _, attachment := range attachments.ForEach {
		names = append(names, cmp.Or(attachment.Get("name").Str, "file"))
	}
	return names
}

// FileNames lists a message's attachments, both the stored ones and those that are only named.
func FileNames(message *chat.Message) []string {
	names := []string{}
	for i := range message.Files() {
		names = append(names, message.FileTitle(i))
	}
	return append(names, namedFiles(message)...)
}

// readFeedback maps each of the messages to those of its ratings that the reader may see.
func (c *Chat) readFeedback(messages []*chat.Message) (map[string][]Feedback, error) {
	ids := make([]string, len(messages))
	for i, message := range messages {
		ids[i] = message.Id
	}
	query := c.app.DB().Select("f.message", "f.rating", "f.comment", "f.source", "f.author", "f.created").
		AndSelect("ifnull(u.name, '') AS name").From("feedback f").LeftJoin("users u", dbx.NewExp("u.id = f.author")).
		Where(dbx.And(records.In("f.message", ids), c.reader.VisibleFeedback())).OrderBy("f.created")
	var rows []struct {
		Message, Comment, Source, Author, Name string
		Rating                                 int
		Created                                types.DateTime
	}
	if err := query.All(&rows); err != nil {
		return nil, fmt.Errorf("read the ratings: %w", err)
	}

	byMessage := map[string][]Feedback{}
	for _, row := range rows {
		byMessage[row.Message] = append(byMessage[row.Message], Feedback{
			Rating: row.Rating, Comment: row.Comment, Source: row.Source, Created: row.Created.Time(),
			Author: row.Name, Mine: row.Author != "" && row.Author == c.reader.ID,
		})
	}
	return byMessage, nil
}

// rawJSON is nil for a JSON field that holds nothing.
func rawJSON(value string) json.RawMessage {
	if value == "" || value == "null" || value == "[]" {
		return nil
	}
	return json.RawMessage(value)
}
