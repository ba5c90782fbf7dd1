package export

import (
	"encoding/json"
	"time"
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
	Aside    bool       `json:"aside,omitempty"`
	Files    []File     `json:"files,omitempty"`
	Feedback []Feedback `json:"feedback,omitempty"`

	// namedFiles are the attachments that an import or an outside agent only named. JSON has them in Data.
	namedFiles []string
}

// File is a message's attachment.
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
