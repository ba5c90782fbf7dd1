package model

import "maps"

// responses is OpenAI's Responses API, used without its storage: every request carries the whole chat.
type responses struct{}

func (responses) name() string            { return responsesAPI }
func (responses) path(e *endpoint) string { return e.base.Path + "/responses" }
func (responses) newReader() reader       { return &responsesReader{} }

func (responses) body(d *draft) object {
	body := object{"model": d.req.Model, "input": responsesInput(d.turns), "stream": true}
	d.set(body, "store", false)
	if d.req.System != "" {
		body["instructions"] = d.req.System
	}
	if d.req.MaxTokens > 0 {
		d.set(body, "max_output_tokens", d.req.MaxTokens)
	}
	if d.req.User != "" {
		d.set(body, "safety_identifier", d.req.User)
	}
	var tools []any
	for _, tool := range d.req.Tools {
		tools = append(tools, object{
			"type": "function", "name": tool.Name, "description": tool.Description,
			"parameters": d.toolSchema(tool),
			"strict":     tool.Strict, // by default, optional arguments would become required ones
		})
	}
	if len(tools) > 0 {
		body["tools"] = tools
		d.set(body, "include", []string{"reasoning.encrypted_content"})
	}
	d.applyOptions(body, responsesOptions(d.req.Options))

	// Without a summary, a model that thinks for long looks stalled.
	if _, isSet := d.req.Options["reasoning"]; !isSet && !d.req.OneOff && d.add("reasoning") {
		setIn(body, "reasoning", "summary", "auto")
	}
	return body
}

// responsesOptions moves the options of Chat Completions to where this API has them, so that an agent works with both.
func responsesOptions(options object) object {
	moved := maps.Clone(options)
	for name, value := range options {
		if value == nil {
			continue
		}
		switch name {
		case "max_tokens", "max_completion_tokens":
			moved["max_output_tokens"] = value
		case "reasoning_effort":
			setIn(moved, "reasoning", "effort", value)
		case "verbosity":
			setIn(moved, "text", "verbosity", value)
		case "response_format":
			format, _ := value.(object)
			flat := object{"type": format["type"]}
			schema, _ := format["json_schema"].(object)
			maps.Copy(flat, schema)
			setIn(moved, "text", "format", flat)
		default:
			continue
		}
		delete(moved, name)
	}
	return moved
}

func responsesInput(turns []Message) []any {
	items := make([]any, 0, len(turns))
	for _, turn := range turns {
		var message, calls, results []any
		if !isBlank(turn.Text) || len(turn.Images) > 0 {
			content := responsesContent(turn.Text, turn.Images)
			message = append(message, object{"type": "message", "role": turn.Role, "content": content})
		}
		for _, call := range turn.ToolCalls {
			output := responsesContent(call.Result.plain(), call.Result.Images)
			calls = append(calls,
				object{"type": "function_call", "call_id": call.ID, "name": call.Name, "arguments": call.Arguments})
			results = append(results, object{"type": "function_call_output", "call_id": call.ID, "output": output})
		}
		var kept layout
		if turn.hasCalls() {
			turn.Verbatim.decode(&kept)
		}
		items = append(append(items, kept.fill(message, calls)...), results...)
	}
	return items
}

func responsesContent(text string, images []Image) any {
	if len(images) == 0 {
		return text
	}
	var parts []object
	if !isBlank(text) {
		parts = append(parts, object{"type": "input_text", "text": text})
	}
	for _, image := range images {
		parts = append(parts, object{"type": "input_image", "image_url": dataURL(image), "detail": "auto"})
	}
	return parts
}
