package model

import (
	"maps"
	"strings"
)

// foreignSignature is what Gemini takes in place of a thought signature on a call that it did not make.
var foreignSignature = object{"google": object{"thought_signature": "skip_thought_signature_validator"}}

// chatCompletions is OpenAI's Chat Completions API, which nearly every server speaks.
type chatCompletions struct{}

func (chatCompletions) name() string            { return "openai" }
func (chatCompletions) path(e *endpoint) string { return e.base.Path + "/chat/completions" }
func (chatCompletions) newReader() reader       { return &chatReader{} }

func (chatCompletions) body(d *draft) object {
	messages := chatMessages(d)
	body := object{"model": d.req.Model, "messages": messages, "stream": true}
	if !d.noUsageAsk {
		d.set(body, "stream_options", object{"include_usage": true})
	}
	if d.req.MaxTokens > 0 {
		setChatLimit(d, body)
	}
	if d.req.User != "" && d.userField != "" {
		d.set(body, d.userField, d.req.User)
	}
	if len(d.req.Tools) > 0 {
		body["tools"] = functionTools(d)
	}
	if d.prefill && d.prefillFlags && d.add("continue_final_message") {
		body["continue_final_message"], body["add_generation_prompt"] = true, false
	}
	if d.prefill && d.prefillMarked {
		d.set(messages[len(messages)-1], "prefix", true)
	}
	if d.prefill && d.prefillBeta {
		d.target = strings.TrimSuffix(d.serverRoot(), "/beta") + "/beta/chat/completions"
	}
	d.applyOptions(body, d.req.Options)
	return body
}

// setChatLimit gives the cap on the reply the first of its two names that has not been refused.
func setChatLimit(d *draft, body object) {
	usual, other := "max_tokens", "max_completion_tokens"
	if d.newLimit {
		usual, other = other, usual
	}
	if d.add(usual) {
		body[usual] = d.req.MaxTokens
	} else {
		d.set(body, other, d.req.MaxTokens)
	}
}

// functionTools has the form that Ollama takes too.
func functionTools(d *draft) (tools []any) {
	for _, tool := range d.req.Tools {
		function := object{"name": tool.Name, "description": tool.Description, "parameters": d.toolSchema(tool)}
		if tool.Strict && !d.plainSchemas {
			function["strict"] = true
		}
		tools = append(tools, object{"type": "function", "function": function})
	}
	return tools
}

func chatMessages(d *draft) []object {
	messages := make([]object, 0, len(d.turns)+1)
	add := func(message object) {
		followsResult := len(messages) > 0 && messages[len(messages)-1]["role"] == "tool"
		if d.alternate && followsResult && message["role"] == User {
			messages = append(messages, object{"role": Assistant, "content": "[no reply]"})
		}
		messages = append(messages, message)
	}
	if d.req.System != "" {
		add(object{"role": "system", "content": d.req.System})
	}
	for _, turn := range d.turns {
		add(chatMessage(d, turn))
		for _, call := range turn.ToolCalls {
			add(object{"role": "tool", "tool_call_id": call.ID, "content": call.Result.plain()})
		}
		if images := turn.resultImages(); len(images) > 0 { // a tool's message holds only text
			add(chatMessage(d, Message{Role: User, Text: imagesHeading, Images: images}))
		}
	}
	return messages
}

func chatMessage(d *draft, m Message) object {
	message := object{"role": m.Role, "content": chatContent(m)}
	if m.Role == Assistant && d.wantsReasoning && len(d.req.Tools) > 0 {
		message["reasoning_content"] = ""
	}
	if !m.hasCalls() {
		return message
	}

	var kept chatVerbatim
	m.Verbatim.decode(&kept)
	maps.DeleteFunc(kept.Message, func(field string, _ any) bool { return !d.add(field) })
	maps.Copy(message, kept.Message)
	var calls []object
	for i, call := range m.ToolCalls {
		function := object{"name": call.Name, "arguments": call.Arguments}
		written := object{"id": call.ID, "type": "function", "function": function}
		if extra := kept.Calls[i]; extra != nil {
			written["extra_content"] = extra
		} else if d.signsCalls && i == 0 {
			written["extra_content"] = foreignSignature
		}
		calls = append(calls, written)
	}
	message["tool_calls"] = calls
	return message
}

// chatContent is a plain string where it can be, since text-only servers refuse parts.
func chatContent(m Message) any {
	if len(m.Images) == 0 {
		return m.Text
	}
	var parts []object
	if !isBlank(m.Text) {
		parts = append(parts, object{"type": "text", "text": m.Text})
	}
	for _, image := range m.Images {
		parts = append(parts, object{"type": "image_url", "image_url": object{"url": dataURL(image)}})
	}
	return parts
}
