package chat

import (
	"slices"
	"strings"

	"github.com/pocketbase/pocketbase/tools/filesystem"
	"github.com/tidwall/gjson"

	"github.com/chatkeep/chatkeep/app/problem"
	"github.com/chatkeep/chatkeep/app/records"
)

// sourceAPI is the source, in a message's data, of one that a program has supplied.
const sourceAPI = "api"

// Supplied is a message of a history that a program sends. It may have any role but summary.
type Supplied struct {
	Role, Content, Reasoning string
	// Name tells apart several speakers with the same role.
	Name  string
	Files []*filesystem.File
	// Calls are an assistant's calls of the program's functions.
	Calls []SuppliedCall
	// CallID names the call that a tool message answers.
	CallID string
	// Field is the message's place in the request, for errors.
	Field string
}

// SuppliedCall is a call of one of the program's own functions.
type SuppliedCall struct{ ID, Name, Arguments string }

// IsSupplied reports whether a program sent the message as part of a history.
func (m *Message) IsSupplied() bool { return gjson.Get(m.Data(), "source").Str == sourceAPI }

// Speaker is the Name of a supplied message.
func (m *Message) Speaker() string {
	if !m.IsSupplied() {
		return ""
	}
	return gjson.Get(m.Data(), "name").Str
}

func (m Supplied) check() error {
	if len(m.Content)+len(m.Reasoning) > maxPromptBytes {
		return problem.Invalid(m.Field, "a message can hold at most %d MB of text", maxPromptBytes>>20)
	}
	for _, file := range m.Files {
		if m.Role != RoleTool {
			break
		}
		if kind, _, err := readUpload(file); err != nil || kind != ImageFile {
			return problem.Invalid(m.Field, "a function's result can hold only text and images")
		}
	}
	return problem.InField(CheckAttachments(m.Files...), m.Field)
}

// fill sets what a new message says.
func (m Supplied) fill(message *Message) {
	message.SetRole(m.Role)
	message.SetContent(m.Content)
	message.SetReasoning(m.Reasoning)
	message.SetClientID(m.CallID)
	if m.Role == RoleAssistant {
		message.SetStatus(Completed)
	}
	data := records.Fields{}
	if len(m.Files) > 0 {
		data = fileNames(m.Files)
	}
	data["source"] = sourceAPI
	if m.Name != "" {
		data["name"] = m.Name
	}
	message.SetData(data)
}

// SuppliedInstructions returns the texts of the supplied system messages on the branch that ends in a node, in order.
func (s *Store) SuppliedInstructions(session, node string) ([]string, error) {
	system, err := records.Strings(s.app,
		`SELECT id FROM messages WHERE session = ? AND role = 'system' AND data ->> 'source' = ?`, session, sourceAPI)
	if err != nil || len(system) == 0 {
		return nil, problem.Wrap(err, "list the chat's system messages")
	}
	branch, err := s.ancestors(session, node, -1)
	if err != nil {
		return nil, err
	}
	slices.Sort(system)
	branch = slices.DeleteFunc(branch, func(id string) bool {
		_, isSystem := slices.BinarySearch(system, id)
		return !isSystem
	})
	messages, err := s.nodes(session, branch)
	var texts []string
	for _, message := range slices.Backward(messages) {
		if strings.TrimSpace(message.Content()) != "" {
			texts = append(texts, message.Content())
		}
	}
	return texts, err
}
