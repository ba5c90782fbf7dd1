package pool

import (
	"context"
	"errors"
	"slices"

	"github.com/chatkeep/chatkeep/app/model"
	"github.com/chatkeep/chatkeep/app/problem"
)

// Model is the model.Model that a pool's workers serve. It belongs to one goroutine.
type Model struct {
	// OnWait is told why a call is held up, and "" once it goes on. With it, a call waits for
	// NATS and for a worker however long they are away. Without it, the call fails.
	OnWait func(notice string)
	// Kept, if set, names the next Stream's call. That call goes on when the server stops, and once it has
	// succeeded it stays in NATS until the caller, having saved the result, discards it.
	// If Stream sends the request a second time, it renames the call before it asks the Meter.
	Kept *Call
	// IsStillUsed, if set, is asked while a call with OnWait has no worker. Once it says no, the call fails.
	IsStillUsed func() bool

	hub      *Hub
	pool     string
	provider model.Provider
	// refusals are the hub's, so that each request that proves an overflow has its row of the ledger.
	refusals model.Refusals
	// failedAt has the IDs of the workers whose model servers have failed one of its calls.
	failedAt []string
}

// Model returns a pool's model. The provider's URL, key and headers are not used, and never leave the server.
func (h *Hub) Model(pool string, provider model.Provider) *Model {
	return &Model{hub: h, pool: pool, provider: provider}
}

// Pool is the name of the model's pool.
func (m *Model) Pool() string { return m.pool }

// Stream is as in model.Streamer. It returns model.ErrLeftRunning if the server stops during a Kept call.
func (m *Model) Stream(ctx context.Context, req model.Request, emit func(model.Delta)) (model.Result, error) {
	ask := func(ctx context.Context, req model.Request, emit func(model.Delta)) (result model.Result, err error) {
		for range questionTries {
			result, err = m.streamOnce(ctx, m.hub.NewCall(m.pool, "question"), false, req, emit)
			if failure, ok := errors.AsType[*model.Error](err); !ok || failure.Fault != model.Unsent {
				break
			}
		}
		return result, err
	}
	kept, isUsed := m.Kept, false
	if kept == nil {
		return m.refusals.Stream(ctx, req, emit, ask, ask)
	}
	m.Kept = nil
	send := func(ctx context.Context, req model.Request, emit func(model.Delta)) (model.Result, error) {
		if isUsed {
			*kept = m.hub.NewCall(m.pool, "again")
		}
		isUsed = true
		return m.streamOnce(ctx, *kept, true, req, emit)
	}
	return m.refusals.Stream(ctx, req, emit, send, ask)
}

func (m *Model) streamOnce(
	ctx context.Context, call Call, isKept bool, req model.Request, emit func(model.Delta),
) (model.Result, error) {
	e := m.newExchange(call)
	defer e.begun()
	if err := e.prepare(ctx); err != nil {
		return model.Result{}, err
	}
	var worker string
	result, err := m.provider.Meter(ctx, req, emit, func(emit func(model.Delta)) (model.Result, error) {
		end, err := e.run(ctx, m.job(askReply, req), emit)
		worker = end.Worker
		if isKept && errors.Is(err, context.Canceled) && errors.Is(context.Cause(ctx), problem.ErrStopped) {
			return model.Result{}, model.ErrLeftRunning
		}
		if !isKept || err != nil {
			m.hub.Discard(call)
		}
		return end.Result, err
	})
	if m.anotherMayAnswer(worker, err) {
		err = &model.Error{Fault: model.Unsent, Message: "One worker’s model has failed. " + err.Error()}
	}
	return result, err
}

// anotherMayAnswer notes how a worker has ended a call. It reports whether that may be the worker's
// own fault, and the pool has one at which this model has not yet failed.
func (m *Model) anotherMayAnswer(worker string, err error) bool {
	if worker == "" || workersFailure(err) == nil {
		return false
	}
	if !slices.Contains(m.failedAt, worker) {
		m.failedAt = append(m.failedAt, worker)
	}
	return slices.ContainsFunc(m.hub.roster.entry(m.pool).Workers, func(w WorkerStatus) bool {
		return w.takesCalls() && !slices.Contains(m.failedAt, w.ID)
	})
}

// List also proves that the worker's key is taken.
func (m *Model) List(ctx context.Context) ([]model.Info, error) {
	end, err := m.ask(ctx, m.job(askModels, model.Request{}))
	return end.Models, err
}

// ContextSize is that of whichever worker answers.
func (m *Model) ContextSize(ctx context.Context, req model.Request) int {
	end, _ := m.ask(ctx, m.job(askContextSize, req)) // the reply meets the same error, and reports it
	return end.ContextSize
}

// TakesPrefill is the answer of whichever worker gives one.
func (m *Model) TakesPrefill(ctx context.Context, req model.Request) bool {
	end, _ := m.ask(ctx, m.job(askPrefill, req)) // the reply meets the same error, and reports it
	return end.TakesPrefill
}

// Embed is model.Embed at a worker. It also returns the tokens that the provider has counted.
func (m *Model) Embed(ctx context.Context, name string, texts []string) ([][]float32, int, error) {
	j := m.job(askVectors, model.Request{Model: name})
	j.Texts = texts
	end, err := m.ask(ctx, j)
	if err == nil && len(end.Vectors) != len(texts) {
		return nil, 0, errUnreadable()
	}
	return end.Vectors, end.Result.Usage.InputTokens, err
}

func (m *Model) job(ask string, req model.Request) job {
	p := m.provider
	hasPeers := len(m.hub.roster.entry(m.pool).Workers) > 1
	return job{Ask: ask, API: p.API, Preset: p.Preset, StallTimeout: p.StallTimeout, Request: req, HasPeers: hasPeers}
}

// questionTries lets a question outlast the loss of a worker, its model or NATS, since its callers ask only once.
const questionTries = 3

func (m *Model) ask(ctx context.Context, j job) (end outcome, err error) {
	for range questionTries {
		e := m.newExchange(m.hub.NewCall(m.pool, j.Ask))
		if err = e.prepare(ctx); err == nil {
			end, err = e.run(ctx, j, func(model.Delta) {})
			m.hub.Discard(e.call)
		}
		e.begun()
		if !e.lost && !m.anotherMayAnswer(end.Worker, err) {
			break
		}
	}
	return end, err
}
