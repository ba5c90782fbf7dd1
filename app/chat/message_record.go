package chat

import (
	"github.com/pocketbase/pocketbase/core"
	"github.com/pocketbase/pocketbase/tools/filesystem"
	"github.com/pocketbase/pocketbase/tools/types"

	"github.com/chatkeep/chatkeep/app/records"
)

// Message is a node of a chat's tree. An unsaved one stands for a task that has yet to end.
type Message struct{ core.BaseRecordProxy }

// AsMessage gives a record of Messages its type.
func AsMessage(record *core.Record) *Message { return records.As[Message](record) }

func (*Message) CollectionName() string { return Messages }

func (m *Message) Session() string         { return m.GetString("session") }
func (m *Message) Parent() string          { return m.GetString("parent") }
func (m *Message) Role() string            { return m.GetString("role") }
func (m *Message) Content() string         { return m.GetString("content") }
func (m *Message) Reasoning() string       { return m.GetString("reasoning") }
func (m *Message) Replaces() string        { return m.GetString("replaces") }
func (m *Message) Status() string          { return m.GetString("status") }
func (m *Message) Failure() string         { return m.GetString("error") }
func (m *Message) FinishReason() string    { return m.GetString("finishReason") }
func (m *Message) ContextStart() string    { return m.GetString("contextStart") }
func (m *Message) Task() string            { return m.GetString("task") }
func (m *Message) Agent() string           { return m.GetString("agent") }
func (m *Message) Model() string           { return m.GetString("model") }
func (m *Message) EventID() string         { return m.GetString("eventId") }
func (m *Message) ClientID() string        { return m.GetString("clientId") }
func (m *Message) Provisional() bool       { return m.GetBool("provisional") }
func (m *Message) SentAt() types.DateTime  { return m.GetDateTime("sentAt") }
func (m *Message) Created() types.DateTime { return m.GetDateTime("created") }

func (m *Message) SetSession(v string)         { m.SetRaw("session", v) }
func (m *Message) SetParent(v string)          { m.SetRaw("parent", v) }
func (m *Message) SetRole(v string)            { m.SetRaw("role", v) }
func (m *Message) SetContent(v string)         { m.SetRaw("content", v) }
func (m *Message) SetReasoning(v string)       { m.SetRaw("reasoning", v) }
func (m *Message) SetReplaces(v string)        { m.SetRaw("replaces", v) }
func (m *Message) SetStatus(v string)          { m.SetRaw("status", v) }
func (m *Message) SetFailure(v string)         { m.SetRaw("error", v) }
func (m *Message) SetFinishReason(v string)    { m.SetRaw("finishReason", v) }
func (m *Message) SetContextStart(v string)    { m.SetRaw("contextStart", v) }
func (m *Message) SetTask(v string)            { m.SetRaw("task", v) }
func (m *Message) SetAgent(v string)           { m.SetRaw("agent", v) }
func (m *Message) SetModel(v string)           { m.SetRaw("model", v) }
func (m *Message) SetEventID(v string)         { m.SetRaw("eventId", v) }
func (m *Message) SetClientID(v string)        { m.SetRaw("clientId", v) }
func (m *Message) SetProvisional(v bool)       { m.SetRaw("provisional", v) }
func (m *Message) SetSentAt(v types.DateTime)  { m.SetRaw("sentAt", v) }
func (m *Message) SetCreated(v types.DateTime) { m.SetRaw("created", v) }

// Stored is the message as it was read, before any change.
func (m *Message) Stored() *Message { return AsMessage(m.Original()) }

// Files are the names under which the attachments are stored.
func (m *Message) Files() []string { return m.GetStringSlice("files") }

// UnsavedFiles are the attachments that a request has brought.
func (m *Message) UnsavedFiles() []*filesystem.File { return m.GetUnsavedFiles("files") }

// namesStoredFiles reports whether any file is given by its name alone.
func (m *Message) namesStoredFiles() bool {
	files, _ := m.GetRaw("files").([]any)
	return len(files) > len(m.UnsavedFiles())
}

// IsAside reports whether this is a task's tool message, which hangs beside the branch.
func (m *Message) IsAside() bool { return m.Role() == RoleTool && m.Task() != "" }

// notAside is the opposite of IsAside in SQL.
const notAside = `(role != 'tool' OR task = '')`

// Data, Usage and ResumedAt are JSON.
func (m *Message) Data() string      { return m.GetString("data") }
func (m *Message) Usage() string     { return m.GetString("usage") }
func (m *Message) ResumedAt() string { return m.GetString("resumedAt") }

func (m *Message) SetFiles(v any)     { m.Set("files", v) }
func (m *Message) SetData(v any)      { m.Set("data", v) }
func (m *Message) SetUsage(v any)     { m.Set("usage", v) }
func (m *Message) SetResumedAt(v any) { m.Set("resumedAt", v) }

// LeftOut is the JSON of what the reply's request went without, and why.
func (m *Message) LeftOut() string { return m.GetString("leftOut") }

// SetLeftOut stores an empty list as null, which is how the API says that nothing was left out.
func (m *Message) SetLeftOut(v any) {
	m.Set("leftOut", v)
	if m.LeftOut() == "[]" {
		m.Set("leftOut", nil)
	}
}

// Sources are what the reply drew on.
func (m *Message) Sources() []Source { return sourcesOf(m.Record) }

func (m *Message) SetSources(v []Source) { m.Set("sources", v) }

// sourcesOf finds none if a superuser has saved an invalid value.
func sourcesOf(record *core.Record) []Source {
	sources, _ := records.JSON[[]Source](record, "sources")
	return sources
}

// SetToolCalls adds them to what clients see of the message, as a list that is never null.
func (m *Message) SetToolCalls(v []*ToolCall) {
	m.WithCustomData(true).SetRaw("toolCalls", append([]*ToolCall{}, v...))
}
