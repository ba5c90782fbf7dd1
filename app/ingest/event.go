package ingest

import (
	"encoding/json/jsontext"
	"encoding/json/v2"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/chatkeep/chatkeep/app/chat"
	"github.com/chatkeep/chatkeep/app/records"
)

const (
	maxEventID = 1000
	// maxTimestamp is the end of the year 9999, the last that a date field holds.
	maxTimestamp = 253402300799999

	continuePrompt = "Your response was cut off"
	summaryOpening = "[ARCHIVED CONTEXT"
	summaryClosing = "[END ARCHIVED CONTEXT]"
)

// allowLoneSurrogates lets JSON hold a lone surrogate, which JavaScript leaves when it cuts a string.
var allowLoneSurrogates = jsontext.AllowInvalidUTF8(true)

// event is a line of a transcript or a live signal, in the terms of a message.
type event struct {
	id, role, text string
	at             time.Time
	data           records.Fields
	// noise is part of the runtime's own talk with its model, which nobody said or saw.
	noise bool
	size  int // of its line
}

func newEvent(id, role, text string, ts *float64, transient bool) (event, error) {
	switch {
	case id == "" || len(id) > maxEventID:
		return event{}, fmt.Errorf("an event needs an id of 1 to %d bytes", maxEventID)
	case ts == nil || *ts < 0 || *ts > maxTimestamp:
		return event{}, errors.New("ts must be a time in Unix milliseconds")
	case *ts >= 1e9 && *ts < 1e10: // this century in seconds, or early 1970
		return event{}, fmt.Errorf("ts must be in Unix milliseconds, but %.0f looks like seconds", *ts)
	}
	return event{
		id: id, role: role, text: text, at: time.UnixMilli(int64(*ts)),
		noise: transient || (role == chat.RoleUser && strings.HasPrefix(text, continuePrompt)),
	}, nil
}

var roles = map[string]string{
	"user": chat.RoleUser, "assistant": chat.RoleAssistant, "summary": chat.RoleSummary, "system": chat.RoleSystem,
	"tool_call": chat.RoleTool, "tool_result": chat.RoleTool,
}

func parseLine(text []byte) (event, error) {
	var line struct {
		ID   string   `json:"id"`
		Type string   `json:"type"`
		TS   *float64 `json:"ts"`
		Data struct {
			Text        *string          `json:"text"`
			Transient   any              `json:"transient"`
			Attachments []records.Fields `json:"attachments"`
			Name        string           `json:"name"`
			Params      jsontext.Value   `json:"params"`
			CallID      string           `json:"toolUseId"`
			Result      jsontext.Value   `json:"result"`
		} `json:"data"`
	}
	if err := json.Unmarshal(text, &line, allowLoneSurrogates); err != nil {
		return event{}, explain(err)
	}
	role, data := roles[line.Type], line.Data
	if role == "" {
		return event{}, fmt.Errorf("the type %.40q is not known", line.Type)
	}
	e, err := newEvent(line.ID, role, textOf(data.Text), line.TS, data.Transient == true)
	if err != nil {
		return event{}, err
	}
	if data.Text == nil && role != chat.RoleTool && len(data.Attachments) == 0 && !e.noise {
		return event{}, errors.New("data.text is missing")
	}

	switch line.Type {
	case "user":
		if len(data.Attachments) > 0 {
			e.data = records.Fields{"attachments": data.Attachments}
		}
	case "summary":
		e.text = stripSummaryMarks(e.text)
	case "tool_call":
		e.data = records.Fields{"name": data.Name, "callId": data.CallID}
		if data.Params != nil {
			err = data.Params.Compact(allowLoneSurrogates, jsontext.PreserveRawStrings(false))
			e.data["arguments"] = data.Params
		}
	case "tool_result":
		e.data = records.Fields{"callId": data.CallID}
		e.text = string(data.Result)
		if data.Result.Kind() == '"' {
			err = json.Unmarshal(data.Result, &e.text, allowLoneSurrogates)
		}
	}
	return e, err
}

func textOf(field *string) string {
	if field == nil {
		return ""
	}
	return *field
}

// explain words the decoder's errors without the names of Go's types and packages.
func explain(err error) error {
	if syntax, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		return fmt.Errorf("this is not valid JSON at byte %d: %w", syntax.ByteOffset+1, syntax.Err)
	}
	mismatch, ok := errors.AsType[*json.SemanticError](err)
	switch {
	case !ok:
		return err
	case mismatch.JSONPointer == "":
		return errors.New("a JSON object was expected")
	default:
		return fmt.Errorf("%s has the wrong type", mismatch.JSONPointer)
	}
}

// stripSummaryMarks drops the lines that mark a summary for the model.
func stripSummaryMarks(summary string) string {
	summary = strings.TrimSpace(summary)
	if strings.HasPrefix(summary, summaryOpening) {
		if _, body, framed := strings.Cut(summary, "\n"); framed {
			summary = body
		}
	}
	return strings.TrimSpace(strings.TrimSuffix(summary, summaryClosing))
}

// fill writes the event into its message.
func (e event) fill(message *chat.Message, agentID string, provisional bool) {
	message.SetSentAt(records.Date(e.at))
	message.SetEventID(e.id)
	message.SetRole(e.role)
	message.SetContent(e.text)
	message.SetProvisional(provisional)
	if e.data != nil {
		message.SetData(e.data)
	}
	if e.role == chat.RoleAssistant {
		message.SetAgent(agentID)
		message.SetStatus(chat.Completed)
	}
}

func idsOf(events []event) []string {
	ids := make([]string, len(events))
	for i, e := range events {
		ids[i] = e.id
	}
	return ids
}
