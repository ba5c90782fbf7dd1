package harness

import (
	"fmt"
	"slices"

	"github.com/tidwall/gjson"
)

// ToolUse is a call that the stand-in model asks for.
type ToolUse struct {
	// Name is as the model sees it, such as "lab__write".
	Name string
	// Arguments need not be valid JSON.
	Arguments string
}

// ToolResult is what a request tells the model of a call.
type ToolResult struct {
	ID, Text string
	// IsError is known only in Anthropic's format.
	IsError bool
}

// Use returns a step that calls a tool, with no text before it.
func Use(name, arguments string) Reply { return Reply{Tools: []ToolUse{{name, arguments}}} }

// Run scripts the steps of the answer to a prompt. A request gets the one that follows those which
// it brings, or else the last, so that a step can be asked for again after a crash.
func (m *Model) Run(prompt string, steps ...Reply) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.runs[prompt] = steps
}

// Offered lists the names of the tools that the request offers.
func (c *Call) Offered() []string {
	return append(c.Strs("tools.#.function.name"), c.Strs("tools.#.name")...)
}

// parseTools finds the calls and the results in a message of either format.
func (t *Turn) parseTools(message gjson.Result) {
	for _, call := range message.Get("tool_calls").Array() {
		t.Uses = append(t.Uses, ToolUse{call.Get("function.name").Str, call.Get("function.arguments").Str})
	}
	if t.Role == "tool" {
		t.Results = append(t.Results, ToolResult{ID: message.Get("tool_call_id").Str, Text: t.Text})
	}
	for _, part := range message.Get("content").Array() {
		switch part.Get("type").Str {
		case "tool_use":
			t.Uses = append(t.Uses, ToolUse{part.Get("name").Str, part.Get("input").Raw})
		case "tool_result":
			content := parseTurn(part)
			t.Images = append(t.Images, content.Images...)
			result := ToolResult{part.Get("tool_use_id").Str, content.Text, part.Get("is_error").Bool()}
			t.Results = append(t.Results, result)
		}
	}
}

// takeSteps notes the steps that end a request's turns, and returns the turns before them.
func (c *Call) takeSteps(turns []Turn) []Turn {
	for n := len(turns); n > 1; n = len(turns) {
		last := turns[n-1]
		// OpenAI's format has no images in results, so they follow in a user's message.
		carriesImages := last.Role == "user" && turns[n-2].Role == "tool" && len(last.Images) > 0
		if len(last.Uses) == 0 && len(last.Results) == 0 && !carriesImages {
			break
		}
		if len(last.Uses) > 0 {
			c.Step++
		}
		c.Results, turns = slices.Concat(last.Results, c.Results), turns[:n-1]
	}
	return turns
}

// toolUse writes a call, with its arguments in two pieces. between runs between them.
func (o wire) toolUse(step, index int, use ToolUse, between func()) {
	id, half := quote(fmt.Sprintf("call_%d_%d", step, index)), len([]rune(use.Arguments))/2
	first, second := quote(string([]rune(use.Arguments)[:half])), quote(string([]rune(use.Arguments)[half:]))
	if !o.anthropic {
		const call = `"tool_calls":[{"index":%d,%s"function":{%s"arguments":%s}}]`
		opening, name := `"id":`+id+`,"type":"function",`, `"name":`+quote(use.Name)+`,`
		o.choice(fmt.Sprintf(call, index, opening, name, first), "null")
		between()
		o.choice(fmt.Sprintf(call, index, "", "", second), "null")
		return
	}
	block := fmt.Sprintf(`"index":%d`, index+2)
	const piece = `,"delta":{"type":"input_json_delta","partial_json":%s}`
	o.event("content_block_start",
		block+`,"content_block":{"type":"tool_use","id":`+id+`,"name":`+quote(use.Name)+`,"input":{}}`)
	o.event("content_block_delta", block+fmt.Sprintf(piece, first))
	between()
	o.event("content_block_delta", block+fmt.Sprintf(piece, second))
	o.event("content_block_stop", block)
}
