package format

import (
	"cmp"
	"errors"
	"path"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
)

func readChatGPT(chat object, assets *Assets) (draft, error) {
	if !chat["mapping"].IsObject() {
		return draft{}, errors.New("its messages are missing: mapping is not an object")
	}
	d := draft{
		Key:      first(chat, "conversation_id", "id").String(),
		Title:    chat["title"].String(),
		Created:  moment(chat["create_time"]),
		Archived: chat["is_archived"].Bool(),
		Pinned:   chat["is_starred"].Bool() || chat["pinned_time"].Type != gjson.Null,
		Head:     chat["current_node"].String(),
	}
	for key, value := range chat["mapping"].ForEach {
		entry := value.Map()
		n := chatGPTNode(entry["message"].Map(), assets)
		n.Key, n.Parent = key.Str, entry["parent"].String()
		n.Model = cmp.Or(n.Model, chat["default_model_slug"].Str)
		d.add(n)
	}
	d.readChatGPTProject(chat)
	assets.addGenerated(&d)
	return d, nil
}

func chatGPTNode(message object, assets *Assets) node {
	content, metadata := message["content"].Map(), message["metadata"].Map()
	m := Message{
		Role:   message["author"].Get("role").Str,
		SentAt: moment(message["create_time"]),
		Model:  metadata["model_slug"].Str,
	}
	kind, recipient := content["content_type"].Str, cmp.Or(message["recipient"].Str, "all")
	if m.readChatGPTReport(metadata["chatgpt_sdk"].Get("widget_state")) {
		return turn(m)
	}
	switch hidden := hiddenKind(message); {
	case kind == "thoughts":
		m.Reasoning = chatGPTThoughts(content["thoughts"])
	case kind == "reasoning_recap": // it says only how long that took
	case strings.HasPrefix(recipient, "canmore."):
		m.Files = canvas(gjson.Parse(cmp.Or(content["text"].Str, content["parts"].Get("0").Str)))
		if m.Files == nil {
			m.leaveOut(canvasEdits)
		}
	case m.Role == "tool" && isDrawing(content["parts"].Get("0.metadata")):
		m.readChatGPTParts(content["parts"], gjson.Result{}, assets)
		m.Content = ""
	case hidden != "":
		if hasContent(content) {
			m.leaveOut(hidden)
		}
	default:
		m.readChatGPTParts(content["parts"], metadata["attachments"], assets)
		if m.Role == assistant {
			m.resolveChatGPTMarkers(metadata)
		}
		switch metadata["finish_details"].Get("type").Str {
		case "interrupted":
			m.Status = "cancelled"
		case "max_tokens":
			m.FinishReason = "length"
		}
		return turn(m)
	}
	return node{m, true}
}

// hiddenKind names what a message is if ChatGPT does not show it as a turn. Otherwise it is empty.
func hiddenKind(message object) string {
	role, kind := message["author"].Get("role").Str, message["content"].Get("content_type").Str
	switch {
	case kind == "user_editable_context":
		return customInstructions
	case kind == "model_editable_context":
		return memories
	case kind == "system_error":
		return errorNotices
	case role == "system":
		return systemPrompts
	case role == "tool", kind == "execution_output", strings.HasPrefix(kind, "tether_"):
		return toolResults
	case cmp.Or(message["recipient"].Str, "all") != "all", kind == "code":
		return toolCalls
	case kind != "text" && kind != "multimodal_text":
		return otherContent(kind)
	case cmp.Or(message["channel"].Str, "final") != "final":
		return remarks
	case message["metadata"].Get("is_visually_hidden_from_conversation").Bool():
		return hiddenMessages
	default:
		return ""
	}
}

// hasContent is false for the empty nodes that every chat has.
func hasContent(content object) bool {
	for key, value := range content {
		if key != "content_type" && slices.ContainsFunc(value.Array(), holdsSomething) {
			return true
		}
	}
	return false
}

// readChatGPTReport makes the message the report of a deep research, if it holds one. Since 2026
// that is no message but part of a widget's state, which may be JSON within a string.
func (m *Message) readChatGPTReport(state gjson.Result) bool {
	report := gjson.Get(state.String(), "report_message")
	text := report.Get("content.parts.0").Str
	if text == "" {
		return false
	}
	m.Role, m.Content = assistant, text
	m.resolveChatGPTMarkers(report.Get("metadata").Map())
	return true
}

// isDrawing tells a picture that was made for the user from one that a tool only looked at.
func isDrawing(metadata gjson.Result) bool {
	return metadata.Get("dalle").IsObject() || metadata.Get("generation").IsObject()
}

func chatGPTThoughts(thoughts gjson.Result) string {
	var all []string
	for _, thought := range thoughts.Array() {
		all = append(all, heading(thought.Get("summary").Str), thought.Get("content").Str)
	}
	return paragraphs(all...)
}

// readChatGPTParts merges the two lists of files, since an uploaded image is in both.
func (m *Message) readChatGPTParts(parts, attachments gjson.Result, assets *Assets) {
	seen := map[string]bool{}
	attach := func(id, name string) {
		if !seen[id] {
			m.Files, seen[id] = append(m.Files, assets.byID(id, name)), true
		}
	}
	for _, attachment := range attachments.Array() {
		attach(attachment.Get("id").Str, attachment.Get("name").Str)
	}
	var all []string
	for _, part := range parts.Array() {
		switch kind := part.Get("content_type").Str; {
		case !part.IsObject():
			all = append(all, part.String())
		case kind == "image_asset_pointer":
			attach(fileID.FindString(strings.TrimPrefix(part.Get("asset_pointer").Str, "file-service:")), "")
		case part.Get("text").Exists(): // also what was said in a voice chat
			all = append(all, part.Get("text").Str)
		case strings.Contains(kind, "audio"), strings.Contains(kind, "video"):
			m.leaveOut(recordings)
		default:
			m.leaveOut(otherContent(kind))
		}
	}
	m.Content = paragraphs(all...)
}

// canvas returns the document that a call of the canvas tool creates or rewrites.
func canvas(call gjson.Result) []File {
	text := call.Get("content").Str
	if update := call.Get("updates.0"); update.Get("pattern").Str == ".*" {
		text = update.Get("replacement").Str
	}
	if isBlank(text) {
		return nil
	}
	return []File{textFile(path.Base(cmp.Or(call.Get("name").Str, "canvas"))+".txt", text)}
}
