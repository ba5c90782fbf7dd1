package model

import (
	"encoding/json/jsontext"
	"maps"
	"slices"
)

// ollama is Ollama's own API. Its /v1 drops what does not fit the context without a word,
// and overrides a model's own temperature.
type ollama struct{}

func (ollama) name() string            { return ollamaAPI }
func (ollama) path(e *endpoint) string { return e.serverRoot() + "/api/chat" }
func (ollama) newReader() reader       { return &ollamaReader{} }

func (ollama) body(d *draft) object {
	// "shift" is left alone: a change of it loads the model again.
	body := object{"model": d.req.Model, "messages": ollamaMessages(d), "stream": true, "truncate": false}
	if len(d.req.Tools) > 0 {
		body["tools"] = functionTools(d)
	}
	settings := ollamaSettings(d.req.Options)
	if settings["num_predict"] == nil && d.req.MaxTokens > 0 {
		settings["num_predict"] = d.req.MaxTokens
	}
	body["options"] = settings
	d.applyOptions(body, ollamaFields(d.req.Options))
	return body
}

// An agent's options may be written for either of Ollama's APIs. These are the ones that are no setting of the model.
var (
	ollamaOwnFields   = []string{"format", "think", "keep_alive", "tools", "truncate", "shift"}
	ollamaOtherFields = []string{
		"options", "response_format", "reasoning_effort", "reasoning", "stream_options", "user",
	}
)

// ollamaFields are the options that belong in the body itself.
func ollamaFields(options object) object {
	fields := object{}
	reasoning, _ := options["reasoning"].(object)
	for _, effort := range []any{options["reasoning_effort"], reasoning["effort"]} {
		switch effort {
		case nil:
		case "none":
			fields["think"] = false
		case "minimal":
			fields["think"] = "low"
		default:
			fields["think"] = effort
		}
	}
	if formatOf("response_format", options["response_format"]) == JSON {
		format, _ := options["response_format"].(object)
		fields["format"] = "json"
		if named, _ := format["json_schema"].(object); named["schema"] != nil {
			fields["format"] = named["schema"]
		}
	}
	for _, name := range ollamaOwnFields {
		if value, isSet := options[name]; isSet {
			fields[name] = value
		}
	}
	return fields
}

// ollamaSettings are the options that belong in the body's "options", such as temperature and num_ctx.
func ollamaSettings(options object) object {
	settings := object{}
	for name, value := range options {
		word, isWord := value.(string)
		switch {
		case value == nil, slices.Contains(ollamaOwnFields, name), slices.Contains(ollamaOtherFields, name):
		case slices.Contains(maxTokensOptions, name):
			settings["num_predict"] = value
		case name == "stop" && isWord:
			settings[name] = []string{word}
		default:
			settings[name] = value
		}
	}
	own, _ := options["options"].(object)
	maps.Copy(settings, own)
	return settings
}

func ollamaMessages(d *draft) []object {
	messages := make([]object, 0, len(d.turns)+1)
	if d.req.System != "" {
		messages = append(messages, object{"role": "system", "content": d.req.System})
	}
	for _, turn := range d.turns {
		messages = append(messages, ollamaMessage(turn))
		for _, call := range turn.ToolCalls {
			result := object{"role": "tool", "tool_call_id": call.ID, "tool_name": call.Name}
			result["content"] = call.Result.plain()
			messages = append(messages, result)
		}
		if images := turn.resultImages(); len(images) > 0 { // few templates show the images of a tool's message
			messages = append(messages, ollamaMessage(Message{Role: User, Text: imagesHeading, Images: images}))
		}
	}
	return messages
}

func ollamaMessage(m Message) object {
	message := object{"role": m.Role, "content": m.Text}
	var images, calls []any
	for _, image := range m.Images {
		images = append(images, inlineImage{image: image})
	}
	if len(images) > 0 {
		message["images"] = images
	}
	for i, call := range m.ToolCalls {
		function := object{"index": i, "name": call.Name, "arguments": jsontext.Value(call.Arguments)}
		calls = append(calls, object{"id": call.ID, "function": function})
	}
	if len(calls) > 0 {
		var thinking string
		m.Verbatim.decode(&thinking)
		message["tool_calls"], message["thinking"] = calls, thinking
	}
	return message
}
