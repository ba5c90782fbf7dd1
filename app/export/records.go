package export

import (
	"cmp"
	"database/sql"
	"encoding/json"
	"errors"
	"time"

	"github.com/pocketbase/dbx"
	"github.com/pocketbase/pocketbase/core"
	"github.com/pocketbase/pocketbase/tools/types"
	"github.com/tidwall/gjson"

	"github.com/chatkeep/chatkeep/app/chat"
	"github.com/chatkeep/chatkeep/app/reply"
)

// SessionOf returns what a session's record says, without what it points at.
func SessionOf(r *core.Record) Session {
	return Session{
		ID: r.Id, Title: r.GetString("title"),
		Channel: r.GetString("channel"), Origin: r.GetString("origin"), Workflow: r.GetString("workflow"),
		SessionKey: r.GetString("sessionKey"), ExternalUser: r.GetString("externalUser"),
		Quick: r.GetBool("quick"), Pinned: r.GetBool("pinned"), Archived: r.GetBool("archived"), Reported: r.GetBool("reported"),
		Created: r.GetDateTime("created").Time(), LastActivity: r.GetDateTime("lastActivity").Time(),
		Summary: r.GetString("summary"), Insights: rawJSON(r, "insights"), SummaryAt: r.GetDateTime("summaryAt").Time(),
	}
}

func (c *Chat) describe() (Session, error) {
	r := c.outline.Session
	s := SessionOf(r)
	s.Head = c.outline.Head
	if c.reader.Owns(r) { // a workspace is private, even from admins
		err := c.lookUp(chat.Workspaces, r.GetString("workspace"), &s.Workspace, "name", "instructions")
		if err != nil {
			return s, err
		}
	}
	var err error
	s.Agent, err = c.agent(r.GetString("agent"))
	return s, err
}

func (c *Chat) beginning() (time.Time, error) {
	var first types.DateTime
	err := c.chats.App().DB().NewQuery(`SELECT min(sentAt) FROM messages WHERE session = {:id} AND parent = ''`).
		Bind(dbx.Params{"id": c.session.ID}).Row(&first)
	if first.IsZero() || first.Time().After(c.session.Created) {
		return c.session.Created, err
	}
	return first.Time(), err
}

func (c *Chat) agent(id string) (agent Agent, err error) {
	agent, known := c.agents[id]
	if !known {
		err = c.lookUp(chat.Agents, id, &agent, "slug", "name")
		c.agents[id] = agent
	}
	return agent, err
}

// lookUp reads some columns of a record, and leaves into as it is if there is none.
func (c *Chat) lookUp(table, id string, into any, columns ...string) error {
	err := c.chats.App().DB().Select(columns...).From(table).Where(dbx.HashExp{"id": id}).One(into)
	if errors.Is(err, sql.ErrNoRows) {
		return nil
	}
	return err
}

func (c *Chat) messages(records []*core.Record) ([]Message, error) {
	feedback, err := c.feedback(records)
	if err != nil {
		return nil, err
	}
	messages := make([]Message, len(records))
	for i, r := range records {
		m := &messages[i]
		*m = Message{
			ID: r.Id, Parent: r.GetString("parent"), Role: r.GetString("role"), SentAt: r.GetDateTime("sentAt").Time(),
			Content: r.GetString("content"), Status: r.GetString("status"), FinishReason: r.GetString("finishReason"),
			Model: r.GetString("model"), Files: c.files(r), namedFiles: namedFiles(r),
		}
		if m.Agent, err = c.agent(r.GetString("agent")); err != nil {
			return nil, err
		}
		if c.public {
			continue
		}
		m.Reasoning, m.Error, m.Feedback = r.GetString("reasoning"), r.GetString("error"), feedback[r.Id]
		m.Usage, m.ResumedAt, m.Data = rawJSON(r, "usage"), rawJSON(r, "resumedAt"), rawJSON(r, "data")
		m.Aside = m.Role == chat.RoleTool && r.GetString("task") != ""
		if r.IsNew() {
			progress, err := c.replies.Progress(c.reader, r.Id)
			if err != nil && !errors.Is(err, reply.ErrStopped) { // only the server has the text in flight
				return nil, err
			}
			m.Content, m.Reasoning = progress.Response, progress.Reasoning
		}
	}
	return messages, nil
}

func (c *Chat) files(message *core.Record) (files []File) {
	for i, stored := range message.GetStringSlice("files") {
		key := message.BaseFilesPath() + "/" + stored
		files = append(files, File{Name: chat.FileTitle(message, i), Path: c.zipped[key], key: key})
	}
	return files
}

func namedFiles(message *core.Record) (names []string) {
	attachments := gjson.Get(message.GetString("data"), "attachments")
	if !attachments.IsArray() || message.GetString("role") == chat.RoleTool { // whose data is its own
		return nil
	}
	for _, attachment := range attachments.ForEach {
		names = append(names, cmp.Or(attachment.Get("name").Str, "file"))
	}
	return names
}

// FileNames lists a message's attachments, both the stored ones and those that are only named.
func FileNames(message *core.Record) []string {
	names := []string{}
	for i := range message.GetStringSlice("files") {
		names = append(names, chat.FileTitle(message, i))
	}
	return append(names, namedFiles(message)...)
}

// feedback maps each of the messages to those of its ratings that the reader may see.
func (c *Chat) feedback(messages []*core.Record) (map[string][]Feedback, error) {
	ids := make([]any, len(messages))
	for i, message := range messages {
		ids[i] = message.Id
	}
	query := c.chats.App().DB().Select("f.message", "f.rating", "f.comment", "f.source", "f.author", "f.created").
		AndSelect("ifnull(u.name, '') AS name").From("feedback f").LeftJoin("users u", dbx.NewExp("u.id = f.author")).
		Where(dbx.And(dbx.In("f.message", ids...), c.reader.VisibleFeedback())).OrderBy("f.created")
	var rows []struct {
		Message, Comment, Source, Author, Name string
		Rating                                 int
		Created                                types.DateTime
	}
	err := query.All(&rows)

	byMessage := map[string][]Feedback{}
	for _, row := range rows {
		byMessage[row.Message] = append(byMessage[row.Message], Feedback{
			Rating: row.Rating, Comment: row.Comment, Source: row.Source, Created: row.Created.Time(),
			Author: row.Name, Mine: row.Author != "" && row.Author == c.reader.ID,
		})
	}
	return byMessage, err
}

// rawJSON is nil for a JSON field that holds nothing.
func rawJSON(record *core.Record, field string) json.RawMessage {
	if value := record.GetString(field); value != "" && value != "null" && value != "[]" {
		return json.RawMessage(value)
	}
	return nil
}
