package model

import (
	"context"
	"net/http"
	"slices"
)

// The values of Provider.API, besides "openai", which is the default.
const (
	anthropicAPI = "anthropic"
	responsesAPI = "responses"
	ollamaAPI    = "ollama"
)

// An api is one wire format.
type api interface {
	name() string
	// path is where replies are asked for.
	path(e *endpoint) string
	// body writes a request, and may change where it goes.
	body(d *draft) object
	newReader() reader
}

// remote is a Model behind a provider's API. It serves one caller, whose calls it compares.
type remote struct {
	*endpoint
	refusals Refusals
}

// New returns the Model that p serves, for one goroutine. It is cheap: all models share their connections.
func New(p Provider) Model { return &remote{endpoint: newEndpoint(p)} }

// StreamOnce is Stream for a caller that has its own Refusals, and so leaves an overflow unproved.
func StreamOnce(ctx context.Context, p Provider, req Request, emit func(Delta)) (Result, error) {
	return (&remote{endpoint: newEndpoint(p)}).streamOnce(ctx, req, emit)
}

func (r *remote) Stream(ctx context.Context, req Request, emit func(Delta)) (Result, error) {
	return r.refusals.Stream(ctx, req, emit, r.streamOnce, r.streamOnce)
}

func (r *remote) streamOnce(ctx context.Context, req Request, emit func(Delta)) (Result, error) {
	result, err := r.negotiate(ctx, req, emit)
	failure := asError(err)
	switch {
	case failure == nil:
		return result, err
	case saysFiltered().MatchString(failure.report):
		result.FinishReason, result.Explanation = FinishFilter, r.clean(parseReport([]byte(failure.report)).words)
		return result, nil
	case failure.Fault == Refused && failure.Option == "" && failure.Status == http.StatusBadRequest:
		failure.Option = req.Choices.optionIn(failure.Message)
	}
	failure.MayBeOverflow = mayBeOverflow(failure)
	return result, err
}

// negotiate makes the call, and makes it again for as long as the provider refuses something that
// Chatkeep added by itself. What was left out is remembered once the provider has taken the rest.
func (r *remote) negotiate(ctx context.Context, req Request, emit func(Delta)) (Result, error) {
	server := r.identify(ctx, req.Model)
	withdrawn := r.provider.Memory.withdrawnFor(req.Model)
	var learned []string
	for {
		d := r.newDraft(req, server, withdrawn)
		result, err := d.sendMetered(ctx, emit)
		result.ToolsWithdrawn = len(req.Tools) > 0 && !req.NeedsTools && slices.Contains(withdrawn, fieldTools)
		if d.answered {
			r.provider.Memory.withdraw(req.Model, learned)
			return result, err
		}
		fields, lasting := d.refusedFields(asError(err))
		if len(fields) == 0 {
			return result, err
		}
		withdrawn = append(withdrawn, fields...)
		if lasting {
			learned = append(learned, fields...)
		}
	}
}

func (e *endpoint) configuredAPI() api {
	switch e.provider.API {
	case anthropicAPI:
		return anthropic{}
	case responsesAPI:
		return responses{}
	case ollamaAPI:
		return ollama{}
	default:
		return chatCompletions{}
	}
}
