package model

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
)

// TakesPrefill is sure only of llama.cpp and vLLM. With Ollama it depends on the model's template.
func (e *endpoint) TakesPrefill(ctx context.Context, req Request) bool {
	server := e.identify(ctx, req.Model)
	d := e.newDraft(sampleOfPrefill(req), server, e.provider.Memory.withdrawnFor(req.Model))
	switch d.api.(type) {
	case ollama:
		return d.rendersOpenTurn(ctx)
	case chatCompletions:
		isNamed := slices.Contains([]string{"llamacpp", "vllm"}, e.provider.Preset)
		return isNamed || server == llamaCppServer || server == vllmServer
	default:
		return false
	}
}

const samplePrefill = "One two three"

// sampleOfPrefill keeps the agent's options, since with others Ollama would load the model again.
func sampleOfPrefill(req Request) Request {
	messages := []Message{{Role: User, Text: "Count to ten."}, {Role: Assistant, Text: samplePrefill}}
	return Request{Model: req.Model, Options: req.Options, Messages: messages}
}

// rendersOpenTurn has Ollama fill in the model's template, and looks whether that leaves the assistant's turn open.
func (d *draft) rendersOpenTurn(ctx context.Context) bool {
	ctx, cancel := context.WithTimeout(ctx, cmp.Or(d.provider.StallTimeout, defaultStallTimeout))
	defer cancel()
	body := d.api.body(d)
	body["stream"], body["_debug_render_only"] = false, true
	// An older Ollama ignores that field, and replies.
	setIn(body, "options", "num_predict", 1)
	answer, _ := d.fetch(ctx, d.target, body) // the reply meets the same error, and reports it
	return strings.HasSuffix(gjson.GetBytes(answer, "_debug_info.rendered_template").Str, samplePrefill)
}
