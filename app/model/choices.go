package model

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
)

// Values of Choices.ToolChoice.
const (
	ToolsAuto     = "auto"
	ToolsNone     = "none"
	ToolsRequired = "required"
)

// Types of OutputFormat.
const (
	FormatJSON   = "json_object"
	FormatSchema = "json_schema"
)

// Choices are what one caller asks of a model. They override the agent's options, and are
// translated for each API. One that an API lacks is refused, and never left out.
type Choices struct {
	Temperature      *float64       `json:"temperature,omitempty"`
	TopP             *float64       `json:"topP,omitempty"`
	FrequencyPenalty *float64       `json:"frequencyPenalty,omitempty"`
	PresencePenalty  *float64       `json:"presencePenalty,omitempty"`
	Seed             *int64         `json:"seed,omitempty"`
	Stop             []string       `json:"stop,omitempty"`
	LogitBias        map[string]int `json:"logitBias,omitempty"`
	MaxTokens        int            `json:"maxTokens,omitempty"`
	// Effort is how much the model is to reason, and Verbosity how much it is to write, in OpenAI's words.
	Effort    string        `json:"effort,omitempty"`
	Verbosity string        `json:"verbosity,omitempty"`
	Format    *OutputFormat `json:"format,omitempty"`

	ToolChoice string `json:"toolChoice,omitempty"`
	// ForcedTool narrows ToolsRequired to the tool with this name.
	ForcedTool string `json:"forcedTool,omitempty"`
	// OneCall asks for at most one tool call in an answer.
	OneCall bool `json:"oneCall,omitempty"`
}

// OutputFormat asks for a reply in JSON.
type OutputFormat struct {
	Type        string          `json:"type"`
	Name        string          `json:"name,omitempty"`
	Description string          `json:"description,omitempty"`
	Schema      json.RawMessage `json:"schema,omitempty"`
	Strict      bool            `json:"strict,omitempty"`
}

// lackedOptions are the options of Chat Completions that each other API has nothing for.
var lackedOptions = map[string][]string{
	responsesAPI: {"stop", "seed", "frequency_penalty", "presence_penalty", "logit_bias"},
	anthropicAPI: {"seed", "frequency_penalty", "presence_penalty", "logit_bias", "verbosity"},
	ollamaAPI:    {"logit_bias", "verbosity", "tool_choice"},
}

// neutralOptions ask for nothing, and so need no support. Many clients always send them.
var neutralOptions = object{
	"temperature": 1.0, "top_p": 1.0, "frequency_penalty": 0.0, "presence_penalty": 0.0,
	"verbosity": "medium", "tool_choice": ToolsNone, // which is honoured by offering no tools
}

// CheckChoices returns an *Error for a choice that a model's API is known to lack. Some
// show only in the call, once it is clear which API the server speaks.
func CheckChoices(m Model, c Choices) error {
	r, isRemote := m.(*remote)
	if !isRemote {
		return nil
	}
	_, err := r.supportedOptions(r.configuredAPI(), c)
	return err
}

// supportedOptions returns the choices as options of Chat Completions, if an API can honour them all.
func (d dialect) supportedOptions(api api, c Choices) (object, error) {
	options := c.options()
	for _, name := range slices.Sorted(maps.Keys(options)) {
		isLacked := slices.Contains(lackedOptions[api.name()], name) ||
			d.noSampling && slices.Contains(samplingOptions, name)
		if !isLacked {
			continue
		}
		if neutral, exists := neutralOptions[name]; !exists || options[name] != neutral {
			message := fmt.Sprintf("This agent's provider cannot honour %s as given. Leave it out.", name)
			return nil, &Error{Fault: Refused, Option: name, Message: message}
		}
		delete(options, name)
	}
	return options, nil
}

// options names the choices as Chat Completions does. The cap on the reply goes as Request.MaxTokens.
func (c Choices) options() object {
	options := object{}
	for name, value := range map[string]*float64{
		"temperature": c.Temperature, "top_p": c.TopP,
		"frequency_penalty": c.FrequencyPenalty, "presence_penalty": c.PresencePenalty,
	} {
		if value != nil {
			options[name] = *value
		}
	}
	set := func(name string, isChosen bool, value any) {
		if isChosen {
			options[name] = value
		}
	}
	set("seed", c.Seed != nil, c.Seed)
	set("stop", len(c.Stop) > 0, c.Stop)
	set("logit_bias", len(c.LogitBias) > 0, c.LogitBias)
	set("reasoning_effort", c.Effort != "", c.Effort)
	set("verbosity", c.Verbosity != "", c.Verbosity)
	set("response_format", c.Format != nil, c.Format.option())
	set("parallel_tool_calls", c.OneCall, false)
	set("tool_choice", c.ToolChoice != "" && c.ToolChoice != ToolsAuto, c.ToolChoice)
	set("tool_choice", c.ForcedTool != "", object{"type": "function", "function": object{"name": c.ForcedTool}})
	return options
}

// option keeps the schema as it was written, since a model writes the properties in their order.
func (f *OutputFormat) option() object {
	if f == nil || f.Type != FormatSchema {
		return object{"type": FormatJSON}
	}
	named := object{"name": f.Name, "schema": f.Schema, "strict": f.Strict}
	if f.Description != "" {
		named["description"] = f.Description
	}
	return object{"type": FormatSchema, "json_schema": named}
}

// optionIn returns the name of a choice that a provider's refusal mentions, or "".
func (c Choices) optionIn(refusal string) string {
	for _, name := range slices.Sorted(maps.Keys(c.options())) {
		if hasWord(refusal, name) {
			return name
		}
	}
	return ""
}

// applyChoices lays the caller's choices over the agent's options, in the words of the draft's API.
func (d *draft) applyChoices() error {
	choices := d.req.Choices
	if len(d.req.Tools) == 0 { // providers refuse these without tools
		choices.ToolChoice, choices.ForcedTool, choices.OneCall = "", "", false
	}
	chosen, err := d.supportedOptions(d.api, choices)
	if err != nil || len(chosen) == 0 && choices.MaxTokens == 0 {
		return err
	}
	options := object{}
	maps.Copy(options, d.req.Options)
	switch d.api.(type) {
	case responses:
		if choices.ForcedTool != "" {
			chosen["tool_choice"] = object{"type": "function", "name": choices.ForcedTool}
		}
		maps.Copy(options, chosen)
	case anthropic:
		applyAnthropicChoices(options, chosen, choices)
		if choices.Format != nil && choices.Format.Type == FormatJSON { // the API has only schemas
			d.req.System = strings.TrimSpace(d.req.System + "\n\nAnswer with one JSON object, and nothing else.")
		}
	case ollama:
		applyOllamaChoices(options, chosen, choices)
	default:
		maps.Copy(options, chosen)
	}
	d.req.Options = options
	return nil
}

func applyAnthropicChoices(options, chosen object, c Choices) {
	for _, name := range samplingOptions {
		if value, isChosen := chosen[name]; isChosen {
			options[name] = value
			options["thinking"] = nil // which goes with no sampling option
		}
	}
	if len(c.Stop) > 0 {
		options["stop_sequences"] = c.Stop
	}
	switch c.Effort {
	case "":
	case "none":
		options["thinking"] = object{"type": "disabled"}
	case "minimal":
		setIn(options, "output_config", "effort", "low")
	default:
		setIn(options, "output_config", "effort", c.Effort)
	}
	if c.Format != nil && c.Format.Type == FormatSchema {
		format := object{"type": FormatSchema, "schema": c.Format.Schema}
		setIn(options, "output_config", "format", format)
	}

	switch {
	case c.ForcedTool != "":
		options["tool_choice"], options["thinking"] = object{"type": "tool", "name": c.ForcedTool}, nil
	case c.ToolChoice == ToolsRequired:
		options["tool_choice"], options["thinking"] = object{"type": "any"}, nil
	case c.ToolChoice == ToolsNone:
		options["tool_choice"] = object{"type": "none"}
		return
	case c.OneCall:
		options["tool_choice"] = object{"type": "auto"}
	}
	if c.OneCall {
		setIn(options, "tool_choice", "disable_parallel_tool_use", true)
	}
}

// applyOllamaChoices also takes out the agent's options in Ollama's own words, which would win.
func applyOllamaChoices(options, chosen object, c Choices) {
	delete(chosen, "parallel_tool_calls") // the caller of the model keeps only the first call
	maps.Copy(options, chosen)
	if c.Effort != "" {
		delete(options, "think")
		delete(options, "reasoning")
	}
	if c.Format != nil {
		delete(options, "format")
	}
	own, _ := options["options"].(object)
	own = maps.Clone(own)
	maps.DeleteFunc(own, func(name string, _ any) bool {
		return chosen[name] != nil || name == "num_predict" && c.MaxTokens > 0
	})
	options["options"] = own
}

// toolSchema leaves a strict schema as it is where that is understood, since fitting would loosen it.
func (d *draft) toolSchema(tool Tool) any {
	if tool.Strict && !d.plainSchemas && len(tool.Schema) > 0 {
		return tool.Schema
	}
	return d.fitSchema(tool.Schema)
}
