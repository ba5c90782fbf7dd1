package openai

import (
	"cmp"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/chatkeep/chatkeep/app/chat"
	"github.com/chatkeep/chatkeep/app/model"
)

const (
	maxStops     = 16
	maxLogitBias = 1024
)

// CompletionRequest is a request of Chat Completions.
type CompletionRequest struct {
	Call
	Stream bool
	// IncludeUsage adds a last chunk with the usage to a stream.
	IncludeUsage bool
}

// ReadCompletion reads a request's body, and refuses whatever it cannot honour.
func ReadCompletion(try Try) (CompletionRequest, error) {
	f := ReadBody(try.Body)
	r := CompletionRequest{Try: try, FindBranch: true, Stream: f.Bool("stream", false)}
	ReadCommon(f, &r.Call)
	f.Require("messages")
	for _, message := range f.Objects("messages") {
		r.Messages = append(r.Messages, readMessage(message))
	}
	readChoices(f, &r.Settings.Choices)
	readTools(f, &r.Settings)

	streamOptions := f.Object("stream_options")
	r.IncludeUsage = streamOptions.Bool("include_usage", false)
	streamOptions.Only("include_obfuscation", "chunks are not padded", "false")
	f.Only("n", "a request gets one reply; send it several times for more", "1")
	f.Only("logprobs", "log probabilities are not kept", "false")
	f.Only("top_logprobs", "log probabilities are not kept", "0")
	f.Only("modalities", "a reply is text", `["text"]`)
	f.Only("functions", "use tools instead")
	f.Only("function_call", "use tool_choice instead")
	f.Only("web_search_options", "give the agent the web tools instead")
	return r, f.Err()
}

func readChoices(f *Fields, choices *model.Choices) {
	choices.Seed = f.Int("seed", math.MinInt64, math.MaxInt64)
	choices.Effort = ReadEffort(f, "reasoning_effort")
	choices.Verbosity = f.OneOf("verbosity", "low", "medium", "high")
	for _, name := range []string{"max_tokens", "max_completion_tokens"} {
		if limit := f.Int(name, 1, math.MaxInt32); limit != nil {
			choices.MaxTokens = min(int(*limit), cmp.Or(choices.MaxTokens, math.MaxInt32))
		}
	}

	if f.Has("response_format") {
		format := f.Object("response_format")
		format.Require("type")
		choices.Format = ReadFormat(format, format.Object("json_schema"))
	}

	if f.IsString("stop") {
		choices.Stop = []string{f.String("stop")}
	} else {
		choices.Stop = f.Strings("stop")
	}
	isTooLong := func(stop string) bool { return len(stop) > maxNameBytes }
	if len(choices.Stop) > maxStops || slices.ContainsFunc(choices.Stop, isTooLong) {
		f.Fail("stop", "there can be at most %d, of %d bytes each", maxStops, maxNameBytes)
	}

	biases := f.Object("logit_bias")
	choices.LogitBias = map[string]int{}
	for _, token := range biases.Names(maxLogitBias) {
		if _, err := strconv.ParseUint(token, 10, 32); err != nil {
			biases.Fail(token, "a name here is a token's number")
		}
		if bias := biases.Int(token, -100, 100); bias != nil {
			choices.LogitBias[token] = int(*bias)
		}
	}
}

func readTools(f *Fields, settings *chat.Settings) {
	for _, given := range f.Objects("tools") {
		settings.Functions = append(settings.Functions, ReadFunction(functionOf(given)))
	}
	choices := &settings.Choices
	if f.IsString("tool_choice") || !f.Has("tool_choice") {
		choices.ToolChoice = f.OneOf("tool_choice", model.ToolsAuto, model.ToolsNone, model.ToolsRequired)
		return
	}
	choices.ToolChoice, choices.ForcedTool = model.ToolsRequired, readName(functionOf(f.Object("tool_choice")))
}

// functionOf opens a tool, a choice or a call, of which only the type "function" is supported.
func functionOf(f *Fields) *Fields {
	f.Require("type")
	f.OneOf("type", "function")
	f.Require("function")
	return f.Object("function")
}

func readMessage(f *Fields) chat.Supplied {
	f.Require("role")
	m := chat.Supplied{
		Role:  f.OneOf("role", chat.RoleSystem, "developer", chat.RoleUser, chat.RoleAssistant, chat.RoleTool),
		Name:  f.ShortString("name", maxNameBytes),
		Field: f.Path(""),
	}
	switch m.Role {
	case "developer":
		m.Role = chat.RoleSystem
	case chat.RoleTool:
		f.Require("tool_call_id")
		m.CallID = f.ShortString("tool_call_id", maxNameBytes)
	}
	readContent(f, &m)
	if m.Role == chat.RoleAssistant {
		readReply(f, &m)
	} else {
		f.Require("content")
	}
	return m
}

func readContent(f *Fields, m *chat.Supplied) {
	if f.IsString("content") {
		m.Content = f.String("content")
		return
	}
	types, separator := []string{"text"}, "\n\n"
	switch m.Role {
	case chat.RoleUser:
		types = append(types, "image_url", "file")
	case chat.RoleAssistant: // a client may have cut one reply into parts
		types, separator = append(types, "refusal"), ""
	}
	var texts []string
	for _, part := range f.Objects("content") {
		part.Require("type")
		kind := part.OneOf("type", types...)
		part.Require(kind)
		switch kind {
		case "text", "refusal":
			texts = append(texts, part.String(kind))
		case "image_url":
			m.Files = append(m.Files, ReadImage(part.Object(kind), "url"))
		case "file":
			m.Files = append(m.Files, ReadFile(part.Object(kind)))
		}
	}
	m.Content = strings.Join(texts, separator)
}

// readReply reads an assistant message, which clients send back with all that they got or have added.
func readReply(f *Fields, m *chat.Supplied) {
	m.Content = cmp.Or(m.Content, f.String("refusal"))
	m.Reasoning = cmp.Or(f.String("reasoning_content"), f.String("reasoning"))
	f.Accept("annotations", "parsed")
	for _, call := range f.Objects("tool_calls") {
		function := functionOf(call)
		function.Require("name", "arguments")
		function.Accept("parsed_arguments")
		call.Accept("index")
		id := call.ShortString("id", maxNameBytes)
		if id == "" {
			call.Fail("id", "a call needs an id")
		}
		m.Calls = append(m.Calls, chat.SuppliedCall{
			ID: id, Name: function.ShortString("name", maxNameBytes), Arguments: function.String("arguments"),
		})
	}
}
