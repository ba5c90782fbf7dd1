package openai

import (
	"cmp"
	"encoding/json"
	"regexp"

	"github.com/chatkeep/chatkeep/app/model"
)

const (
	maxNameBytes = 1000
	maxMetadata  = 100
)

var functionName = regexp.MustCompile(`^[\w-]{1,64}$`)

// ReadCommon reads the fields that Chat Completions and Responses have in common.
func ReadCommon(f *Fields, c *Call) {
	f.Require("model")
	c.Model = f.ShortString("model", maxNameBytes)
	c.Temporary = !f.Bool("store", true)
	c.Settings.User = cmp.Or(f.ShortString("safety_identifier", maxNameBytes), f.ShortString("user", maxNameBytes))

	metadata := f.Object("metadata")
	c.Metadata = map[string]string{}
	for _, name := range metadata.Names(maxMetadata) {
		c.Metadata[name] = metadata.String(name)
	}

	choices := &c.Settings.Choices
	choices.Temperature = f.Float("temperature", 0, 2)
	choices.TopP = f.Float("top_p", 0, 1)
	choices.FrequencyPenalty = f.Float("frequency_penalty", -2, 2)
	choices.PresencePenalty = f.Float("presence_penalty", -2, 2)
	choices.OneCall = !f.Bool("parallel_tool_calls", true)

	f.String("prompt_cache_key") // a hint, which promises nothing at OpenAI either
	const agentsOption = "this is set in the agent's options, and not by a request"
	f.Only("prompt_cache_retention", agentsOption, `"in_memory"`, `"in-memory"`)
	f.Only("service_tier", agentsOption, `"auto"`, `"default"`)
}

// ReadFunction reads the definition of one of the caller's functions.
func ReadFunction(f *Fields) model.Tool {
	function := model.Tool{
		Name: readName(f), Description: f.String("description"),
		Schema: f.RawObject("parameters"), Strict: f.Bool("strict", false),
	}
	if function.Schema == nil {
		function.Schema = json.RawMessage(`{"type":"object","properties":{},"additionalProperties":false}`)
	}
	return function
}

func readName(f *Fields) string {
	f.Require("name")
	name := f.String("name")
	if !functionName.MatchString(name) {
		f.Fail("name", "a name is 1 to 64 letters, digits, underscores and dashes")
	}
	return name
}

// ReadFormat reads the type of a reply's format, and its schema's fields. It returns nil for plain text.
func ReadFormat(format, schema *Fields) *model.OutputFormat {
	switch format.OneOf("type", "text", model.FormatJSON, model.FormatSchema) {
	case model.FormatJSON:
		return &model.OutputFormat{Type: model.FormatJSON}
	case model.FormatSchema:
		schema.Require("schema")
		return &model.OutputFormat{
			Type: model.FormatSchema, Name: readName(schema), Description: schema.String("description"),
			Schema: schema.RawObject("schema"), Strict: schema.Bool("strict", false),
		}
	default:
		return nil
	}
}

// ReadEffort reads how much the model is to reason.
func ReadEffort(f *Fields, name string) string {
	return f.OneOf(name, "none", "minimal", "low", "medium", "high", "xhigh", "max")
}
