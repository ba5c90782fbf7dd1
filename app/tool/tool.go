// Package tool offers tools to models and runs their calls, each at most once. The tools are
// built in or belong to MCP servers. It stores no calls: package chat does.
package tool

import (
	"context"
	"encoding/json"
	"errors"
)

// The slugs of the built-in servers.
const (
	Web       = "web"
	History   = "history"
	Documents = "documents"
)

// A Server has tools. MCP servers and the built-in ones are alike to the Executor.
type Server interface {
	// Tools lists what this caller may use, and is quick: it runs before every step.
	// An error says, in words for the user, why there is nothing.
	Tools(ctx context.Context, caller Caller) ([]Tool, error)

	// Call runs a tool once, with arguments that fit its schema. A failure that the model
	// should read is a Result with IsError. An error leaves the outcome unknown, unless it
	// is made by NotSent or the tool only reads.
	Call(ctx context.Context, caller Caller, call Call) (Result, error)
}

// An Approver is a Server that decides for each call whether a person must approve it.
// Any other Server's calls need approval unless their tool is ReadOnly.
type Approver interface {
	NeedsApproval(caller Caller, call Call) bool
}

// A Connector is a Server that may need time before it can take a caller's call.
type Connector interface {
	// Connect sends no call. Its error is in words for the user.
	Connect(ctx context.Context, caller Caller) error
}

// Tool describes one tool of a Server.
type Tool struct {
	Name        string
	Description string
	// InputSchema is the JSON Schema of the arguments, which are an object.
	InputSchema json.RawMessage
	// ReadOnly is what Chatkeep knows or an admin has confirmed, and never a server's own claim.
	ReadOnly bool
}

// Caller is the one on whose behalf a tool runs. No part of it comes from a model.
type Caller struct {
	// UserID is the chat's owner, and is empty in a bot's chat with someone who has no account.
	UserID string
	// ExternalID is that person's id at a messenger or another program.
	ExternalID string

	Session   string
	Workspace string
	Agent     string
	// BaseAgent is set if Agent is a user's own.
	BaseAgent string
	// Tools is the agent's list, of server slugs and slug/tool.
	Tools []string
	// Group is set in a chat that several people read.
	Group bool
	// Addresses are the URLs that the user typed or a search returned.
	Addresses []string
}

// Call is one use of a tool.
type Call struct {
	// ID is that of the stored call.
	ID        string
	Server    string // its slug
	Name      string // as the server knows the tool
	Arguments json.RawMessage
	// ReadOnly says that the tool was offered as one that only reads. Such a call may be sent
	// unasked, and more than once, so it is refused if that no longer holds.
	ReadOnly bool
}

// Result is a tool's answer.
type Result struct {
	Text    string
	Files   []File
	Sources []Source
	// IsError says that Text describes a failure.
	IsError bool
}

// Failure is a Result that tells the model why its call did not work.
func Failure(text string) Result { return Result{Text: text, IsError: true} }

// File is an image or another file in a Result.
type File struct {
	Name      string
	MediaType string
	Data      []byte
}

// Source is a page or a passage that a Result draws on.
type Source struct {
	Title    string `json:"title"`
	Text     string `json:"text,omitempty"`
	URL      string `json:"url,omitempty"`
	Document string `json:"document,omitempty"`
	// Message and File name an attached file.
	Message string `json:"message,omitempty"`
	File    string `json:"file,omitempty"`
	Page    int    `json:"page,omitempty"`
}

// Every error of Executor.Run is one of these two, by errors.Is. Its message gives the cause,
// in words for the user and the model.
var (
	// ErrNotSent means that the tool has certainly not run.
	ErrNotSent = errors.New("the call was not sent")
	// ErrUnknown means that the tool may or may not have run.
	ErrUnknown = errors.New("the call's outcome is unknown")
)

// NotSent marks the error of a call that has certainly not run.
func NotSent(cause error) error { return outcomeError{cause, ErrNotSent} }

type outcomeError struct{ cause, outcome error }

func (e outcomeError) Error() string   { return e.cause.Error() }
func (e outcomeError) Unwrap() []error { return []error{e.cause, e.outcome} }
