package reply

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/pocketbase/pocketbase/core"
	"golang.org/x/sync/semaphore"

	"github.com/chatkeep/chatkeep/app/chat"
	"github.com/chatkeep/chatkeep/app/model"
	"github.com/chatkeep/chatkeep/docs"
)

// How a provider is asked to go on with a reply, besides the default, "instruct".
const (
	continuePrefill = "prefill"
	continueOff     = "off"
)

var (
	errNoAgent       = errors.New("the agent for this reply, or its provider, has been deleted")
	errOtherProvider = errors.New("the agent has been given another provider since this reply was asked for; " +
		"regenerate it to send the chat there")

	guide = sync.OnceValue(func() model.Model { return model.NewGuide(docs.Manual) })
)

// agent is an agent and its provider, ready to be called.
type agent struct {
	id, provider string
	model        model.Model
	request      model.Request // the part that is the same in every call
	format       model.Format
	maxTokens    int // the cap that the provider is sent, wherever it is set
	instructions string
	contextSize  int
	continuation string
	gate         *semaphore.Weighted // nil if the provider has no limit
}

// agent returns a task's agent, with the model that the task was created for. It refuses
// one that has changed its provider: a chat meant for a local model must not go to a hosted one.
func (t *task) agent() (*agent, error) {
	a, err := t.runner.agent(t.record.GetString("agent"), t.log.Slack)
	if err != nil {
		return nil, err
	}
	if intended := t.record.GetString("provider"); intended != "" && intended != a.provider {
		return nil, errOtherProvider
	}
	a.request.Model = t.record.GetString("model")
	return a, nil
}

func (r *Runner) agent(id string, readDelay func() time.Duration) (*agent, error) {
	// The guide needs no record, so its replies outlive its replacement.
	if id == chat.GuideID {
		return &agent{id: id, model: guide(), continuation: continuePrefill}, nil
	}
	app := r.chats.App()
	record, err := app.FindRecordById(chat.Agents, id)
	var provider *core.Record
	if err == nil {
		provider, err = app.FindRecordById(chat.Providers, record.GetString("provider"))
	}
	if errors.Is(err, sql.ErrNoRows) {
		return nil, errNoAgent
	}
	if err != nil {
		return nil, err
	}
	options, err := chat.JSONField[chat.Fields](record, "options")
	if err != nil {
		return nil, fmt.Errorf("read the agent's options: %w", err)
	}
	client, err := r.connect(provider, readDelay)
	request := model.Request{Model: record.GetString("model"), MaxTokens: record.GetInt("maxTokens"), Options: options}
	return &agent{
		id:           id,
		provider:     provider.Id,
		model:        client,
		request:      request,
		format:       request.Format(),
		maxTokens:    request.MaxTokensIn(provider.GetString("api")),
		instructions: record.GetString("instructions"),
		contextSize:  record.GetInt("contextSize"),
		continuation: provider.GetString("continue"),
		gate:         r.gate(provider),
	}, err
}

// Connect returns a client for a provider's record, which need not be saved.
func (r *Runner) Connect(provider *core.Record) (model.Model, error) { return r.connect(provider, nil) }

func (r *Runner) connect(provider *core.Record, readDelay func() time.Duration) (model.Model, error) {
	headers, err := chat.JSONField[map[string]string](provider, "headers")
	if err != nil {
		return nil, fmt.Errorf("read the provider's headers: %w", err)
	}
	return model.New(model.Provider{
		API: provider.GetString("api"), Preset: provider.GetString("preset"),
		URL: provider.GetString("url"), Key: provider.GetString("key"), Headers: headers,
		StallTimeout: r.opts.StallTimeout, ReadDelay: readDelay, OpenImage: r.chats.OpenAttachment,
	}), nil
}

// Question is a one-off request to an agent's model, outside any chat's history.
type Question struct {
	Agent, User  string
	System, Text string
	MaxTokens    int
}

// Ask returns the whole answer to a question. It keeps to the provider's
// concurrency, and tries only once.
func (r *Runner) Ask(ctx context.Context, q Question) (string, error) {
	a, err := r.agent(q.Agent, nil)
	if err != nil {
		return "", err
	}
	return a.ask(ctx, q)
}

func (a *agent) ask(ctx context.Context, q Question) (string, error) {
	slot := providerSlot{gate: a.gate}
	if err := slot.enter(ctx, func(string) {}); err != nil {
		return "", err
	}
	defer slot.leave()

	request := a.request.AsFreeText() // the form of the agent's replies would not suit this answer
	request.System, request.User, request.MaxTokens = q.System, q.User, q.MaxTokens
	request.Messages = []model.Message{{Role: model.User, Text: q.Text}}
	answer, _, err := model.Complete(ctx, a.model, request)
	return answer, err
}

func (a *agent) isStructured() bool { return a.format != model.FreeText }

// hasRefusedImagesOf reports whether this very model has failed a turn for its images.
func (a *agent) hasRefusedImagesOf(t *turn) bool {
	return t.failure != nil && t.failure.GetString("finishReason") == finishImagesRefused &&
		t.failure.GetString("agent") == a.id && t.failure.GetString("model") == a.request.Model
}

// hasRoomFor reports whether a request could hold s so many times.
func (a *agent) hasRoomFor(s size, times int) bool {
	return s.tokens*times <= a.promptBudget() && (s.textBytes+s.imageBytes)*times <= maxRequestBytes
}

// promptBudget is the part of the context that is not kept free for the reply.
func (a *agent) promptBudget() int {
	if a.contextSize == 0 {
		return defaultBudget
	}
	reserve := a.contextSize / 4
	if a.request.MaxTokens > 0 {
		reserve = min(a.request.MaxTokens, a.contextSize/2)
	}
	return a.contextSize - reserve
}

// providerSlot is one of the places that a provider has for calls.
type providerSlot struct {
	gate *semaphore.Weighted // nil if the provider has no limit
	held bool
}

// enter waits for a place, first come, first served.
func (s *providerSlot) enter(ctx context.Context, announce func(string)) error {
	if s.gate == nil {
		return nil
	}
	err := acquire(ctx, s.gate, 1, func() { announce("Waiting for the model, which is busy with other replies") })
	s.held = err == nil
	return err
}

func (s *providerSlot) leave() {
	if s.held {
		s.held = false
		s.gate.Release(1)
	}
}

// gateKey includes the limit, so that changing it takes effect for the next task.
type gateKey struct {
	provider string
	limit    int
}

func (r *Runner) gate(provider *core.Record) *semaphore.Weighted {
	key := gateKey{provider.Id, provider.GetInt("concurrency")}
	if key.limit == 0 {
		return nil
	}
	r.gatesMu.Lock()
	defer r.gatesMu.Unlock()
	if r.gates[key] == nil {
		r.gates[key] = semaphore.NewWeighted(int64(key.limit))
	}
	return r.gates[key]
}
