package model

import (
	"cmp"
	"context"
	"strings"
)

const (
	anthropicAPI     = "anthropic"
	anthropicVersion = "2026-10-21"
	// anthropicMaxTokens is the cap of a request without one, since the API insists.
	anthropicMaxTokens = 8192
)

// anthropicModel speaks Anthropic's Messages API.
type anthropicModel struct{ *endpoint }

func (m anthropicModel) Stream(ctx context.Context, req Request, emit func(Delta)) (Result, error) {
	d := m.dialect
	d.prefillTrimmed = true // a rule of the API, whoever serves it
	arranged := d.arrange(req.Messages)
	out := &output{emit: emit, withheld: arranged.withheld}
	return m.stream(ctx, m.root()+"/messages", m.body(req, arranged), readAnthropicEvent, out)
}

func (m anthropicModel) List(ctx context.Context) ([]Info, error) {
	return m.list(ctx, m.root()+"/models?limit=1000")
}

func (m anthropicModel) root() string { return strings.TrimSuffix(m.base.Path, "/v1") + "/v1" }

func (m anthropicModel) body(req Request, arranged conversation) object {
	messages := make([]object, len(arranged.turns))
	for i, turn := range arranged.turns {
		messages[i] = object{"role": turn.Role, "content": anthropicContent(turn)}
	}
	body := object{
		"model":      req.Model,
		"messages":   messages,
		"max_tokens": cmp.Or(req.MaxTokens, anthropicMaxTokens),
		"stream":     true,
	}
	if req.System != "" {
		body["system"] = req.System
	}
	if req.User != "" {
		body["metadata"] = object{"user_id": req.User}
	}
	m.applyOptions(body, req.Options)
	return body
}

func anthropicContent(m Message) any {
	if len(m.Images) == 0 {
		return m.Text
	}
	var blocks []object
	for _, image := range m.Images {
		source := object{"type": "base64", "media_type": image.MediaType, "data": inlineImage{image: image}}
		blocks = append(blocks, object{"type": "image", "source": source})
	}
	if !isBlank(m.Text) {
		blocks = append(blocks, object{"type": "text", "text": m.Text})
	}
	return blocks
}

type anthropicEvent struct {
	Type    string `json:"type"`
	Message struct {
		Usage anthropicUsage `json:"usage"`
	} `json:"message"`
	Block anthropicDelta `json:"content_block"`
	Delta anthropicDelta `json:"delta"`
	Usage anthropicUsage `json:"usage"`
	Error any            `json:"error"`
}

type anthropicDelta struct {
	Text       fragment `json:"text"`
	Thinking   fragment `json:"thinking"`
	StopReason string   `json:"stop_reason"`
}

type anthropicUsage struct {
	Input        int `json:"input_tokens"`
	CacheRead    int `json:"cache_read_input_tokens"`
	CacheWritten int `json:"cache_creation_input_tokens"`
	Output       int `json:"output_tokens"`
}

// update brings total up to date. Counts are cumulative, and an event may leave some out.
func (u anthropicUsage) update(total *Usage) {
	total.InputTokens = max(total.InputTokens, u.Input+u.CacheRead+u.CacheWritten)
	total.OutputTokens = max(total.OutputTokens, u.Output)
}

var anthropicFinishReasons = map[string]string{
	"end_turn":                      "stop",
	"stop_sequence":                 "stop",
	"max_tokens":                    "length",
	"model_context_window_exceeded": "length",
	"refusal":                       "content_filter",
}

func readAnthropicEvent(c *call, data []byte) (last bool, err error) {
	var event anthropicEvent
	if err := c.decode(data, &event); err != nil {
		return false, err
	}
	if event.Error != nil {
		return false, c.streamError(data)
	}
	switch event.Type {
	case "message_start":
		event.Message.Usage.update(&c.result.Usage)
	case "content_block_start":
		c.write(event.Block.Text, event.Block.Thinking)
	case "content_block_delta":
		c.write(event.Delta.Text, event.Delta.Thinking)
	case "message_delta":
		event.Usage.update(&c.result.Usage)
		reason := event.Delta.StopReason
		c.result.FinishReason = cmp.Or(anthropicFinishReasons[reason], reason, c.result.FinishReason)
	case "message_stop":
		c.result.FinishReason = cmp.Or(c.result.FinishReason, "stop")
		c.finish()
		return true, nil
	}
	return false, nil
}
