package export

import (
	"encoding/json"
	"time"

	"github.com/chatkeep/chatkeep/app/chat"
)

// What a JSON export says it is. Version rises only when a reader of the
// earlier one would misread it; new fields leave it as it is.
const (
	FormatName = "chatkeep"
	Version    = 1
)

// Header is all of a JSON export but its last member, "messages".
type Header struct {
	Format     string    `json:"format"`
	Version    int       `json:"version"`
	ExportedAt time.Time `json:"exportedAt"`
	Session    Session   `json:"session"`
}

// Session is what is known of a chat besides its messages.
type Session struct {
	ID           string          `json:"id"`
	Title        string          `json:"title"`
	Head         string          `json:"head"`
	Workspace    Workspace       `json:"workspace,omitzero"`
	Folder       Folder          `json:"folder,omitzero"`
	Agent        Agent           `json:"agent,omitzero"`
	Channel      string          `json:"channel"`
	Origin       string          `json:"origin"`
	Workflow     string          `json:"workflow,omitempty"`
	SessionKey   string          `json:"sessionKey,omitempty"`
	ExternalUser string          `json:"externalUser,omitempty"`
	Quick        bool            `json:"quick"`
	Pinned       bool            `json:"pinned"`
	Archived     bool            `json:"archived"`
	Reported     bool            `json:"reported"`
	Unlisted     bool            `json:"unlisted,omitzero"`
	Metadata     json.RawMessage `json:"metadata,omitempty"`
	Created      time.Time       `json:"created"`
	LastActivity time.Time       `json:"lastActivity"`
	Summary      string          `json:"summary,omitempty"`
	Insights     json.RawMessage `json:"insights,omitempty"`
	SummaryAt    time.Time       `json:"summaryAt,omitzero"`
}

// Workspace is known by its name, since its id means nothing on another server.
type Workspace struct {
	Name         string `json:"name"`
	Instructions string `json:"instructions,omitempty"`
}

// Folder is a folder of a workspace. Its id tells it from others of the same name.
type Folder struct {
	ID   string `json:"id"`
	Name string `json:"name"`
}

// Agent names an agent.
type Agent struct {
	Slug string `json:"slug"`
	Name string `json:"name"`
}

// Message is one node of a chat's tree.
type Message struct {
	ID           string          `json:"id"`
	Parent       string          `json:"parent"`
	Role         string          `json:"role"`
	SentAt       time.Time       `json:"sentAt"`
	Content      string          `json:"content"`
	Reasoning    string          `json:"reasoning,omitempty"`
	Status       string          `json:"status,omitempty"`
	Error        string          `json:"error,omitempty"`
	FinishReason string          `json:"finishReason,omitempty"`
	Agent        Agent           `json:"agent,omitzero"`
	Model        string          `json:"model,omitempty"`
	Usage        json.RawMessage `json:"usage,omitempty"`
	ResumedAt    json.RawMessage `json:"resumedAt,omitempty"`
	LeftOut      json.RawMessage `json:"leftOut,omitempty"`
	Data         json.RawMessage `json:"data,omitempty"`
	// Aside marks a tool message that hangs beside the branch, under its reply.
	Aside     bool          `json:"aside,omitempty"`
	Files     []File        `json:"files,omitempty"`
	Sources   []chat.Source `json:"sources,omitempty"`
	ToolCalls []ToolCall    `json:"toolCalls,omitempty"`
	Feedback  []Feedback    `json:"feedback,omitempty"`

	// namedFiles are the attachments that an import or an outside agent only named. JSON has them in Data.
	namedFiles []string
}

// ToolCall is one use of a tool in a reply.
type ToolCall struct {
	Step int `json:"step"`
	// Offset is the call's place in the reply's content, in code points.
	Offset      int             `json:"offset"`
	Server      string          `json:"server"`
	Name        string          `json:"name"`
	Arguments   json.RawMessage `json:"arguments,omitempty"`
	Status      string          `json:"status"`
	Result      string          `json:"result,omitempty"`
	Error       string          `json:"error,omitempty"`
	Files       []File          `json:"files,omitempty"`
	StartedAt   time.Time       `json:"startedAt,omitzero"`
	CompletedAt time.Time       `json:"completedAt,omitzero"`

	id string
}

// File is a message's attachment, or a file of a tool's result.
type File struct {
	Name string `json:"name"`
	// Path is where an archive holds the file, relative to the chat's JSON.
	Path string `json:"path,omitempty"`

	key string // in PocketBase's storage
}

// Feedback is one rating of a message.
type Feedback struct {
	Rating  int    `json:"rating"`
	Comment string `json:"comment,omitempty"`
	Source  string `json:"source"`
	// Author is the rater's name, and Mine says that it is who exported the chat.
	Author  string    `json:"author,omitempty"`
	Mine    bool      `json:"mine"`
	Created time.Time `json:"created"`
}

// Where a zip lists the user's folders, and what that list says it is.
const (
	FoldersPath       = "chatkeep-folders.json"
	FoldersFormatName = "chatkeep-folders"
)

// FolderList is the list of a zip's folders.
type FolderList struct {
	Format     string             `json:"format"`
	Version    int                `json:"version"`
	Workspaces []WorkspaceFolders `json:"workspaces"`
}

// WorkspaceFolders are the folders of one workspace.
type WorkspaceFolders struct {
	Workspace Workspace `json:"workspace"`
	Folders   []Folder  `json:"folders"`
}

// Where a zip lists the user's documents, and what that list says it is.
const (
	LibraryPath       = "documents/documents.json"
	LibraryFormatName = "chatkeep-documents"
)

// Library is the list of a zip's documents.
type Library struct {
	Format    string     `json:"format"`
	Version   int        `json:"version"`
	Documents []Document `json:"documents"`
}

// Document is a file of a workspace's or an own agent's library.
type Document struct {
	// ID is what the sources of replies know it by.
	ID        string    `json:"id"`
	Name      string    `json:"name"`
	Workspace Workspace `json:"workspace,omitzero"`
	// Path is where the zip holds the file, relative to the list.
	Path string `json:"path,omitempty"`
}

// Where a zip lists the user's prompts and own agents, and what that list says it is.
const (
	SavedPath       = "prompts-and-agents/list.json"
	SavedFormatName = "chatkeep-prompts-and-agents"
)

// Saved is the list of a zip's prompts and own agents.
type Saved struct {
	Format  string     `json:"format"`
	Version int        `json:"version"`
	Prompts []Prompt   `json:"prompts,omitempty"`
	Agents  []OwnAgent `json:"agents,omitempty"`
}

// Prompt is a saved prompt, without those whom it is shared with.
type Prompt struct {
	Command string `json:"command"`
	Title   string `json:"title"`
	Content string `json:"content"`
}

// OwnAgent is what a user has set of an agent of their own. Their chats know it by its slug.
type OwnAgent struct {
	ID           string     `json:"id"`
	Slug         string     `json:"slug"`
	Name         string     `json:"name"`
	Base         Agent      `json:"base,omitzero"`
	Instructions string     `json:"instructions"`
	Tools        []string   `json:"tools,omitempty"`
	Documents    []Document `json:"documents,omitempty"`
}
