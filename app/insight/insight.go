// Package insight has a model sum up chats: a summary, topics, sentiment, whether
// the matter was resolved, and the language. It does so for one chat on request,
// and in batches for those that have gone quiet.
package insight

import (
	"cmp"
	"context"
	"errors"
	"sync"
	"time"

	"github.com/pocketbase/pocketbase/core"
	"github.com/pocketbase/pocketbase/tools/types"

	"github.com/chatkeep/chatkeep/app/access"
	"github.com/chatkeep/chatkeep/app/agent"
	"github.com/chatkeep/chatkeep/app/chat"
	"github.com/chatkeep/chatkeep/app/model"
	"github.com/chatkeep/chatkeep/app/problem"
	"github.com/chatkeep/chatkeep/app/usage"
)

// callTimeout is generous, for a local model that is also busy with replies.
const callTimeout = 10 * time.Minute

// Options configure an Analyst.
type Options struct {
	// Interval is the time between batches. Zero leaves them off until an admin turns them on.
	Interval time.Duration
	// Cooldown is how long a chat must have been quiet for a batch to take it.
	Cooldown time.Duration
	// SkipMembers keeps members' chats out of batches. An admin chooses the model, and could read what it is sent.
	SkipMembers bool
	// Go runs work in the background, with a context that ends at shutdown.
	Go func(work func(context.Context))
}

// Analyst writes insights.
type Analyst struct {
	app     core.App
	chats   *chat.Store
	gateway *agent.Gateway
	opts    Options

	mu      sync.Mutex
	run     *Run               // the batch under way, or the last one
	stopRun context.CancelFunc // nil between batches
}

// New returns an Analyst.
func New(app core.App, chats *chat.Store, gateway *agent.Gateway, opts Options) *Analyst {
	return &Analyst{app: app, chats: chats, gateway: gateway, opts: opts}
}

// ModelError is a call to the model that failed, or an answer that was of no use.
type ModelError struct{ error }

func (e ModelError) Unwrap() error { return e.error }

var errNothingSaid = problem.Invalid("session", "this chat has nothing to summarize yet")

// Summarize writes a chat's insights now, whether or not a batch would take it. The work
// goes on if ctx ends first, since the tokens are being paid for.
func (a *Analyst) Summarize(ctx context.Context, actor access.Actor, sessionID string) error {
	if _, err := a.chats.Session(actor, sessionID); err != nil {
		return err
	}
	writer, err := a.writer()
	if err != nil {
		return err
	}
	done := make(chan error, 1)
	a.opts.Go(func(ctx context.Context) { done <- a.summarize(ctx, writer, sessionID) })
	select {
	case err := <-done:
		return err
	case <-ctx.Done():
		return problem.ErrStopped
	}
}

func (a *Analyst) summarize(ctx context.Context, writer *agent.Agent, sessionID string) error {
	// The insights are dated, and marked, with the chat as it was before the call,
	// so that whatever arrives during the call makes them out of date.
	readAt := types.NowDateTime()
	outline, err := a.chats.Outline(access.Server, sessionID)
	if err != nil {
		return err
	}
	found, err := a.ask(ctx, writer, outline)
	if err != nil {
		return err
	}
	return a.chats.Edit(sessionID, func(e *chat.Edit) error {
		if e.Session.SummaryRevision() > outline.Session.Revision() {
			return nil // a call that began later, and saw more, has finished first
		}
		e.Session.SetSummary(found.summary)
		e.Session.SetInsights(found.Insights)
		e.Session.SetSummaryAt(readAt)
		e.Session.SetSummaryRevision(outline.Session.Revision())
		e.Session.SetSummaryFailures(0)
		e.Session.SetSummaryRetryAt(types.DateTime{})
		e.Session.SetSummaryError("")
		return nil
	})
}

// ask tries again with less of the chat for as long as the model says that it is too long.
func (a *Analyst) ask(ctx context.Context, writer *agent.Agent, outline *chat.Outline) (findings, error) {
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	client, err := a.gateway.Client(writer.Id, nil)
	if err != nil {
		return findings{}, ModelError{err}
	}
	client.AskContextSize(ctx)
	charge := usage.Charge{
		User: usage.Insights, Kind: usage.ForInsights, Session: outline.Session.Id,
	}
	inputBytes, outputTokens := budget(client)
	for {
		text, err := transcript(a.chats, outline, inputBytes)
		if err != nil {
			return findings{}, err
		}
		if text == "" {
			return findings{}, errNothingSaid
		}
		answer, err := client.Ask(ctx, agent.Question{
			Charge: charge,
			User:   cmp.Or(outline.Session.Owner(), outline.Session.Id),
			System: instructions, Text: text, MaxTokens: outputTokens,
		})
		if usage.IsExceeded(err) {
			return findings{}, err
		}
		if isTooLong(err) && inputBytes/2 >= minInputBytes {
			inputBytes /= 2
			outputTokens = min(outputTokens, max(outputTokens/2, minOutputTokens/4))
			continue
		}
		if err != nil {
			return findings{}, ModelError{err}
		}
		found, err := parseAnswer(answer)
		if err != nil {
			return findings{}, ModelError{err}
		}
		return found, nil
	}
}

func isTooLong(err error) bool {
	failure, ok := errors.AsType[*model.Error](err)
	return ok && failure.Fault == model.Overflow
}
