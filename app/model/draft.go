package model

import (
	"cmp"
	"context"
	"slices"
)

// object is a JSON object in a request.
type object = map[string]any

// A draft is one try at a request, in the shape that its provider is believed to take.
type draft struct {
	endpoint // a copy, whose dialect suits the API
	conversation
	req    Request
	api    api
	target string // the path to post to
	server serverKind

	// withdrawn fields are left out. added are those that Chatkeep has put in by itself.
	withdrawn, added []string
	// answered says that the provider took the request.
	answered bool
}

func (e *endpoint) newDraft(req Request, server serverKind, withdrawn []string) *draft {
	d := &draft{endpoint: *e, req: req, server: server, withdrawn: withdrawn}
	d.api = d.chooseAPI()
	d.target = d.api.path(e)
	switch d.api.(type) {
	case anthropic:
		d.prefillTrimmed, d.userFirst = true, true // rules of the API, whoever serves it
	case ollama:
		d.plainSchemas = true
		if req.Choices.ToolChoice == ToolsNone { // it has no other way to say so
			d.req.Tools = nil
		}
	}

	if len(d.req.Tools) > 0 && !req.NeedsTools && !d.add(fieldTools) {
		d.req.Tools = nil
	}
	messages := req.Messages
	if slices.ContainsFunc(messages, Message.hasCalls) {
		// Providers refuse calls of tools in a request that offers none.
		if len(d.req.Tools) > 0 && d.add(fieldEarlierCalls) {
			messages = d.withFittingCalls(messages)
		} else {
			messages = withCallsAsText(messages)
		}
	}
	d.conversation = d.arrange(messages)
	return d
}

// chooseAPI leaves Chat Completions where it falls short: Ollama cuts requests unseen there,
// and some of OpenAI's models do not speak it.
func (d *draft) chooseAPI() api {
	configured := d.configuredAPI()
	switch {
	case configured != chatCompletions{}:
		return configured
	case d.server == ollamaServer && d.add(fieldOllamaChat):
		return ollama{}
	case d.add(fieldChatCompletions):
		return configured
	default:
		return responses{}
	}
}

// add reports whether an optional field may be sent, and notes that it is.
// One that the agent's options set is the admin's, and is not Chatkeep's to withdraw.
func (d *draft) add(field string) bool {
	if _, isOption := d.req.Options[field]; isOption && field != fieldTools {
		return true
	}
	if slices.Contains(d.withdrawn, field) {
		return false
	}
	if !slices.Contains(d.added, field) {
		d.added = append(d.added, field)
	}
	return true
}

// set puts an optional field in a body, unless it has been withdrawn.
func (d *draft) set(body object, field string, value any) {
	if d.add(field) {
		body[field] = value
	}
}

// origin tags what only this model at this provider can take back.
func (d *draft) origin() string {
	return d.api.name() + " " + cmp.Or(d.provider.Origin, d.base.Host) + " " + d.req.Model
}

func (d *draft) sendMetered(ctx context.Context, emit func(Delta)) (Result, error) {
	if d.provider.Meter == nil {
		return d.send(ctx, emit)
	}
	return d.provider.Meter(ctx, d.req, emit, func(emit func(Delta)) (Result, error) { return d.send(ctx, emit) })
}

func (d *draft) send(ctx context.Context, emit func(Delta)) (Result, error) {
	if err := d.applyChoices(); err != nil {
		return Result{}, err
	}
	if err := d.fitImages(ctx); err != nil {
		return Result{}, err
	}
	body := d.api.body(d)
	out := &output{emit: emit, withheld: d.withheld}
	switch {
	case d.prefill && (d.server == vllmServer || d.provider.Preset == "vllm"):
		out.reasoningIs = misfiledText
	case d.prefill && !d.hosted:
		out.reasoningIs = notYetKnown
	}

	c := &call{endpoint: &d.endpoint, out: out, reader: d.api.newReader(), offersTools: len(d.req.Tools) > 0}
	result, err := c.run(ctx, d.target, body)
	d.answered = c.started || c.finished
	if len(result.ToolCalls) > 0 {
		result.Verbatim = newVerbatim(d.origin(), c.reader.verbatim())
	}
	return result, err
}
