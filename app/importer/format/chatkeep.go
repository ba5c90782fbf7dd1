package format

import (
	"cmp"
	"encoding/json/v2"
	"errors"
	"fmt"
	"slices"

	"github.com/tidwall/gjson"

	"github.com/chatkeep/chatkeep/app/export"
)

var endings = []string{"", "completed", "failed", "cancelled", "interrupted"}

func isChatkeep(entry object) bool { return entry["format"].Str == export.FormatName }

// readChatkeep hides nothing: a reply that failed before its first word is part of the chat.
func readChatkeep(chat object, assets *Assets) (draft, error) {
	if version := chat["version"].Int(); version > export.Version {
		return draft{}, fmt.Errorf("it was exported by a newer Chatkeep (format version %d); upgrade this one", version)
	}
	session, err := decode[export.Session](chat["session"], "session")
	if err != nil {
		return draft{}, err
	}
	if !chat["messages"].IsArray() {
		return draft{}, errors.New("its messages are missing: messages is not a list")
	}
	d := draft{
		Key: session.ID, Title: session.Title, Created: session.Created, Head: session.Head,
		Archived: session.Archived, Pinned: session.Pinned, Native: session,
		Folder: Folder{cmp.Or(session.Folder.ID, session.Folder.Name), session.Folder.Name},
	}
	for i, value := range chat["messages"].ForEach {
		native, err := decode[export.Message](value, "messages/"+i.String())
		if err != nil {
			return draft{}, err
		}
		m := Message{
			Key: native.ID, Parent: native.Parent, Role: native.Role, SentAt: native.SentAt,
			Content: native.Content, Reasoning: native.Reasoning, Model: native.Model,
			Status: native.Status, Error: native.Error, FinishReason: native.FinishReason, Native: native,
		}
		if !slices.Contains(endings, m.Status) { // it was still being written
			m.Status = "interrupted"
		}
		m.Files = assets.listed(native.Files)
		if m.Role == assistant {
			m.Sources = native.Sources
			for _, call := range native.ToolCalls {
				m.Calls = append(m.Calls, Call{call, assets.listed(call.Files)})
			}
		}
		d.add(node{m, !slices.Contains(roles, m.Role)})
	}
	return d, nil
}

func decode[T any](value gjson.Result, name string) (*T, error) {
	into := new(T)
	err := json.UnmarshalDecode(decoder(value.Raw), into)
	if fault, ok := errors.AsType[*json.SemanticError](err); ok {
		return nil, fmt.Errorf("the value of %s%s is not of the kind that Chatkeep writes", name, fault.JSONPointer)
	}
	if err != nil {
		return nil, fmt.Errorf("%s is missing", name)
	}
	return into, nil
}
