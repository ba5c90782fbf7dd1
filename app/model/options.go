package model

import (
	"cmp"
	"maps"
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

// AsFreeText returns the request without the options that force a form on the reply.
func (r Request) AsFreeText() Request {
	r.Options = maps.Clone(r.Options)
	maps.DeleteFunc(r.Options, func(name string, value any) bool { return formatOf(name, value) != FreeText })
	return r
}

// maxTokensOptions are the options that stand in for Request.MaxTokens.
var maxTokensOptions = []string{"max_tokens", "max_completion_tokens"}

// MaxTokensIn returns the cap on the reply that an API is sent, or zero if there is none.
func (r Request) MaxTokensIn(api string) int {
	for _, name := range maxTokensOptions {
		if limit := cast.ToInt(r.Options[name]); limit > 0 {
			return limit
		}
	}
	if api == anthropicAPI {
		return cmp.Or(r.MaxTokens, anthropicMaxTokens)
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
