package aisdk

import (
	"cmp"
	"encoding/base64"
	"encoding/json/jsontext"
	"strings"

	"github.com/pocketbase/pocketbase/tools/filesystem"

	"github.com/chatkeep/chatkeep/app/chat"
	"github.com/chatkeep/chatkeep/app/problem"
)

const maxIDLength = 200

// What made the SDK send a Request.
const (
	triggerSubmit     = "submit-message"
	triggerRegenerate = "regenerate-message"
)

// Request is what useChat posts. Only its last message counts: the history is the
// server's, so no client can put words into a reply.
type Request struct {
	ID       string    `json:"id"`
	Messages []Message `json:"messages"`
	// Message stands in for Messages when a client sends the last one alone.
	Message   *Message `json:"message"`
	Trigger   string   `json:"trigger"`
	MessageID string   `json:"messageId"`
	// Agent is an id or a slug.
	Agent string `json:"agent"`
	// Remember makes the request's approvals hold for the rest of the chat.
	Remember bool `json:"remember"`
}

// Message is the SDK's UIMessage.
type Message struct {
	ID       string `json:"id"`
	Role     string `json:"role"`
	Parts    []Part `json:"parts,omitzero"`
	Metadata any    `json:"metadata,omitzero"`
}

// Part is a piece of a Message: text, reasoning, a file, a source or a tool call.
type Part struct {
	Type string `json:"type"`
	Text string `json:"text,omitempty"`
	Resource

	ToolCallID       string         `json:"toolCallId,omitempty"`
	ToolName         string         `json:"toolName,omitempty"`
	State            string         `json:"state,omitempty"`
	Input            jsontext.Value `json:"input,omitzero"`
	Output           any            `json:"output,omitzero"`
	ErrorText        string         `json:"errorText,omitempty"`
	ProviderExecuted bool           `json:"providerExecuted,omitzero"`
	Approval         *Approval      `json:"approval,omitzero"`
}

func (r Request) last() *Message {
	if r.Message == nil && len(r.Messages) > 0 {
		return &r.Messages[len(r.Messages)-1]
	}
	return r.Message
}

func (r Request) prompt() (chat.Prompt, error) {
	last := r.last()
	switch {
	case r.ID == "" || len(r.ID) > maxIDLength:
		return chat.Prompt{}, problem.Invalid("id", "the chat's id must have 1 to %d characters", maxIDLength)
	case r.Trigger != "" && r.Trigger != triggerSubmit && r.Trigger != triggerRegenerate:
		return chat.Prompt{}, problem.Invalid("trigger", "the trigger must be submit-message or regenerate-message")
	case last == nil || last.Role != chat.RoleUser:
		return chat.Prompt{}, problem.Invalid("messages", "the last message must be the user's, or answer an approval")
	case len(last.ID) > maxIDLength:
		return chat.Prompt{}, problem.Invalid("messages", "a message's id can have at most %d characters", maxIDLength)
	}

	prompt := chat.Prompt{ClientID: last.ID}
	var texts []string
	for _, part := range last.Parts {
		switch part.Type {
		case "text":
			texts = append(texts, part.Text)
		case "file":
			file, err := part.file()
			if err != nil {
				return chat.Prompt{}, err
			}
			prompt.Files = append(prompt.Files, file)
		}
	}
	prompt.Content = strings.Join(texts, "\n\n")
	return prompt, nil
}

// file decodes a data URL. The server fetches no address that a client names.
func (p Part) file() (*filesystem.File, error) {
	name := cmp.Or(p.Filename, "attachment")
	header, encoded, _ := strings.Cut(p.URL, ",")
	data, err := base64.StdEncoding.DecodeString(encoded)
	if err != nil || len(data) == 0 || !strings.HasPrefix(header, "data:") || !strings.HasSuffix(header, ";base64") {
		return nil, problem.Invalid("messages", "the file %q must come as a base64 data URL, and not be empty", name)
	}
	return filesystem.NewFileFromBytes(data, name)
}
