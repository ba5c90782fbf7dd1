package harness

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
)

// A wire writes a model's answer in the format that was asked for.
type wire struct {
	w         http.ResponseWriter
	anthropic bool
}

func (o wire) refuse(status int, message, retryAfter string) {
	o.w.Header().Set("Content-Type", "application/json")
	if retryAfter != "" {
		o.w.Header().Set("Retry-After", retryAfter)
	}
	o.w.WriteHeader(status)
	o.write(`{"type":"error",` + errorBody(message) + `}`)
}

func (o wire) begin(inputTokens int) {
	o.w.Header().Set("Content-Type", "text/event-stream")
	if o.anthropic {
		o.event("message_start", fmt.Sprintf(`"message":{"role":"assistant","usage":{"input_tokens":%d}}`, inputTokens))
	} else {
		o.choice(`"role":"assistant","content":null`, "null")
	}
}

func (o wire) text(token string) {
	if o.anthropic {
		o.event("content_block_delta", `"index":1,"delta":{"type":"text_delta","text":`+quote(token)+`}`)
	} else {
		o.choice(`"content":`+quote(token), "null")
	}
}

func (o wire) reasoning(token string) {
	if o.anthropic {
		o.event("content_block_delta", `"index":0,"delta":{"type":"thinking_delta","thinking":`+quote(token)+`}`)
	} else {
		o.choice(`"reasoning_content":`+quote(token), "null")
	}
}

func (o wire) finish(reason string, inputTokens, outputTokens int) {
	if o.anthropic {
		reason = map[string]string{"stop": "end_turn", "length": "max_tokens", "tool_calls": "tool_use"}[reason]
		o.event("message_delta", fmt.Sprintf(`"delta":{"stop_reason":%q},"usage":{"output_tokens":%d}`, reason, outputTokens))
		o.write("event: message_stop\ndata: {\"type\":\"message_stop\"}\n\n")
	} else {
		o.choice("", quote(reason))
		o.event("", fmt.Sprintf(`"choices":[],"usage":{"prompt_tokens":%d,"completion_tokens":%d}`, inputTokens, outputTokens))
	}
}

func (o wire) done() {
	if !o.anthropic {
		o.write("data: [DONE]\n\n")
	}
}

func (o wire) choice(delta, finishReason string) {
	o.event("", `"choices":[{"index":0,"delta":{`+delta+`},"finish_reason":`+finishReason+`}]`)
}

// event sends a JSON object with these fields. Only Anthropic's have a name.
func (o wire) event(name, fields string) {
	if o.anthropic {
		o.write("event: " + name + "\ndata: {\"type\":\"" + name + "\"," + fields + "}\n\n")
	} else {
		o.write(`data: {"id":"chatcmpl-0","object":"chat.completion.chunk","model":"` + ModelName + `",` + fields + "}\n\n")
	}
}

// write ignores errors: a caller that hangs up ends the request's context.
func (o wire) write(text string) {
	_, _ = io.WriteString(o.w, text)
	_ = http.NewResponseController(o.w).Flush()
}

func errorBody(message string) string {
	return `"error":{"type":"api_error","message":` + quote(message) + `}`
}

func quote(text string) string {
	literal, _ := json.Marshal(text) // a string always can be
	return string(literal)
}
