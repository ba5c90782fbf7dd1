package model

import (
	"encoding/json"
	"testing"
)

func TestChoicesAreSentInEachAPIsWords(t *testing.T) {
	const schema = `{"type":"object","properties":{"why":{},"answer":{}}}`
	request := hello
	request.Tools = []Tool{{Name: "f", Schema: json.RawMessage(schema), Strict: true}}
	request.Options = object{"temperature": 0.9, "options": object{"temperature": 0.8, "num_ctx": 9}, "think": false}
	common := Choices{
		Temperature: new(0.0), FrequencyPenalty: new(0.0), Effort: "minimal", OneCall: true,
		Format: &OutputFormat{Type: FormatSchema, Name: "n", Schema: json.RawMessage(schema), Strict: true},
	}
	forced := common
	forced.ToolChoice, forced.ForcedTool = ToolsRequired, "f"
	stopped := forced
	stopped.Stop = []string{"."}
	none := common
	none.ToolChoice, none.Seed = ToolsNone, new(int64(7))

	for api, c := range map[string]struct {
		choices Choices
		want    map[string]string
	}{
		"openai": {stopped, map[string]string{
			"temperature": "0", "frequency_penalty": "0", "stop": `["."]`, "reasoning_effort": `"minimal"`,
			"response_format.json_schema.schema": schema, "tool_choice.function.name": `"f"`,
			"parallel_tool_calls": "false", "tools.0.function.parameters": schema, "tools.0.function.strict": "true",
		}},
		responsesAPI: {forced, map[string]string{
			"temperature": "0", "frequency_penalty": "", "reasoning": `{"effort":"minimal","summary":"auto"}`,
			"text.format.schema": schema, "text.format.name": `"n"`, "tool_choice": `{"name":"f","type":"function"}`,
			"parallel_tool_calls": "false", "tools.0.strict": "true",
		}},
		anthropicAPI: {stopped, map[string]string{
			"temperature": "0", "frequency_penalty": "", "stop_sequences": `["."]`, "thinking": "",
			"output_config.effort": `"low"`, "output_config.format.schema": schema, "tools.0.strict": "true",
			"tool_choice": `{"disable_parallel_tool_use":true,"name":"f","type":"tool"}`,
		}},
		ollamaAPI: {none, map[string]string{
			"options": `{"frequency_penalty":0,"num_ctx":9,"seed":7,"temperature":0}`, "think": `"low"`,
			"format": schema, "tools": "",
		}},
	} {
		t.Run(api, func(t *testing.T) {
			request.Choices = c.choices
			base, last := serve(t, answering(400, "only the request matters"))
			_, _, _ = collect(t, New(Provider{API: api, URL: base}), request)
			wantFields(t, last, c.want)
		})
	}
}

func TestAChoiceThatAnAPILacksIsRefusedByName(t *testing.T) {
	for _, c := range []struct {
		provider Provider
		choices  Choices
		want     string
	}{
		{Provider{API: responsesAPI}, Choices{Stop: []string{"."}}, "stop"},
		{Provider{API: anthropicAPI}, Choices{Seed: new(int64(0))}, "seed"},
		{Provider{API: anthropicAPI, Preset: "anthropic"}, Choices{Temperature: new(0.0)}, "temperature"},
		{Provider{API: ollamaAPI}, Choices{ToolChoice: ToolsRequired, ForcedTool: "f"}, "tool_choice"},
	} {
		base, _ := serve(t, answering(200, finished))
		c.provider.URL = base
		request := hello
		request.Choices, request.Tools = c.choices, []Tool{{Name: "f"}}
		_, _, inCall := collect(t, New(c.provider), request)
		for _, err := range []error{CheckChoices(New(c.provider), c.choices), inCall} {
			if refusal := wantFault(t, err, Refused, c.want); refusal.Option != c.want {
				t.Errorf("the refusal of %s names %q", c.want, refusal.Option)
			}
		}
	}
}
