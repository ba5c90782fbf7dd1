package responses

import (
	"slices"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	h "github.com/chatkeep/chatkeep/tests/harness"
)

// This file holds what Open Responses demands of objects and streams, with OpenAI's additions for tools.
// A shape lists required fields with their types. A question mark allows null.

const responseShape = `id:string object:string created_at:number completed_at:number? status:string
	incomplete_details:object? model:string previous_response_id:string? instructions:string? output:list
	error:object? tools:list tool_choice:any truncation:string parallel_tool_calls:bool text.format.type:string
	top_p:number presence_penalty:number frequency_penalty:number top_logprobs:number temperature:number
	reasoning.effort:string? reasoning.summary:string? usage:object? max_output_tokens:number? max_tool_calls:number?
	store:bool background:bool service_tier:string metadata:object safety_identifier:string? prompt_cache_key:string?`

const usageShape = `input_tokens:number output_tokens:number total_tokens:number
	input_tokens_details.cached_tokens:number output_tokens_details.reasoning_tokens:number`

const (
	ofItem    = "item_id:string output_index:number "
	ofContent = ofItem + "content_index:number "
	ofSummary = ofItem + "summary_index:number "
)

// shapes are by the value of the field type.
var shapes = map[string]string{
	"message":               "id:string status:string role:string content:list",
	"reasoning":             "id:string summary:list",
	"function_call":         "id:string status:string call_id:string name:string arguments:string",
	"mcp_call":              "id:string status:string server_label:string name:string arguments:string",
	"mcp_approval_request":  "id:string server_label:string name:string arguments:string",
	"image_generation_call": "id:string status:string result:string",
	"compaction":            "id:string encrypted_content:string",
	"input_text":            "text:string",
	"output_text":           "text:string annotations:list logprobs:list",
	"summary_text":          "text:string",
	"refusal":               "refusal:string",
	"url_citation":          "url:string title:string start_index:number end_index:number",
	"file_citation":         "file_id:string filename:string index:number",
	"function":              "name:string description:string? parameters:object? strict:bool?",
	"mcp":                   "server_label:string",

	"response.created":     "response:object",
	"response.queued":      "response:object",
	"response.in_progress": "response:object",
	"response.completed":   "response:object",
	"response.incomplete":  "response.incomplete_details.reason:string",
	"response.failed":      "response.error.code:string response.error.message:string",
	"error":                "error.type:string error.code:string? error.message:string error.param:string?",

	"response.output_item.added":               "output_index:number item:object",
	"response.output_item.done":                "output_index:number item:object",
	"response.content_part.added":              ofContent + "part:object",
	"response.content_part.done":               ofContent + "part:object",
	"response.output_text.delta":               ofContent + "delta:string logprobs:list",
	"response.output_text.done":                ofContent + "text:string logprobs:list",
	"response.output_text.annotation.added":    ofContent + "annotation_index:number annotation:object",
	"response.refusal.delta":                   ofContent + "delta:string",
	"response.refusal.done":                    ofContent + "refusal:string",
	"response.reasoning_summary_part.added":    ofSummary + "part:object",
	"response.reasoning_summary_part.done":     ofSummary + "part:object",
	"response.reasoning_summary_text.delta":    ofSummary + "delta:string",
	"response.reasoning_summary_text.done":     ofSummary + "text:string",
	"response.function_call_arguments.delta":   ofItem + "delta:string",
	"response.function_call_arguments.done":    ofItem + "arguments:string",
	"response.mcp_call_arguments.delta":        ofItem + "delta:string",
	"response.mcp_call_arguments.done":         ofItem + "arguments:string",
	"response.mcp_call.in_progress":            ofItem,
	"response.mcp_call.completed":              ofItem,
	"response.mcp_call.failed":                 ofItem,
	"response.image_generation_call.completed": ofItem,
}

func checkShape(t *testing.T, value gjson.Result, shape string) {
	t.Helper()
	for entry := range strings.FieldsSeq(shape) {
		path, kind, _ := strings.Cut(entry, ":")
		kind, nullable := strings.CutSuffix(kind, "?")
		field := value.Get(path)
		fits := map[string]bool{
			"string": field.Type == gjson.String, "number": field.Type == gjson.Number, "bool": field.IsBool(),
			"list": field.IsArray(), "object": field.IsObject(), "any": field.Exists(),
		}
		if !fits[kind] && (!nullable || field.Raw != "null") {
			t.Fatalf("want %s in %s", entry, value.Raw)
		}
	}
}

// checkTyped checks an event, an item, a part or a tool, and whatever of these it holds.
func checkTyped(t *testing.T, value gjson.Result) {
	t.Helper()
	shape, known := shapes[value.Get("type").Str]
	if !known {
		t.Fatalf("the format has no such type: %s", value.Raw)
	}
	checkShape(t, value, shape)
	for _, name := range []string{"item", "part", "annotation", "content", "summary", "annotations"} {
		for _, inner := range value.Get(name).Array() {
			checkTyped(t, inner)
		}
	}
}

func checkResponse(t *testing.T, response h.JSON) {
	t.Helper()
	checkShape(t, response.Result, responseShape)
	want(t, response, "object", "response")
	if usage := response.At("usage"); usage.IsObject() {
		checkShape(t, usage.Result, usageShape)
		if usage.Num("total_tokens") != usage.Num("input_tokens")+usage.Num("output_tokens") {
			t.Errorf("the usage does not add up: %s", usage.Raw)
		}
	}
	for _, value := range slices.Concat(response.Get("output").Array(), response.Get("tools").Array()) {
		checkTyped(t, value)
	}
}

func isTerminal(event h.JSON) bool {
	return slices.Contains([]string{"response.completed", "response.incomplete", "response.failed"}, event.Str("type"))
}

// streamedItem is what a client has put together of an item.
type streamedItem struct {
	id, deltas string
	partIsOpen bool
	done       h.JSON
}

// checkEvents checks a whole stream, and returns its last response, which the events must add up to.
func checkEvents(t *testing.T, events []h.JSON) h.JSON {
	t.Helper()
	var items []*streamedItem
	for i, event := range events {
		checkTyped(t, event.Result)
		kind := event.Str("type")
		isInPlace := event.Num("sequence_number") == i &&
			(kind == "response.created") == (i == 0) && isTerminal(event) == (i == len(events)-1)
		switch index := event.Num("output_index"); {
		case event.At("response").Exists():
			checkResponse(t, event.At("response"))
		case kind == "response.output_item.added":
			isInPlace = isInPlace && index == len(items)
			items = append(items, &streamedItem{id: event.Str("item.id")})
		case kind != "error":
			isInPlace = isInPlace && index < len(items) && items[index].apply(event)
		}
		if !isInPlace {
			t.Fatalf("event %d is out of place: %s", i, event.Raw)
		}
	}

	final := events[len(events)-1].At("response")
	output := final.Get("output").Array()
	if len(output) != len(items) {
		t.Fatalf("%d items were streamed, and the response has %d", len(items), len(output))
	}
	for i, item := range items {
		wantSame(t, "the streamed item", item.done, h.JSON{Result: output[i]})
	}
	return final
}

// apply reports whether the event may come now.
func (i *streamedItem) apply(event h.JSON) bool {
	kind := event.Str("type")
	if i.done.Exists() || event.Str("item_id")+event.Str("item.id") != i.id {
		return false
	}
	switch {
	case kind == "response.output_item.done":
		i.done = event.At("item")
		whole := i.done.Str("content.0.text") + i.done.Str("content.0.refusal") + i.done.Str("summary.0.text")
		if i.done.Str("type") != "mcp_approval_request" {
			whole += i.done.Str("arguments")
		}
		return !i.partIsOpen && whole == i.deltas && i.done.Str("status") != "in_progress"
	case strings.HasSuffix(kind, "_part.added"), strings.HasSuffix(kind, "_part.done"):
		i.partIsOpen = !i.partIsOpen
		text := event.Str("part.text") + event.Str("part.refusal")
		return i.partIsOpen == strings.HasSuffix(kind, ".added") && text == i.deltas
	case strings.HasSuffix(kind, ".delta"):
		i.deltas += event.Str("delta")
		return i.partIsOpen || strings.Contains(kind, "arguments")
	case strings.HasSuffix(kind, ".done"):
		return event.Str("text")+event.Str("refusal")+event.Str("arguments") == i.deltas
	default:
		return true
	}
}
