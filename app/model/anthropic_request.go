package model

import (
	"cmp"
	"encoding/json/jsontext"
	"fmt"
)

const anthropicVersion = "2026-10-21"

// anthropicCaps are for a request without a cap, on which the API insists. Thinking counts
// towards the first, and the others are for older models, which refuse so much.
var anthropicCaps = []int{32000, 8192, 4096}

// anthropic is Anthropic's Messages API.
type anthropic struct{}

func (anthropic) name() string            { return anthropicAPI }
func (anthropic) path(e *endpoint) string { return e.serverRoot() + "/v1/messages" }
func (anthropic) newReader() reader       { return &anthropicReader{} }

func (anthropic) body(d *draft) object {
	body := object{"model": d.req.Model, "messages": anthropicMessages(d.turns), "stream": true}
	body["max_tokens"] = anthropicCap(d)
	if d.req.System != "" {
		body["system"] = d.req.System
	}
	if d.req.User != "" {
		d.set(body, "metadata", object{"user_id": d.req.User})
	}
	if !d.req.OneOff {
		// At the top, this marks the end of the request, so that the next turn reads all of it from the cache.
		d.set(body, "cache_control", object{"type": "ephemeral"})
	}
	choice, _ := d.req.Options["tool_choice"].(object)
	forcesTool := choice["type"] == "any" || choice["type"] == "tool"
	if !d.req.OneOff && !d.prefill && !forcesTool { // thinking goes with neither
		// Current models think anyway. Unless they show it, their silence looks like a stall.
		d.set(body, "thinking", object{"type": "adaptive", "display": "summarized"})
	}
	var tools []any
	for _, tool := range d.req.Tools {
		offered := object{"name": tool.Name, "description": tool.Description, "input_schema": d.toolSchema(tool)}
		if tool.Strict {
			offered["strict"] = true
		}
		tools = append(tools, offered)
	}
	if len(tools) > 0 {
		body["tools"] = tools
	}
	d.applyOptions(body, d.req.Options)
	return body
}

func anthropicCap(d *draft) int {
	if d.req.MaxTokens > 0 || d.req.Options["max_tokens"] != nil {
		return d.req.MaxTokens
	}
	last := len(anthropicCaps) - 1
	for _, limit := range anthropicCaps[:last] {
		if d.add(fmt.Sprint("max_tokens=", limit)) {
			return limit
		}
	}
	return anthropicCaps[last]
}

func anthropicMessages(turns []Message) []object {
	messages := make([]object, 0, len(turns))
	for _, turn := range turns {
		if !turn.hasCalls() {
			messages = append(messages, object{"role": turn.Role, "content": anthropicContent(turn.Text, turn.Images)})
			continue
		}
		var calls, results []any
		for _, call := range turn.ToolCalls {
			input := jsontext.Value(call.Arguments)
			calls = append(calls, object{"type": "tool_use", "id": call.ID, "name": call.Name, "input": input})
			results = append(results, anthropicResult(call))
		}
		var kept layout
		turn.Verbatim.decode(&kept)
		messages = append(messages,
			object{"role": Assistant, "content": kept.fill(anthropicText(turn.Text), calls)},
			object{"role": User, "content": results})
	}
	return messages
}

func anthropicResult(call ToolCall) object {
	result := object{"type": "tool_result", "tool_use_id": call.ID}
	text := call.Result.plain()
	if call.Result.IsError {
		result["is_error"], text = true, cmp.Or(call.Result.Text, text)
	}
	result["content"] = anthropicContent(text, call.Result.Images)
	return result
}

func anthropicContent(text string, images []Image) any {
	if len(images) == 0 {
		return text
	}
	var blocks []any
	for _, image := range images {
		source := object{"type": "base64", "media_type": image.MediaType, "data": inlineImage{image: image}}
		blocks = append(blocks, object{"type": "image", "source": source})
	}
	return append(blocks, anthropicText(text)...)
}

// anthropicText is a block of text, or none, since a blank one is refused.
func anthropicText(text string) []any {
	if isBlank(text) {
		return nil
	}
	return []any{object{"type": "text", "text": text}}
}
