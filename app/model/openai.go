package model

import (
	"bytes"
	"context"
	"encoding/json/v2"
	"strings"
)

// openAIModel speaks OpenAI's Chat Completions, as nearly every server does.
type openAIModel struct{ *endpoint }

func (m openAIModel) Stream(ctx context.Context, req Request, emit func(Delta)) (Result, error) {
	arranged := m.arrange(req.Messages)
	root := m.base.Path
	if arranged.prefill && m.prefillBeta {
		root = strings.TrimSuffix(strings.TrimSuffix(root, "/v1"), "/beta") + "/beta"
	}
	out := &output{emit: emit, withheld: arranged.withheld}
	return m.stream(ctx, root+"/chat/completions", m.body(req, arranged), readOpenAIChunk, out)
}

func (m openAIModel) List(ctx context.Context) ([]Info, error) {
	return m.list(ctx, m.base.Path+"/models")
}

func (m openAIModel) body(req Request, arranged conversation) object {
	messages := make([]object, 0, len(arranged.turns)+1)
	if req.System != "" {
		messages = append(messages, object{"role": "system", "content": req.System})
	}
	for _, turn := range arranged.turns {
		messages = append(messages, object{"role": turn.Role, "content": openAIContent(turn)})
	}

	body := object{"model": req.Model, "messages": messages, "stream": true}
	if m.askUsage {
		body["stream_options"] = object{"include_usage": true}
	}
	if req.MaxTokens > 0 {
		body[m.limitField] = req.MaxTokens
	}
	if req.User != "" && m.userField != "" {
		body[m.userField] = req.User
	}
	if arranged.prefill && m.prefillFlags {
		body["continue_final_message"], body["add_generation_prompt"] = true, false
	}
	if arranged.prefill && m.prefillBeta {
		messages[len(messages)-1]["prefix"] = true
	}
	m.applyOptions(body, req.Options)
	return body
}

// openAIContent is a plain string where it can be, since text-only servers refuse parts.
func openAIContent(m Message) any {
	if len(m.Images) == 0 {
		return m.Text
	}
	var parts []object
	if !isBlank(m.Text) {
		parts = append(parts, object{"type": "text", "text": m.Text})
	}
	for _, image := range m.Images {
		url := inlineImage{"data:" + image.MediaType + ";base64,", image}
		parts = append(parts, object{"type": "image_url", "image_url": object{"url": url}})
	}
	return parts
}

type openAIChunk struct {
	Choices []openAIChoice `json:"choices"`
	Usage   *struct {
		Input  int `json:"prompt_tokens"`
		Output int `json:"completion_tokens"`
	} `json:"usage"`
	Error any `json:"error"`
}

type openAIChoice struct {
	Delta        openAIDelta `json:"delta"`
	FinishReason string      `json:"finish_reason"`
}

type openAIDelta struct {
	Content          deltaContent `json:"content"`
	Refusal          fragment     `json:"refusal"`
	Reasoning        fragment     `json:"reasoning"`
	ReasoningContent fragment     `json:"reasoning_content"`
	ReasoningDetails []struct {
		Text    fragment `json:"text"`
		Summary fragment `json:"summary"`
	} `json:"reasoning_details"`
}

// deltaContent is a string, but for Mistral's reasoning models, which send a list of parts.
type deltaContent struct{ text, thinking fragment }

func (c *deltaContent) UnmarshalJSON(value []byte) error {
	if value[0] != '[' {
		return c.text.UnmarshalJSON(value)
	}
	var parts []struct {
		Text     fragment `json:"text"`
		Thinking []struct {
			Text fragment `json:"text"`
		} `json:"thinking"`
	}
	if err := json.Unmarshal(value, &parts, lenient); err != nil {
		return err
	}
	for _, part := range parts {
		c.text = append(c.text, part.Text...)
		for _, thought := range part.Thinking {
			c.thinking = append(c.thinking, thought.Text...)
		}
	}
	return nil
}

// reasoning takes one of the fields only: a server that fills several says the same in each.
func (d *openAIDelta) reasoning() (all fragment) {
	if len(d.Reasoning) > 0 {
		return d.Reasoning
	}
	if len(d.ReasoningContent) > 0 {
		return d.ReasoningContent
	}
	if len(d.Content.thinking) > 0 {
		return d.Content.thinking
	}
	for _, detail := range d.ReasoningDetails {
		all = append(append(all, detail.Text...), detail.Summary...)
	}
	return all
}

// readOpenAIChunk trusts only a finish reason to end a reply: [DONE] follows errors too.
func readOpenAIChunk(c *call, data []byte) (last bool, err error) {
	if bytes.HasPrefix(data, []byte("[DONE]")) {
		return true, nil
	}
	if bytes.HasPrefix(data, []byte("[")) { // Gemini wraps errors in an array
		return false, c.streamError(data)
	}
	var chunk openAIChunk
	if err := c.decode(data, &chunk); err != nil {
		return false, err
	}
	if chunk.Usage != nil {
		c.result.Usage = Usage{InputTokens: chunk.Usage.Input, OutputTokens: chunk.Usage.Output}
	}
	if chunk.Error != nil {
		return false, c.streamError(data)
	}
	if len(chunk.Choices) == 0 {
		return false, nil
	}

	choice := &chunk.Choices[0]
	text, refusal, reasoning := choice.Delta.Content.text, choice.Delta.Refusal, choice.Delta.reasoning()
	c.write(append(text, refusal...), reasoning)
	switch choice.FinishReason {
	case "":
	case "error", "abort":
		return false, c.fail(Broken, "The model gave up on the reply ("+choice.FinishReason+").")
	case "insufficient_system_resource":
		return false, c.fail(Busy, "The model ran out of resources.")
	default:
		c.result.FinishReason = choice.FinishReason
		c.finish()
	}
	return false, nil
}
