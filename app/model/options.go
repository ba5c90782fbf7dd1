package model

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/spf13/cast"
)

// Format is the form that a request's options force on the reply.
type Format int

const (
	// FreeText can be carried on from any point.
	FreeText Format = iota
	// Grammar is text that follows a grammar, a pattern or a list of choices.
	// The server applies it from its beginning in every call, so it cannot be carried on.
	Grammar
	// JSON is one JSON value, and cannot be carried on either.
	JSON
)

// Format reads the options of OpenAI, Anthropic, Gemini, Ollama, llama.cpp, vLLM and SGLang.
func (r Request) Format() Format { return formatIn(r.Options) }

func formatIn(options object) Format {
	format := FreeText
	for name, value := range options {
		format = max(format, formatOf(name, value))
	}
	return format
}

func formatOf(name string, value any) Format {
	if value == nil || value == false || value == "" {
		return FreeText
	}
	switch name {
	case "response_format", "output_format", "format", "response_mime_type", "responseMimeType":
		return formatOfType(value)
	case "json", "json_object", "json_schema", "guided_json", "response_schema", "responseSchema",
		"response_json_schema", "responseJsonSchema":
		return JSON
	case "grammar", "regex", "choice", "ebnf", "structural_tag", "guided_grammar", "guided_regex", "guided_choice":
		return Grammar
	case "structured_outputs", "guided_decoding", "output_config", "text", "extra_body", "nvext",
		"generationConfig", "generation_config":
		group, _ := value.(object)
		return formatIn(group)
	default:
		return FreeText
	}
}

// formatOfType takes a type's name, an object with a type, or a bare schema as Ollama does.
func formatOfType(value any) Format {
	kind, isName := value.(string)
	if fields, isObject := value.(object); isObject {
		kind, _ = fields["type"].(string)
	}
	switch {
	case strings.Contains(kind, "json"):
		return JSON
	case isName, kind == "text":
		return FreeText
	case kind == "grammar", kind == "regex", kind == "structural_tag":
		return Grammar
	default:
		return JSON
	}
}

// AsOneOff returns the request for a question outside the agent's chats, such as for a title. Providers
// have countless names for thinking budgets, formats and tools, so it names the options that stay.
func (r Request) AsOneOff() Request {
	r.Options, r.Tools, r.OneOff = oneOffOptions(r.Options), nil, true
	return r
}

func oneOffOptions(options object) object {
	kept := object{}
	for name, value := range options {
		group, isGroup := value.(object)
		switch {
		case value == nil, slices.Contains(placementOptions, name), slices.Contains(samplingOptions, name):
			kept[name] = value
		case turnsThinkingOff(name, value):
			kept[name] = value
		case isGroup && (name == "options" || name == "chat_template_kwargs"):
			if inner := oneOffOptions(group); len(inner) > 0 {
				kept[name] = inner
			}
		}
	}
	return kept
}

// placementOptions say where a request may go and what is kept of it, or how Ollama loads
// the model, which it would load again if they differed.
var placementOptions = []string{
	"provider", "inference_geo", "service_tier", "store", "metadata", "user", "user_id", "safety_identifier",
	"keep_alive", "shift", "num_ctx", "num_batch", "num_gpu", "main_gpu", "num_thread", "use_mmap",
}

var samplingOptions = []string{"temperature", "top_p", "top_k"}

func turnsThinkingOff(name string, value any) bool {
	if group, isGroup := value.(object); isGroup {
		value = cmp.Or(group["type"], group["effort"], group["enabled"])
	}
	isAboutThinking := strings.Contains(name, "think") || strings.HasPrefix(name, "reasoning")
	return isAboutThinking && (value == false || value == "none" || value == "disabled")
}

// maxTokensOptions are the options that stand in for Request.MaxTokens.
var maxTokensOptions = []string{"max_tokens", "max_completion_tokens", "max_output_tokens", "num_predict"}

// MaxTokensIn returns the cap on the reply that an API is sent, or zero if there is none.
func (r Request) MaxTokensIn(api string) int {
	for _, name := range maxTokensOptions {
		if limit := cast.ToInt(r.Options[name]); limit > 0 {
			return limit
		}
	}
	if api == anthropicAPI {
		return cmp.Or(r.MaxTokens, anthropicCaps[0])
	}
	return r.MaxTokens
}

// WithMaxTokens returns the request with another cap on the reply, wherever it had one.
func (r Request) WithMaxTokens(limit int) Request {
	r.Options = maps.Clone(r.Options)
	for _, name := range maxTokensOptions {
		if r.Options[name] != nil {
			r.Options[name] = limit
			if r.MaxTokens == 0 {
				return r // a second field for the same thing may be refused
			}
		}
	}
	r.MaxTokens = limit
	return r
}

// applyOptions lays an agent's options over a request body, except for the fields that make it this call.
func (d dialect) applyOptions(body, options object) {
	for name, value := range options {
		offered, hasTools := body["tools"].([]any)
		more, isList := value.([]any)
		switch {
		case name == "model", name == "messages", name == "input", name == "stream", name == "n":
		case d.noSampling && slices.Contains(samplingOptions, name):
		case name == "tools" && hasTools && isList: // the provider's own, such as its web search
			body[name] = slices.Concat(offered, more)
		case value == nil:
			delete(body, name)
		default:
			body[name] = value
		}
	}
}

// setIn sets a field of the object that body has under a name. It leaves the former object, an agent's, as it is.
func setIn(body object, name, field string, value any) {
	former, _ := body[name].(object)
	group := object{field: value}
	for other, value := range former {
		if other != field {
			group[other] = value
		}
	}
	body[name] = group
}
