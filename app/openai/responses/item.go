package responses

import (
	"cmp"
	"slices"
	"strings"

	"github.com/pocketbase/pocketbase/tools/filesystem"

	"github.com/chatkeep/chatkeep/app/chat"
)

// Types of item.
const (
	messageItem          = "message"
	reasoningItem        = "reasoning"
	functionCallItem     = "function_call"
	functionOutputItem   = "function_call_output"
	toolCallItem         = "mcp_call"
	approvalRequestItem  = "mcp_approval_request"
	approvalResponseItem = "mcp_approval_response"
	pictureItem          = "image_generation_call"
	compactionItem       = "compaction"
	referenceItem        = "item_reference"
)

// Statuses of items and responses.
const (
	queued     = "queued"
	inProgress = "in_progress"
	completed  = "completed"
	incomplete = "incomplete"
	failed     = "failed"
	cancelled  = "cancelled"
)

var idPrefixes = map[string]string{
	messageItem: "msg", reasoningItem: "rs", functionCallItem: "fc", functionOutputItem: "fco",
	toolCallItem: "mcp", approvalRequestItem: "mcpr", approvalResponseItem: "mcpa", pictureItem: "ig",
	compactionItem: "cmp",
}

// item is an entry of an input or an output. Which fields it has depends on its type.
type item struct {
	ID      string `json:"id"`
	Type    string `json:"type"`
	Status  string `json:"status,omitzero"`
	Role    string `json:"role,omitzero"`
	Content []part `json:"content,omitzero"`
	Summary []part `json:"summary,omitzero"`

	CallID      string  `json:"call_id,omitzero"`
	ServerLabel *string `json:"server_label,omitzero"`
	Name        string  `json:"name,omitzero"`
	Arguments   *string `json:"arguments,omitzero"`
	// Output is a string, or parts if a function has returned images.
	Output any        `json:"output,omitzero"`
	Error  *toolError `json:"error,omitzero"`
	// Result is a picture in base64.
	Result *string `json:"result,omitzero"`
	// Summarized is a compaction's conversation. It is encoded, and not encrypted.
	Summarized string `json:"encrypted_content,omitzero"`

	ApprovalRequestID string `json:"approval_request_id,omitzero"`
	Approve           *bool  `json:"approve,omitzero"`
	Reason            string `json:"reason,omitzero"`

	Extras callExtras `json:"chatkeep,omitzero"`

	// field is an input item's place in the request, and files are those that it brings.
	field string
	files []*filesystem.File
}

// part is a piece of an item's content.
type part struct {
	Type        string       `json:"type"`
	Text        *string      `json:"text,omitzero"`
	Refusal     *string      `json:"refusal,omitzero"`
	Annotations []annotation `json:"annotations,omitzero"`
	Logprobs    []struct{}   `json:"logprobs,omitzero"`
	// ImageURL is a pointer to nil for an image whose data was not asked for.
	ImageURL **string `json:"image_url,omitzero"`
	Detail   string   `json:"detail,omitzero"`
	Filename string   `json:"filename,omitzero"`
}

type toolError struct {
	Type    string `json:"type"`
	Content string `json:"content"`
}

// callExtras are what OpenAI's items have no field for.
type callExtras struct {
	// Call is the id of the record in tool_calls.
	Call    string   `json:"call"`
	Status  string   `json:"status,omitzero"`
	Warning string   `json:"warning,omitzero"`
	Files   []string `json:"files,omitempty"`
}

// itemID names an item by its holder, which is a response or a message, and its place there.
func itemID(kind, holder, place string) string { return idPrefixes[kind] + "_" + holder + "_" + place }

// parseItemID returns empty strings for an id that itemID did not make.
func parseItemID(id string) (holder, place string) {
	if parts := strings.SplitN(id, "_", 4); len(parts) == 3 {
		return parts[1], parts[2]
	}
	return "", ""
}

func inputText(text string) part   { return part{Type: "input_text", Text: &text} }
func summaryText(text string) part { return part{Type: "summary_text", Text: &text} }
func refusalText(text string) part { return part{Type: "refusal", Refusal: &text} }

func outputText(text string, annotations ...annotation) part {
	annotations = append([]annotation{}, annotations...)
	return part{Type: "output_text", Text: &text, Annotations: annotations, Logprobs: []struct{}{}}
}

func joinText(parts []part, separator string) string {
	var texts []string
	for _, p := range parts {
		if text := cmp.Or(p.Text, p.Refusal); text != nil {
			texts = append(texts, *text)
		}
	}
	return strings.Join(texts, separator)
}

// isFromModel reports whether the item is part of a reply, as a decision on one of its calls is too.
func (i *item) isFromModel() bool {
	return i.Type != functionOutputItem && (i.Type != messageItem || i.Role == chat.RoleAssistant)
}

// outcome is the result or the error of a call.
func (i *item) outcome() string {
	if i.Error != nil {
		return i.Error.Content
	}
	result, _ := i.Output.(string)
	return result
}

// size counts the bytes of the item's texts and images.
func (i *item) size() int {
	texts := []*string{i.Arguments, i.Result, new(i.outcome())}
	returned, _ := i.Output.([]part)
	for _, p := range slices.Concat(i.Content, i.Summary, returned) {
		texts = append(texts, p.Text, p.Refusal)
		if p.ImageURL != nil {
			texts = append(texts, *p.ImageURL)
		}
	}
	size := 0
	for _, text := range texts {
		if text != nil {
			size += len(*text)
		}
	}
	return size
}

// callItem describes a call without its outcome. kind is one of the three types that stand for a call.
func callItem(kind, holder string, call *chat.ToolCall) *item {
	i := &item{
		ID: itemID(kind, holder, call.Id), Type: kind, Status: completed,
		Name: call.Name(), Arguments: new(call.WrittenArguments()),
	}
	if kind == functionCallItem {
		i.CallID = call.CallerID()
		return i
	}
	i.ServerLabel, i.Extras.Call = new(call.Server()), call.Id
	return i
}

// setOutcome completes the item of one of the agent's own calls, which has ended.
func (i *item) setOutcome(call *chat.ToolCall) {
	i.Extras.Status, i.Extras.Files = call.Status(), call.Files()
	if call.Status() == chat.CallDone {
		i.Status, i.Output = completed, call.Result()
		return
	}
	i.Status = failed
	i.Error = &toolError{"mcp_tool_execution_error", cmp.Or(call.Failure(), call.Result(), "The call was denied.")}
}
