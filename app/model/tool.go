package model

import "encoding/json"

// Limits on what is read of one answer. At either, reading stops, and the calls so far are returned.
const (
	// MaxToolCalls is far above what a caller should run, so that the caller's own limit tells the model.
	MaxToolCalls = 128
	// MaxArgumentBytes bounds one call's arguments.
	MaxArgumentBytes = 512 << 10
)

// Tool is something that a model may call.
type Tool struct {
	// Name must match ^[a-zA-Z][a-zA-Z0-9_-]{0,63}$, which every provider takes.
	Name        string `json:"name"`
	Description string `json:"description,omitempty"`
	// Schema is the JSON Schema of the arguments. It is made to fit the provider's rules.
	Schema json.RawMessage `json:"schema,omitempty"`
	// Strict asks the provider to hold the model to the schema.
	Strict bool `json:"strict,omitempty"`
}

// ToolCall is a model's request to run a tool.
type ToolCall struct {
	// ID is the provider's, or made up if it gave none. It is unique within a Result.
	ID string
	// Name is as the model wrote it, and may be no tool's.
	Name string
	// Arguments are as the model wrote them, and may not be JSON. No arguments are "{}".
	Arguments string
	// TooLong says that the arguments passed MaxArgumentBytes. They are then "{}", and the call must not run.
	TooLong bool
	// Result is filled in by the caller, for the next Request.
	Result ToolResult
}

// ToolResult is what a model is told of a call.
type ToolResult struct {
	Text    string
	IsError bool
	Images  []Image
}

// Verbatim is what a provider wants back unchanged with a step's tool calls, such as signed
// thoughts. Callers store it as JSON and do not look inside.
type Verbatim struct {
	// Origin names the API, the server and the model. Any other is not sent the Data.
	Origin string          `json:"origin,omitempty"`
	Data   json.RawMessage `json:"data,omitempty"`
}
