package responses

import (
	"cmp"

	"github.com/tidwall/gjson"

	"github.com/chatkeep/chatkeep/app/chat"
	"github.com/chatkeep/chatkeep/app/openai"
)

// readInput reads a request's input as items. References are left to resolve.
func readInput(body *openai.Fields) (items []*item) {
	if body.IsString("input") {
		return []*item{userMessage(body.String("input"), "input")}
	}
	for _, f := range body.Objects("input") {
		items = append(items, readItem(f))
	}
	return items
}

func userMessage(text, field string) *item {
	return &item{Type: messageItem, Role: chat.RoleUser, Content: []part{inputText(text)}, field: field}
}

// readItem takes every item that an output can have, as clients send them back.
func readItem(f *openai.Fields) *item {
	i := &item{ID: f.String("id"), Type: f.String("type"), field: f.Path("")}
	if i.Type == "" && i.ID != "" && !f.Has("role") {
		i.Type = referenceItem
	}
	i.Type = cmp.Or(i.Type, messageItem)
	f.Accept("status", "chatkeep")

	switch i.Type {
	case messageItem:
		i.readMessage(f)
	case reasoningItem:
		i.readReasoning(f)
	case functionCallItem:
		f.Require("call_id", "name", "arguments")
		f.Accept("parsed_arguments") // the official clients add it
		i.CallID, i.Name, i.Arguments = f.String("call_id"), f.String("name"), new(f.String("arguments"))
	case functionOutputItem:
		f.Require("call_id", "output")
		f.Accept("name")
		i.CallID, i.Content = f.String("call_id"), i.readContent(f, "output")
	case toolCallItem, approvalRequestItem:
		i.readToolCall(f)
	case approvalResponseItem:
		f.Require("approval_request_id", "approve")
		i.ApprovalRequestID, i.Reason = f.String("approval_request_id"), f.String("reason")
		i.Approve = new(f.Bool("approve", false))
	case pictureItem:
		f.Accept("result")
	case compactionItem:
		return readCompaction(f)
	case referenceItem:
		f.Require("id")
	default:
		f.Fail("type", "items of type '%.100s' are not supported", i.Type)
	}
	return i
}

func (i *item) readMessage(f *openai.Fields) {
	f.Require("role", "content")
	i.Role = f.OneOf("role", chat.RoleUser, chat.RoleAssistant, chat.RoleSystem, "developer")
	if i.Role == "developer" {
		i.Role = chat.RoleSystem
	}
	f.OneOf("phase", "commentary", "final_answer")
	i.Content = i.readContent(f, "content")
}

// readContent returns the text of a string or of a list of parts, and keeps their files in the item.
func (i *item) readContent(owner *openai.Fields, name string) (texts []part) {
	if owner.IsString(name) {
		return []part{inputText(owner.String(name))}
	}
	for _, f := range owner.Objects(name) {
		f.Require("type")
		kind := f.String("type")
		isFile := kind == "input_image" || kind == "input_file"
		switch {
		case kind == "input_text", kind == "output_text":
			f.Require("text")
			f.Accept("annotations", "logprobs", "parsed")
			texts = append(texts, inputText(f.String("text")))
		case kind == "refusal":
			texts = append(texts, inputText(f.String("refusal")))
		case isFile && i.Type == messageItem && i.Role != chat.RoleUser:
			f.Fail("type", "only a user's message can have images and files")
		case kind == "input_image":
			i.files = append(i.files, openai.ReadImage(f, "image_url"))
		case kind == "input_file":
			f.Only("detail", "only a file's text is read", `"auto"`, `"low"`)
			i.files = append(i.files, openai.ReadFile(f))
		default:
			f.Fail("type", "content of type '%.100s' is not supported", kind)
		}
	}
	return texts
}

func (i *item) readReasoning(f *openai.Fields) {
	f.Only("encrypted_content", "another server's encrypted reasoning cannot be read", `""`)
	for _, name := range []string{"summary", "content"} {
		for _, p := range f.Objects(name) {
			p.OneOf("type", "summary_text", "reasoning_text")
			i.Summary = append(i.Summary, summaryText(p.String("text")))
		}
	}
}

func (i *item) readToolCall(f *openai.Fields) {
	f.Require("id", "server_label", "name", "arguments")
	i.ServerLabel, i.Name, i.Arguments = new(f.String("server_label")), f.String("name"), new(f.String("arguments"))
	if i.Type == approvalRequestItem {
		return
	}
	i.ApprovalRequestID = f.String("approval_request_id")
	if f.Has("output") {
		i.Output = f.String("output")
	}
	switch {
	case f.IsString("error"):
		i.Error = &toolError{Content: f.String("error")}
	case f.Has("error"):
		failure := gjson.ParseBytes(f.RawObject("error"))
		i.Error = &toolError{Content: cmp.Or(failure.Get("content").String(), failure.Get("message").Str, failure.Raw)}
	}
}
