package chat

import (
	"strings"

	"github.com/pocketbase/pocketbase/core"
	"github.com/pocketbase/pocketbase/tools/types"

	"github.com/chatkeep/chatkeep/app/access"
	"github.com/chatkeep/chatkeep/app/records"
)

// Session is a chat. Its messages name it, and its head is the end of the current branch.
type Session struct{ core.BaseRecordProxy }

// AsSession gives a record of Sessions its type.
func AsSession(record *core.Record) *Session { return records.As[Session](record) }

func (*Session) CollectionName() string { return Sessions }

func (s *Session) Title() string                { return s.GetString("title") }
func (s *Session) Owner() string                { return s.GetString("owner") }
func (s *Session) Workspace() string            { return s.GetString("workspace") }
func (s *Session) Agent() string                { return s.GetString("agent") }
func (s *Session) Channel() string              { return s.GetString("channel") }
func (s *Session) Quick() bool                  { return s.GetBool("quick") }
func (s *Session) Pinned() bool                 { return s.GetBool("pinned") }
func (s *Session) Archived() bool               { return s.GetBool("archived") }
func (s *Session) Origin() string               { return s.GetString("origin") }
func (s *Session) Workflow() string             { return s.GetString("workflow") }
func (s *Session) Head() string                 { return s.GetString("head") }
func (s *Session) Reported() bool               { return s.GetBool("reported") }
func (s *Session) ForAdmins() bool              { return s.GetBool("forAdmins") }
func (s *Session) SessionKey() string           { return s.GetString("sessionKey") }
func (s *Session) ExternalUser() string         { return s.GetString("externalUser") }
func (s *Session) MessageCount() int            { return s.GetInt("messageCount") }
func (s *Session) UserMessageCount() int        { return s.GetInt("userMessageCount") }
func (s *Session) Preview() string              { return s.GetString("preview") }
func (s *Session) LastActivity() types.DateTime { return s.GetDateTime("lastActivity") }
func (s *Session) Summary() string              { return s.GetString("summary") }
func (s *Session) SummaryAt() types.DateTime    { return s.GetDateTime("summaryAt") }
func (s *Session) EditedAt() types.DateTime     { return s.GetDateTime("editedAt") }
func (s *Session) Untitled() bool               { return s.GetBool("untitled") }
func (s *Session) Revision() int                { return s.GetInt("revision") }
func (s *Session) SummaryRevision() int         { return s.GetInt("summaryRevision") }
func (s *Session) SummaryFailures() int         { return s.GetInt("summaryFailures") }
func (s *Session) Created() types.DateTime      { return s.GetDateTime("created") }
func (s *Session) Updated() types.DateTime      { return s.GetDateTime("updated") }

func (s *Session) SetTitle(v string)                  { s.SetRaw("title", v) }
func (s *Session) SetOwner(v string)                  { s.SetRaw("owner", v) }
func (s *Session) SetWorkspace(v string)              { s.SetRaw("workspace", v) }
func (s *Session) SetAgent(v string)                  { s.SetRaw("agent", v) }
func (s *Session) SetChannel(v string)                { s.SetRaw("channel", v) }
func (s *Session) SetQuick(v bool)                    { s.SetRaw("quick", v) }
func (s *Session) SetPinned(v bool)                   { s.SetRaw("pinned", v) }
func (s *Session) SetArchived(v bool)                 { s.SetRaw("archived", v) }
func (s *Session) SetOrigin(v string)                 { s.SetRaw("origin", v) }
func (s *Session) SetWorkflow(v string)               { s.SetRaw("workflow", v) }
func (s *Session) SetHead(v string)                   { s.SetRaw("head", v) }
func (s *Session) SetReported(v bool)                 { s.SetRaw("reported", v) }
func (s *Session) SetForAdmins(v bool)                { s.SetRaw("forAdmins", v) }
func (s *Session) SetSessionKey(v string)             { s.SetRaw("sessionKey", v) }
func (s *Session) SetExternalUser(v string)           { s.SetRaw("externalUser", v) }
func (s *Session) SetMessageCount(v int)              { s.SetRaw("messageCount", float64(v)) }
func (s *Session) SetUserMessageCount(v int)          { s.SetRaw("userMessageCount", float64(v)) }
func (s *Session) SetPreview(v string)                { s.SetRaw("preview", v) }
func (s *Session) SetLastActivity(v types.DateTime)   { s.SetRaw("lastActivity", v) }
func (s *Session) SetSummary(v string)                { s.SetRaw("summary", v) }
func (s *Session) SetSummaryAt(v types.DateTime)      { s.SetRaw("summaryAt", v) }
func (s *Session) SetEditedAt(v types.DateTime)       { s.SetRaw("editedAt", v) }
func (s *Session) SetUntitled(v bool)                 { s.SetRaw("untitled", v) }
func (s *Session) SetRevision(v int)                  { s.SetRaw("revision", float64(v)) }
func (s *Session) SetSummaryRevision(v int)           { s.SetRaw("summaryRevision", float64(v)) }
func (s *Session) SetSummaryFailures(v int)           { s.SetRaw("summaryFailures", float64(v)) }
func (s *Session) SetSummaryRetryAt(v types.DateTime) { s.SetRaw("summaryRetryAt", v) }
func (s *Session) SetSummaryError(v string)           { s.SetRaw("summaryError", v) }
func (s *Session) SetCreated(v types.DateTime)        { s.SetRaw("created", v) }

// Stored is the session as it was read, before any change.
func (s *Session) Stored() *Session { return AsSession(s.Original()) }

// Insights is the JSON of what a model found in the chat.
func (s *Session) Insights() string { return s.GetString("insights") }

func (s *Session) SetInsights(v any) { s.Set("insights", v) }

// Access is what decides who may read and change the chat.
func (s *Session) Access() access.Chat {
	return access.Chat{
		Owner: s.Owner(), Channel: s.Channel(), ForAdmins: s.ForAdmins(), Reported: s.Reported(), Group: s.IsGroup(),
		ByVisitor: s.Key() != "" && s.ExternalUser() != "",
	}
}

// RedactFor empties the fields that the reader may not see. The record must not be saved afterwards.
func (s *Session) RedactFor(reader access.Actor) {
	if reader.SeesInsights() {
		return
	}
	for _, field := range access.InsightFields {
		s.Set(field, nil)
	}
}

// ArrivedAt is when the chat came to this server. It is zero for those of release 1.
func (s *Session) ArrivedAt() types.DateTime { return s.GetDateTime("arrivedAt") }

// ToolsOff says that the chat's agent is offered none of its tools.
func (s *Session) ToolsOff() bool { return s.GetBool("toolsOff") }

// Waiting says that one of the chat's tasks waits for a person to decide on a tool call.
func (s *Session) Waiting() bool { return s.GetBool("waiting") }

func (s *Session) SetWaiting(v bool) { s.SetRaw("waiting", v) }

// Key is the id of the API key with which the chat was started, by its bearer or by a visitor.
func (s *Session) Key() string { return s.GetString("key") }

// Unlisted keeps the chat out of the sidebar, unless it is pinned.
func (s *Session) Unlisted() bool { return s.GetBool("unlisted") }

// Metadata is a JSON object of the caller's own, or empty.
func (s *Session) Metadata() string {
	if text := strings.TrimSpace(s.GetString("metadata")); text != "null" {
		return text
	}
	return ""
}

func (s *Session) SetKey(v string)    { s.SetRaw("key", v) }
func (s *Session) SetUnlisted(v bool) { s.SetRaw("unlisted", v) }
func (s *Session) SetMetadata(v any)  { s.Set("metadata", v) }

// Folder is the id of the folder that the chat is in, or empty.
func (s *Session) Folder() string { return s.GetString("folder") }

// DeleteAt is when the chat will be deleted unless that is undone. It is zero for most.
func (s *Session) DeleteAt() types.DateTime { return s.GetDateTime("deleteAt") }

func (s *Session) SetFolder(v string)           { s.SetRaw("folder", v) }
func (s *Session) SetDeleteAt(v types.DateTime) { s.SetRaw("deleteAt", v) }

// IsInMessenger reports whether the chat is held with a bot.
func (s *Session) IsInMessenger() bool { return s.Channel() == "telegram" || s.Channel() == "slack" }

// IsGroup reports whether the chat is held with a bot where several people read it.
func (s *Session) IsGroup() bool { return s.IsInMessenger() && s.ExternalUser() == "" }

// HasPerson reports whether there is anyone to ask about a tool call.
func (s *Session) HasPerson() bool { return s.Access().OwnerKey() != "" || s.IsInMessenger() }
