package model

import (
	"net/http"
	"slices"
)

// Why a model stopped. Any other reason is the provider's own word.
const (
	FinishStop      = "stop"
	FinishLength    = "length"
	FinishToolCalls = "tool_calls"
	// FinishRefusal means that the model declined. Its words are the reply's text.
	FinishRefusal = "refusal"
	// FinishFilter means that the provider stopped the reply, or would not start it.
	FinishFilter = "content_filter"
)

// Result is what a model reports once it has stopped. Usage, Sources, Pictures
// and ToolsWithdrawn may be set even when the call failed.
type Result struct {
	FinishReason string
	// Explanation is the provider's reason for a refusal or a filter, if it gave one.
	Explanation string
	Usage       Usage

	// ToolCalls are the calls that the model finished writing, in its order.
	ToolCalls []ToolCall
	// Verbatim has to come back with the ToolCalls. It is empty without any.
	Verbatim Verbatim
	// ToolsWithdrawn says that the model takes no tools, and was asked without them.
	ToolsWithdrawn bool

	// Sources are in the provider's order: "[1]" in the text is the first.
	Sources  []Source
	Pictures []Picture
	// Omitted names the kinds of output that were not kept, such as "audio".
	Omitted []string
}

// IsSafe reports whether the sources and pictures are what their types promise, for a Result from another machine.
func (r Result) IsSafe() bool {
	isUnsafeSource := func(s Source) bool { return s.URL != "" && !isWebAddress(s.URL) }
	isUnsafePicture := func(p Picture) bool {
		return !slices.Contains(pictureTypes, p.MediaType) || http.DetectContentType(p.Data) != p.MediaType
	}
	return !slices.ContainsFunc(r.Sources, isUnsafeSource) && !slices.ContainsFunc(r.Pictures, isUnsafePicture)
}

// Source is something that a provider says a reply drew on.
type Source struct {
	Title string
	URL   string // empty, or an http or https address
	Text  string // the passage, if the provider gave it
}

// Picture is an image that a model made: a PNG, JPEG, GIF or WebP, by its content.
type Picture struct {
	MediaType string
	Data      []byte
}

// Usage counts tokens as the provider reported them.
type Usage struct {
	InputTokens  int `json:"inputTokens"`
	OutputTokens int `json:"outputTokens"`
	// CachedInputTokens are among the InputTokens, and ReasoningTokens among the OutputTokens.
	CachedInputTokens int `json:"cachedInputTokens,omitzero"`
	ReasoningTokens   int `json:"reasoningTokens,omitzero"`
}

// Add counts the tokens of one more call.
func (u *Usage) Add(more Usage) {
	u.InputTokens += more.InputTokens
	u.OutputTokens += more.OutputTokens
	u.CachedInputTokens += more.CachedInputTokens
	u.ReasoningTokens += more.ReasoningTokens
}
