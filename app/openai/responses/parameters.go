package responses

import (
	"cmp"
	"encoding/json/jsontext"
	"slices"

	"github.com/chatkeep/chatkeep/app/chat"
	"github.com/chatkeep/chatkeep/app/openai"
)

// parameters are the fields that a response repeats from its request, and that all of a task's responses share.
// The format wants a number for each sampling option, so one that was left to the agent shows OpenAI's default.
type parameters struct {
	Model             string        `json:"model"`
	Instructions      *string       `json:"instructions"`
	Tools             []any         `json:"tools"`
	ToolChoice        any           `json:"tool_choice"`
	ParallelToolCalls bool          `json:"parallel_tool_calls"`
	MaxToolCalls      *int          `json:"max_tool_calls"`
	MaxOutputTokens   *int          `json:"max_output_tokens"`
	Temperature       float64       `json:"temperature"`
	TopP              float64       `json:"top_p"`
	PresencePenalty   float64       `json:"presence_penalty"`
	FrequencyPenalty  float64       `json:"frequency_penalty"`
	TopLogprobs       int           `json:"top_logprobs"`
	Text              textOptions   `json:"text"`
	Reasoning         effortOptions `json:"reasoning"`
	Truncation        string        `json:"truncation"`
	Store             bool          `json:"store"`
	User              string        `json:"user,omitzero"`
	SafetyIdentifier  *string       `json:"safety_identifier"`
	PromptCacheKey    *string       `json:"prompt_cache_key"`
}

type textOptions struct {
	Format    any    `json:"format"`
	Verbosity string `json:"verbosity,omitzero"`
}

type effortOptions struct {
	Effort  *string `json:"effort"`
	Summary *string `json:"summary"`
}

// named is a function or a format by its type and, if it has one, its name.
type named struct {
	Type string `json:"type"`
	Name string `json:"name,omitzero"`
}

type schemaFormat struct {
	named
	Description *string        `json:"description"`
	Schema      jsontext.Value `json:"schema"`
	Strict      bool           `json:"strict"`
}

type function struct {
	named
	Description *string        `json:"description"`
	Parameters  jsontext.Value `json:"parameters"`
	Strict      bool           `json:"strict"`
}

type toolServer struct {
	Type            string `json:"type"`
	Label           string `json:"server_label"`
	RequireApproval string `json:"require_approval,omitzero"`
}

type allowedTools struct {
	Type  string  `json:"type"`
	Mode  string  `json:"mode"`
	Tools []named `json:"tools"`
}

func newParameters(settings *chat.Settings, r request) parameters {
	choices := settings.Choices
	p := parameters{
		Model: r.Model, Instructions: openai.OrNull(settings.Instructions),
		Tools: toolsOf(settings, r), ToolChoice: toolChoiceOf(settings), ParallelToolCalls: !choices.OneCall,
		MaxOutputTokens: openai.OrNull(choices.MaxTokens), MaxToolCalls: openai.OrNull(settings.MaxToolCalls),
		Temperature: *cmp.Or(choices.Temperature, new(1.0)), TopP: *cmp.Or(choices.TopP, new(1.0)),
		PresencePenalty:  *cmp.Or(choices.PresencePenalty, new(0.0)),
		FrequencyPenalty: *cmp.Or(choices.FrequencyPenalty, new(0.0)),
		Text:             textOptions{named{Type: "text"}, choices.Verbosity},
		Reasoning:        effortOptions{openai.OrNull(choices.Effort), openai.OrNull(r.Summary)},
		Truncation:       "disabled", Store: r.Store,
		User: r.User, SafetyIdentifier: openai.OrNull(r.SafetyIdentifier), PromptCacheKey: openai.OrNull(r.PromptCacheKey),
	}
	if settings.Truncate {
		p.Truncation = "auto"
	}
	if f := choices.Format; f != nil {
		p.Text.Format = named{Type: f.Type}
		if f.Type == "json_schema" {
			p.Text.Format = schemaFormat{named{f.Type, f.Name}, openai.OrNull(f.Description), f.Schema, f.Strict}
		}
	}
	return p
}

func toolsOf(settings *chat.Settings, r request) (tools []any) {
	for _, f := range settings.Functions {
		tools = append(tools, function{named{"function", f.Name}, openai.OrNull(f.Description), f.Schema, f.Strict})
	}
	for _, label := range r.ToolServers {
		server := toolServer{Type: "mcp", Label: label}
		if slices.Contains(settings.AlwaysAsk, label) {
			server.RequireApproval = "always"
		}
		tools = append(tools, server)
	}
	return tools
}

func toolChoiceOf(settings *chat.Settings) any {
	mode := cmp.Or(settings.Choices.ToolChoice, "auto")
	if settings.Choices.ForcedTool != "" {
		return named{"function", settings.Choices.ForcedTool}
	}
	if !settings.OnlyFunctions {
		return mode
	}
	allowed := allowedTools{Type: "allowed_tools", Mode: mode}
	for _, f := range settings.Functions {
		allowed.Tools = append(allowed.Tools, named{"function", f.Name})
	}
	return allowed
}
