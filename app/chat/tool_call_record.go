package chat

import (
	"encoding/json"

	"github.com/pocketbase/pocketbase/core"
	"github.com/pocketbase/pocketbase/tools/filesystem"
	"github.com/pocketbase/pocketbase/tools/types"

	"github.com/chatkeep/chatkeep/app/records"
)

// ToolCall is one use of a tool that a model asked for, from the asking to its result.
type ToolCall struct{ core.BaseRecordProxy }

// AsToolCall gives a record of ToolCalls its type.
func AsToolCall(record *core.Record) *ToolCall { return records.As[ToolCall](record) }

func (*ToolCall) CollectionName() string { return ToolCalls }

func (c *ToolCall) Task() string                { return c.GetString("task") }
func (c *ToolCall) Session() string             { return c.GetString("session") }
func (c *ToolCall) Step() int                   { return c.GetInt("step") }
func (c *ToolCall) Position() int               { return c.GetInt("position") }
func (c *ToolCall) Offset() int                 { return c.GetInt("offset") }
func (c *ToolCall) Server() string              { return c.GetString("server") }
func (c *ToolCall) Name() string                { return c.GetString("name") }
func (c *ToolCall) Status() string              { return c.GetString("status") }
func (c *ToolCall) Result() string              { return c.GetString("result") }
func (c *ToolCall) Failure() string             { return c.GetString("error") }
func (c *ToolCall) Warning() string             { return c.GetString("warning") }
func (c *ToolCall) ReadOnly() bool              { return c.GetBool("readOnly") }
func (c *ToolCall) ProviderID() string          { return c.GetString("providerId") }
func (c *ToolCall) Files() []string             { return c.GetStringSlice("files") }
func (c *ToolCall) AskedAt() types.DateTime     { return c.GetDateTime("askedAt") }
func (c *ToolCall) StartedAt() types.DateTime   { return c.GetDateTime("startedAt") }
func (c *ToolCall) CompletedAt() types.DateTime { return c.GetDateTime("completedAt") }

func (c *ToolCall) SetTask(v string)                { c.SetRaw("task", v) }
func (c *ToolCall) SetSession(v string)             { c.SetRaw("session", v) }
func (c *ToolCall) SetStep(v int)                   { c.SetRaw("step", float64(v)) }
func (c *ToolCall) SetPosition(v int)               { c.SetRaw("position", float64(v)) }
func (c *ToolCall) SetOffset(v int)                 { c.SetRaw("offset", float64(v)) }
func (c *ToolCall) SetServer(v string)              { c.SetRaw("server", v) }
func (c *ToolCall) SetName(v string)                { c.SetRaw("name", v) }
func (c *ToolCall) SetStatus(v string)              { c.SetRaw("status", v) }
func (c *ToolCall) SetResult(v string)              { c.SetRaw("result", v) }
func (c *ToolCall) SetFailure(v string)             { c.SetRaw("error", v) }
func (c *ToolCall) SetWarning(v string)             { c.SetRaw("warning", v) }
func (c *ToolCall) SetDecidedBy(v string)           { c.SetRaw("decidedBy", v) }
func (c *ToolCall) SetRemembered(v bool)            { c.SetRaw("remembered", v) }
func (c *ToolCall) SetReadOnly(v bool)              { c.SetRaw("readOnly", v) }
func (c *ToolCall) SetProviderID(v string)          { c.SetRaw("providerId", v) }
func (c *ToolCall) SetAskedAt(v types.DateTime)     { c.SetRaw("askedAt", v) }
func (c *ToolCall) SetStartedAt(v types.DateTime)   { c.SetRaw("startedAt", v) }
func (c *ToolCall) SetCompletedAt(v types.DateTime) { c.SetRaw("completedAt", v) }

// Arguments are JSON: a string, if what the model wrote was not valid.
func (c *ToolCall) Arguments() json.RawMessage { return json.RawMessage(c.GetString("arguments")) }

// SetArguments also keeps them as text, if a client would not parse them exactly.
func (c *ToolCall) SetArguments(v json.RawMessage) {
	c.SetRaw("arguments", types.JSONRaw(v))
	if mayBeRounded(v) {
		c.SetRaw("argumentsText", string(v))
	}
}

// CallDetails is what later requests need of a result, beside its text.
type CallDetails struct {
	// Files has an entry for each of the call's files.
	Files []CallFile `json:"files,omitempty"`
	// Sources are the numbers that the result's sources have in the reply.
	Sources []CitedSource `json:"sources,omitempty"`
	// CallerID is the id of a call that a program has supplied.
	CallerID string `json:"callerId,omitempty"`
}

// CallFile describes a file of a result.
type CallFile struct {
	Name      string `json:"name"`
	MediaType string `json:"mediaType"`
	Size      int    `json:"size"`
}

// CitedSource is a Source, without its text, and the number by which a reply cites it.
type CitedSource struct {
	Source
	Number int `json:"number"`
}

// Details are empty if a superuser has saved an invalid value.
func (c *ToolCall) Details() CallDetails {
	details, _ := records.JSON[CallDetails](c.Record, "details")
	return details
}

func (c *ToolCall) SetDetails(v CallDetails) { c.Set("details", v) }

// SetFiles names files that UploadResult has stored.
func (c *ToolCall) SetFiles(files []*filesystem.File) {
	names := make([]string, len(files))
	for i, file := range files {
		names[i] = file.Name
	}
	c.Set("files", names)
}

// attach has Save store the files.
func (c *ToolCall) attach(files []*filesystem.File) { c.Set("files", files) }

func (c *ToolCall) isChanged() bool {
	return len(records.Changed(c.Record, c.Original(), "status", "warning")) > 0
}
