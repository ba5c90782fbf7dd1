package agent

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"sync"
	"time"

	"github.com/pocketbase/pocketbase/core"

	"github.com/chatkeep/chatkeep/app/access"
	"github.com/chatkeep/chatkeep/app/model"
	"github.com/chatkeep/chatkeep/app/pool"
	"github.com/chatkeep/chatkeep/app/problem"
	"github.com/chatkeep/chatkeep/app/records"
	"github.com/chatkeep/chatkeep/app/usage"
	"github.com/chatkeep/chatkeep/docs"
)

// ErrDeleted means that an agent can no longer be called. Users see its words.
var ErrDeleted = errors.New("the agent for this reply, or its provider, has been deleted")

var guideModel = sync.OnceValue(func() model.Model { return model.NewGuide(docs.Manual) })

// GatewayOptions configure a Gateway.
type GatewayOptions struct {
	// Ledger records every call, and holds it to its budgets.
	Ledger *usage.Ledger
	// Pools make the calls of providers that name one.
	Pools *pool.Hub
	// StallTimeout is how long a model may be silent before its call counts as broken.
	StallTimeout time.Duration
	// OpenImage reads an image that a request names by its key.
	OpenImage func(key string) (io.ReadCloser, error)
}

// Gateway is the only caller of models. Replies, titles and summaries all go through
// it, so they share each provider's limit on calls at once.
type Gateway struct {
	app      core.App
	opts     GatewayOptions
	limits   providerLimits
	memories providerMemories
}

// NewGateway returns a Gateway to the agents in app's database.
func NewGateway(app core.App, opts GatewayOptions) *Gateway {
	return &Gateway{app: app, opts: opts}
}

// Client reads an agent and its provider as they are now, or returns ErrDeleted.
// readDelay may be nil; it says how long an answer's next pieces may wait to be read.
func (g *Gateway) Client(agentID string, readDelay func() time.Duration) (*Client, error) {
	// The guide needs no record, so its replies go on after a real agent has replaced it.
	if agentID == GuideID {
		return &Client{AgentID: agentID, Continuation: ContinuePrefill, MaxSteps: 1, model: guideModel()}, nil
	}
	agent, provider, err := g.findWithProvider(agentID)
	if errors.Is(err, problem.ErrNotFound) {
		return nil, ErrDeleted
	}
	if err != nil {
		return nil, err
	}
	options, err := agent.Options()
	if err != nil {
		return nil, fmt.Errorf("read the agent's options: %w", err)
	}
	tools, err := agent.Tools()
	if err != nil {
		return nil, fmt.Errorf("read the agent's tools: %w", err)
	}
	address, err := g.address(provider)
	if err != nil {
		return nil, err
	}
	address.ReadDelay, address.Memory = readDelay, g.memories.of(g.app, provider)
	meter := g.opts.Ledger.NewMeter(cmp.Or(agent.Base(), agent.Id), agent.Prices())
	address.Meter = meter.Measure

	request := model.Request{Model: agent.Model(), MaxTokens: agent.MaxTokens(), Options: options}
	client := &Client{
		AgentID:      agent.Id,
		ProviderID:   provider.Id,
		Owner:        agent.Owner(),
		BaseID:       agent.Base(),
		Request:      request,
		Format:       request.Format(),
		MaxTokens:    request.MaxTokensIn(provider.API()),
		Instructions: agent.Instructions(),
		ContextSize:  agent.ContextSize(),
		Continuation: provider.Continue(),
		Tools:        tools,
		MaxSteps:     agent.MaxSteps(),
		Meter:        meter,
		agent:        agent,
		address:      address,
		model:        g.modelOf(provider, address),
		limit:        g.limits.of(provider),
	}
	client.Pool, _ = client.model.(*pool.Model)
	if client.Continuation == continueAuto {
		client.Continuation, client.mayChoose = ContinueInstruct, true
	}
	return client, nil
}

// CheckUse returns ErrClosed unless the sender may use a client's agent, as it was when the client was made.
func (g *Gateway) CheckUse(sender access.Actor, c *Client) error {
	if c.agent == nil {
		return nil
	}
	return CheckUse(g.app, sender, c.agent)
}

// Check lists a provider's models and proves that it takes the key. The provider need not be
// saved. A failure of the provider's is a *model.Error, whose words are fit for users.
func (g *Gateway) Check(ctx context.Context, provider *Provider) ([]model.Info, error) {
	address, err := g.address(provider)
	if err != nil {
		return nil, err
	}
	return model.Check(ctx, g.modelOf(provider, address))
}

// findWithProvider returns an agent as its model is to be called, which for an own agent depends on its base.
func (g *Gateway) findWithProvider(agentID string) (*Agent, *Provider, error) {
	agent, err := records.ByID[Agent](g.app, agentID)
	if err != nil {
		return nil, nil, err
	}
	if agent.IsOwn() {
		base, err := findBase(g.app, agent)
		if err != nil {
			return nil, nil, err
		}
		agent = inherit(agent, base)
		// The base's instructions stay in force, since they may be all that limits what it does.
		agent.SetInstructions(strings.TrimSpace(base.Instructions() + "\n\n" + agent.Instructions()))
	}
	provider, err := records.ByID[Provider](g.app, agent.Provider())
	return agent, provider, err
}

// address says how to reach a provider.
func (g *Gateway) address(provider *Provider) (model.Provider, error) {
	headers, err := provider.Headers()
	if err != nil {
		return model.Provider{}, fmt.Errorf("read the provider's headers: %w", err)
	}
	return model.Provider{
		API:          provider.API(),
		Preset:       provider.Preset(),
		URL:          provider.URL(),
		Key:          provider.Key(),
		Headers:      headers,
		StallTimeout: g.opts.StallTimeout,
		OpenImage:    g.opts.OpenImage,
	}, nil
}
