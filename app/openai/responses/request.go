package responses

import (
	"math"
	"slices"

	"github.com/chatkeep/chatkeep/app/model"
	"github.com/chatkeep/chatkeep/app/openai"
	"github.com/chatkeep/chatkeep/app/tool"
)

const (
	maxCacheKeyBytes = 1000
	includeImages    = "message.input_image.image_url"
)

// includable are the values of `include` that ask for nothing which a response lacks: its reasoning is
// never encrypted, and it has no items of OpenAI's hosted tools.
var includable = []string{
	includeImages, "reasoning.encrypted_content", "file_search_call.results", "web_search_call.results",
	"web_search_call.action.sources", "code_interpreter_call.outputs", "computer_call_output.output.image_url",
}

// paramNames are this API's names for what the core's errors know by those of Chat Completions.
var paramNames = map[string]string{
	"messages": "input", "reasoning_effort": "reasoning.effort", "response_format": "text.format",
	"verbosity": "text.verbosity", "max_tokens": "max_output_tokens", "max_completion_tokens": "max_output_tokens",
}

// asked is a request, once it has been read.
type asked struct {
	body    *openai.Fields
	call    openai.Call
	request request
	input   []*item
	stream  bool
	// followsOwn says that the previous response is the last of the same WebSocket, and so need not be stored.
	followsOwn bool
}

func newAsked(try openai.Try) *asked {
	return &asked{body: openai.ReadBody(try.Body), call: openai.Call{Try: try, Params: paramNames}}
}

// readResponse reads the rest of a request for a response, and returns its first fault.
func (a *asked) readResponse() error {
	a.readConversation()
	a.request.Background, a.stream = a.body.Bool("background", false), a.body.Bool("stream", false)
	a.readSettings()
	a.readTools()
	a.readToolChoice()
	refuseUnsupported(a.body)
	return a.body.Err()
}

func (a *asked) readConversation() {
	body := a.body
	openai.ReadCommon(body, &a.call)
	a.request = request{
		Model: a.call.Model, Store: !a.call.Temporary, Metadata: a.call.Metadata,
		Previous: body.String("previous_response_id"),
		User:     body.String("user"), SafetyIdentifier: body.String("safety_identifier"),
		PromptCacheKey: body.ShortString("prompt_cache_key", maxCacheKeyBytes),
	}
	if a.request.Previous == "" {
		body.Require("input")
	}
	a.input = readInput(body)
}

func (a *asked) readSettings() {
	settings, text, reasoning := &a.call.Settings, a.body.Object("text"), a.body.Object("reasoning")
	settings.CanAsk = true
	settings.Instructions = a.body.String("instructions")
	settings.Truncate = a.body.OneOf("truncation", "auto", "disabled") == "auto"
	if limit := a.body.Int("max_output_tokens", 1, math.MaxInt32); limit != nil {
		settings.Choices.MaxTokens = int(*limit)
	}
	if limit := a.body.Int("max_tool_calls", 1, math.MaxInt32); limit != nil {
		settings.MaxToolCalls = int(*limit)
	}
	if text.Has("format") {
		format := text.Object("format")
		settings.Choices.Format = openai.ReadFormat(format, format)
	}
	settings.Choices.Verbosity = text.OneOf("verbosity", "low", "medium", "high")
	settings.Choices.Effort = openai.ReadEffort(reasoning, "effort")
	a.request.Summary = reasoning.OneOf("summary", "auto", "concise", "detailed")
}

func (a *asked) readTools() {
	for _, f := range a.body.Objects("tools") {
		f.Require("type")
		switch kind := f.String("type"); kind {
		case "function":
			f.Only("defer_loading", "every function is offered from the start", "false")
			a.call.Settings.Functions = append(a.call.Settings.Functions, openai.ReadFunction(f))
		case "mcp":
			a.readToolServer(f)
		default:
			f.Fail("type", "tools of type '%.100s' are not supported; the agent brings its own", kind)
		}
	}
}

// readToolServer reads the name of one of the agent's tool servers. Some clients take requests
// for approval only from a server that they have named.
func (a *asked) readToolServer(f *openai.Fields) {
	f.Require("server_label")
	for _, name := range []string{"server_url", "connector_id", "authorization", "headers", "allowed_tools"} {
		f.Only(name, "only an admin can set up a tool server; name one of the agent's by its server_label alone")
	}
	f.Only("require_approval", `this can only be "always"; without it, the tool server's setting holds`, `"always"`)
	label := f.String("server_label")
	if len(a.request.ToolServers) == tool.MaxOffered {
		f.Fail("", "a request can name at most %d tool servers", tool.MaxOffered)
		return
	}
	a.request.ToolServers = append(a.request.ToolServers, label)
	if f.Has("require_approval") {
		a.call.Settings.AlwaysAsk = append(a.call.Settings.AlwaysAsk, label)
	}
}

func (a *asked) readToolChoice() {
	choices := &a.call.Settings.Choices
	if !a.body.Has("tool_choice") || a.body.IsString("tool_choice") {
		choices.ToolChoice = a.body.OneOf("tool_choice", "auto", "none", "required")
		return
	}
	f := a.body.Object("tool_choice")
	f.Require("type")
	switch f.OneOf("type", "function", "allowed_tools") {
	case "function":
		f.Require("name")
		choices.ToolChoice, choices.ForcedTool = "required", f.String("name")
	case "allowed_tools":
		f.Require("tools")
		choices.ToolChoice = f.OneOf("mode", "auto", "none", "required")
		a.allowOnly(f.Objects("tools"))
	}
}

// allowOnly takes all other tools off the offer, the agent's too, so that a call of one fails.
func (a *asked) allowOnly(allowed []*openai.Fields) {
	settings := &a.call.Settings
	offered := map[string]bool{}
	for _, function := range settings.Functions {
		offered[function.Name] = false
	}
	for _, f := range allowed {
		f.Require("type", "name")
		f.OneOf("type", "function")
		name := f.String("name")
		if _, isKnown := offered[name]; !isKnown {
			f.Fail("name", "tools has no function named '%.100s'", name)
		}
		offered[name] = true
	}
	settings.OnlyFunctions = true
	settings.Functions = slices.DeleteFunc(settings.Functions, func(f model.Tool) bool { return !offered[f.Name] })
}

func refuseUnsupported(body *openai.Fields) {
	body.Only("conversation", "there is no Conversations API; use previous_response_id, or send the history")
	body.Only("prompt", "there are no stored prompts; use instructions, or the agent's own")
	body.Only("context_management", `call /v1/responses/compact, or set truncation to "auto"`, "[]")
	body.Only("top_logprobs", "log probabilities are not kept", "0")
	body.Object("stream_options").Only("include_obfuscation", "events are not padded", "false")
	checkInclude(body.Strings("include"), body.Fail)
}

func checkInclude(values []string, fail func(name, format string, args ...any)) {
	for _, value := range values {
		if !slices.Contains(includable, value) {
			fail("include", "'%.100s' cannot be included", value)
		}
	}
}
