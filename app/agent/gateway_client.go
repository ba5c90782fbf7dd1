package agent

import (
	"cmp"
	"context"
	"errors"
	"strings"

	"golang.org/x/sync/semaphore"

	"github.com/chatkeep/chatkeep/app/model"
	"github.com/chatkeep/chatkeep/app/pool"
	"github.com/chatkeep/chatkeep/app/usage"
)

// How a provider is asked to go on with a reply that broke off.
const (
	// ContinueInstruct sends the text so far, and then a user message that asks for the rest.
	ContinueInstruct = "instruct"
	// ContinuePrefill ends the request with the text so far, which the model carries on.
	ContinuePrefill = "prefill"
	// ContinueOff never asks.
	ContinueOff = "off"
	// continueAuto prefills where that is known to work, and instructs elsewhere.
	continueAuto = "auto"
)

// Client is an agent with its provider, ready to be called. Each caller gets its own.
type Client struct {
	AgentID, ProviderID string
	// Owner and BaseID are set for a user's own agent.
	Owner, BaseID string
	// Request is the part that is the same in every call.
	Request model.Request
	// Format is the form that the agent's options give its replies.
	Format model.Format
	// MaxTokens is the cap on a reply that the provider is sent, whether a field or an option sets it.
	MaxTokens    int
	Instructions string
	// ContextSize is in tokens, or zero if it is not known. AskContextSize may correct it.
	ContextSize int
	// ContextAsked says that the server has told its size. Such a server refuses what does
	// not fit, so a prompt need not be refused on an estimate of its tokens.
	ContextAsked bool
	// Tools are the slugs of the agent's tool servers, or "slug/tool" for one tool.
	Tools []string
	// MaxSteps is how many calls to the model one reply may take.
	MaxSteps int
	// Continuation is ContinueInstruct, ContinuePrefill or ContinueOff. ChooseContinuation may change it.
	Continuation string
	// mayChoose says that the provider leaves Continuation to Chatkeep.
	mayChoose bool

	// Meter records the calls, for which the caller sets its Charge. The guide costs nothing, and has none.
	Meter *usage.Meter
	// Pool is the client's model if workers make its calls, and otherwise nil.
	Pool *pool.Model

	agent   *Agent // nil for the guide
	address model.Provider
	model   model.Model
	limit   *semaphore.Weighted // nil if the provider has no limit
}

// IsStructured reports whether the agent's options fix the form of its replies.
func (c *Client) IsStructured() bool { return c.Format != model.FreeText }

// Choose applies a caller's choices. The agent's own cap on a reply stays the most that can be had.
func (c *Client) Choose(choices model.Choices) {
	c.Request.Choices = choices
	if choices.Format != nil {
		c.Format = model.JSON
	}
	if limit := choices.MaxTokens; limit > 0 {
		c.MaxTokens = min(limit, cmp.Or(c.Request.MaxTokensIn(""), limit))
		c.Request = c.Request.WithMaxTokens(c.MaxTokens)
	}
}

// CheckChoices returns a *model.Error for a choice that the provider is known not to take.
func (c *Client) CheckChoices(choices model.Choices) error {
	if c.Pool != nil { // its workers speak the provider's API
		return model.CheckChoices(model.New(c.address), choices)
	}
	return model.CheckChoices(c.model, choices)
}

// AskContextSize sets ContextSize to what a local server really uses, unless the agent's is smaller.
func (c *Client) AskContextSize(ctx context.Context) {
	size := c.model.ContextSize(ctx, c.Request)
	if size > 0 {
		c.ContextSize, c.ContextAsked = min(size, cmp.Or(c.ContextSize, size)), true
	}
}

// ChooseContinuation comes before each call that has text to go on from. The server
// is asked every time, since it may have been down the time before.
func (c *Client) ChooseContinuation(ctx context.Context) {
	if !c.mayChoose {
		return
	}
	c.Continuation = ContinueInstruct
	if c.model.TakesPrefill(ctx, c.Request) {
		c.Continuation = ContinuePrefill
	}
}

// Stream makes one call, for which the caller holds a Slot. Its Meter may make it wait,
// or refuse it with a *usage.ExceededError.
// It does not wrap errors, since users see a *model.Error's words.
func (c *Client) Stream(ctx context.Context, request model.Request, emit func(model.Delta)) (model.Result, error) {
	result, err := c.model.Stream(ctx, request, emit)
	failure, isFailure := errors.AsType[*model.Error](err)
	if isFailure && failure.Fault == model.Refused && c.mayChoose && c.Continuation == ContinuePrefill {
		// Older builds of llama.cpp refuse to prefill a thinking model. The next try instructs.
		c.mayChoose, c.Continuation, failure.Fault = false, ContinueInstruct, model.Broken
	}
	return result, err
}

// Question is a one-off request to an agent's model, outside any chat's history.
type Question struct {
	Charge usage.Charge
	// User is the stable id by which a provider can tell one user from another.
	User         string
	System, Text string
	MaxTokens    int
}

// Ask returns the whole answer to a question. It waits for a Slot, and tries only once.
func (c *Client) Ask(ctx context.Context, q Question) (string, error) {
	slot := c.NewSlot()
	if err := slot.Acquire(ctx, func() {}); err != nil {
		return "", err
	}
	defer slot.Release()

	if c.Meter != nil {
		c.Meter.Charge = q.Charge
	}
	request := c.Request.AsOneOff()
	request.System = q.System
	request.User = q.User
	request.MaxTokens = q.MaxTokens
	request.Messages = []model.Message{{Role: model.User, Text: q.Text}}
	answer, result, err := model.Complete(ctx, c, request)
	if result.FinishReason == model.FinishRefusal || result.FinishReason == model.FinishFilter {
		words := strings.TrimSpace("The model declined to answer. " + result.Explanation)
		return "", &model.Error{Fault: model.Refused, Message: words}
	}
	return answer, err
}
